/* The file of --vertices, or Graphalytics' NAME.v. */
#include <inttypes.h>

#include "io/text/edge_parser.h"

spate_status parse_vertex_file(struct team *team, const char *path, const struct text_layout *edges,
                               struct edge_list *list) {
  SCOPED_POOL(scratch);
  bool are_numbers = edges->shape.expects_numbers;
  /* An id may hold a blank, unless blanks part the edges' columns. */
  const struct table_request request = {
      {are_numbers ? &NUMBERED_VERTEX_ROLE : &VERTEX_ROLE},
      1,
      are_numbers || edges->shape.separator == BLANKS ? USUAL_SEPARATORS : "\t,;|\n",
      .comments = edges->shape.comments};
  struct line_reader reader;
  struct text_table *table;
  TRY(line_reader_open(&reader, &scratch, path));
  TRY(table_open(team, &reader, &request, &scratch, &table));
  struct text_layout layout = {.shape.expects_numbers = are_numbers,
                               .ids_are_numbers = edges->ids_are_numbers};
  struct edge_parser parser = {team, &reader, &layout, list};
  uint32_t column = table->shape.columns[0];
  for (struct text line;;) {
    struct row row;
    enum line_sort sort;
    TRY(line_reader_next(&reader, &line));
    if (!line.start)
      break;
    TRY(table_split(&table->shape, &reader, line, &row, &sort));
    if (sort == LINE_MARKED)
      return refuse_marked_line(&reader, line);
    if (sort == LINE_ROW && field_at(&row, column).length == 0)
      return LINE_FAIL(&reader, "column %" PRIu32 ", which must hold the vertices, is empty",
                       column + 1);
    if (sort == LINE_ROW)
      TRY(parse_vertex(&parser, field_at(&row, column)));
  }
  for (enum row_warning sort = 0; sort < WARNINGS; sort++)
    if (*parser.warnings[sort])
      team_warn(team, "%s", parser.warnings[sort]);
  return SPATE_OK;
}
