/* The file of --vertices, or Graphalytics' NAME.v. */
#include <inttypes.h>

#include "io/table/numbers.h"
#include "io/table/separator.h"
#include "io/text/edge_parser.h"

bool is_vertex_heading(struct text field) {
  return heading_is(field, "vertex|vertices|node|nodes|id|ids|name|names|vertexid|nodeid|source|"
                           "sources|genome|genomes|cell|barcode|entity");
}

static bool has_numbers_below_top(const struct sample *sample, uint32_t column) {
  struct row row;
  double value;
  bool has_numbers = sample->rows.count > 1;
  for (uint64_t i = 1; i < sample->rows.count; i++) {
    sample_row(sample, i, &row);
    has_numbers &= parse_real(field_at(&row, column), &value);
  }
  return has_numbers;
}

/* The first, unless the edges have numbers for ids and only another column of vertices does. */
static uint32_t choose_vertex_column(const struct edge_parser *parser,
                                     const struct sample *sample) {
  if (sample->rows.count < 2)
    return 0;
  struct row top;
  sample_row(sample, 0, &top);
  bool expects_numbers = parser->layout->expects_numbers;
  for (uint32_t column = 0; column < min_u32(top.filled, MOST_FIELDS); column++) {
    if ((column > 0 && !is_vertex_heading(top.fields[column])) ||
        has_numbers_below_top(sample, column) != expects_numbers)
      continue;
    if (expects_numbers || column == 0)
      return column;
    team_warn(parser->team,
              "%s: the numbers in the first column are read as vertices, although the edges have "
              "names; if those are in '%.*s', put that column first",
              parser->reader->name, QUOTED(top.fields[column]));
    break;
  }
  return 0;
}

spate_status parse_vertex_file(struct team *team, const char *path, const struct text_layout *edges,
                               struct edge_list *list) {
  SCOPED_POOL(scratch);
  struct line_reader reader;
  struct sample sample;
  TRY(line_reader_open(&reader, &scratch, path));
  struct rival_separator rival;
  TRY(sample_read(&reader, &scratch, &edges->comments, &sample));
  TRY(choose_separator(&sample, NULL, false, &rival));
  struct text_layout layout = {.expects_numbers = edges->expects_numbers};
  struct edge_parser parser = {team, &reader, &layout, list};
  /* An id may hold a blank, unless blanks part the edges' columns. */
  if (sample.separator == BLANKS && edges->separator != BLANKS)
    sample.separator = '\t';
  uint32_t column = choose_vertex_column(&parser, &sample);
  bool has_numbers = has_numbers_below_top(&sample, column);
  layout.ids_are_numbers = edges->ids_are_numbers;
  bool warned = edges->comments.is_given;
  for (struct text line;;) {
    TRY(line_reader_next(&reader, &line));
    if (!line.start)
      return SPATE_OK;
    bool is_skipped = is_comment(&edges->comments, line);
    if (!warned && is_skipped && has_marked_id(line, sample.separator)) {
      LINE_WARN(team, &reader, MAY_BE_NO_COMMENT, QUOTED(line));
      warned = true;
    }
    if (is_skipped || is_empty_row(line))
      continue;
    struct row row;
    double value;
    split_row(line, sample.separator, true, &row);
    struct text id = field_at(&row, column);
    if (reader.line == sample.lines[0] &&
        (is_vertex_heading(id) || (has_numbers && id.length && !parse_real(id, &value))))
      continue;
    if (id.length == 0)
      return LINE_FAIL(&reader, "column %" PRIu32 ", which must hold the vertices, is empty",
                       column + 1);
    if (row.has_open_quote)
      return LINE_FAIL(&reader, "a quote is not closed; a field cannot span lines");
    TRY(parse_vertex(&parser, id));
  }
}
