/* The file of --vertices, or Graphalytics' NAME.v. */
#include <inttypes.h>

#include "io/table/roles.h"
#include "io/text/edge_parser.h"

/* Nothing else would notice a wrong column, as any id becomes a vertex. */
static spate_status refuse_doubts(const struct text_table *table) {
  if (table->doubtful_line || (table->may_have_header && !table->header.count))
    return TABLE_FAIL(
        table, table->sample.lines[table->first_data],
        DOUBTFUL_ROW
        "give a heading in %s, or start a title with #, or put a header above the data",
        columns_flag(table, NULL).text);
  if (table->width > 1 && !table->request.columns && !table->request.wants_numbers &&
      holds_numbers(table, table->shape.columns[0]))
    return TABLE_REFUSE(table,
                        "the edges have names, but the vertices seem to be numbers; give %s if "
                        "they are, and else %s",
                        columns_flag(table, table->shape.columns).text,
                        columns_flag(table, NULL).text);
  return SPATE_OK;
}

spate_status parse_vertex_file(struct team *team, const char *path, const struct text_layout *edges,
                               struct edge_list *list) {
  SCOPED_POOL(scratch);
  bool are_numbers = edges->shape.expects_numbers;
  /* An id may hold a blank, unless blanks part the edges' columns. */
  const struct table_request request = {
      {&VERTEX_ROLE},
      1,
      are_numbers || edges->shape.separator == BLANKS ? USUAL_SEPARATORS : "\t,;|\n",
      are_numbers,
      .comments = edges->shape.comments};
  struct line_reader reader;
  struct text_table *table;
  TRY(line_reader_open(&reader, &scratch, path));
  TRY(table_open(team, &reader, &request, &scratch, &table));
  TRY(refuse_doubts(table));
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
