/* What a line of a text file's body says, in each format. */
#include <float.h>
#include <inttypes.h>

#include "io/table/numbers.h"
#include "io/text/edge_parser.h"
#include "io/text/edge_table.h"
#include "io/text/ntriples.h"

static bool is_spelt_infinite(struct text weight) {
  weight = is_dictionary(weight) ? dictionary_weight(weight) : weight;
  return weight.length > 0 && weight.start[weight.length - 1] > '9';
}

static spate_status read_value(struct edge_parser *parser, struct text text, double *value) {
  if (!parse_weight(text, value))
    return LINE_FAIL(parser->reader, "the weight '%.*s' is not a number", QUOTED(text));
  if (isnan(*value))
    WARN_ONCE(parser, WARN_WEIGHT,
              "the weight '%.*s' is missing, and rows such as this still count as edges",
              QUOTED(text));
  if (isinf(*value) && !is_spelt_infinite(text))
    return LINE_FAIL(parser->reader,
                     "the weight '%.*s' is too large for a double; write inf for an edge that a "
                     "search by weight must not take",
                     QUOTED(text));
  if (fabs(*value) == DBL_TRUE_MIN)
    WARN_ONCE(parser, WARN_TINY,
              "weights as small as '%.*s' are read as 5e-324 in size, the least that "
              "a double holds above zero",
              QUOTED(text));
  if (may_mark_thousands(text, *value, parser->layout->shape.separator) && !is_dictionary(text))
    return LINE_FAIL(parser->reader,
                     "the comma in the weight '%.*s' may mark thousands or decimals; write it with "
                     "a point or without",
                     QUOTED(text));
  return SPATE_OK;
}

/* `first` is the column of the value's real part. */
static spate_status read_weight(struct edge_parser *parser, const struct row *row, uint32_t first,
                                double *weight) {
  TRY(read_value(parser, field_at(row, first), weight));
  if (layout_has(parser->layout, ROLE_IMAGINARY)) {
    double imaginary;
    TRY(read_value(parser, field_at(row, first + 1), &imaginary));
    bool is_finite = isfinite(*weight) && isfinite(imaginary);
    *weight = hypot(*weight, imaginary);
    if (is_finite && isinf(*weight))
      return LINE_FAIL(parser->reader, "the value's modulus is too large for a double");
  }
  return SPATE_OK;
}

static spate_status fail_as_empty(const struct edge_parser *parser, enum role role) {
  const uint32_t *columns = parser->layout->shape.columns;
  if (role != ROLE_KIND)
    return LINE_FAIL(parser->reader, "the row is too short, as column %" PRIu32 " is empty",
                     columns[role] + 1);
  return LINE_FAIL(parser->reader,
                   "the kind in column %" PRIu32 " is blank; fill it in, or leave the kinds out "
                   "with --columns %" PRIu32 ",%" PRIu32 "%s%.0" PRIu32,
                   columns[ROLE_KIND] + 1, columns[ROLE_SOURCE] + 1, columns[ROLE_TARGET] + 1,
                   layout_has(parser->layout, ROLE_WEIGHT) ? ",," : "", columns[ROLE_WEIGHT] + 1);
}

/* For a row that does not fit. */
static spate_status add_advice(const struct text_layout *layout, const struct row *row) {
  if (layout->declares_vertices || row->has_open_quote ||
      (row->count >= layout->shape.least_fields && row->filled <= layout->shape.most_fields))
    return SPATE_ERROR_INPUT;
  return FAIL(SPATE_ERROR_INPUT,
              "%s; start a line with # if it is no edge, quote a name that holds a separator, give "
              "%s%s, or --separator if something else parts the fields",
              spate_error_message(),
              strcmp(layout->format, "triples") == 0
                  ? "--format sif if a row may have any number of targets"
                  : "--format adjacency or metis if the lines list neighbours",
              row->filled < 2 ? "" : ", --columns if some fields may be ignored");
}

static spate_status parse_either_way(struct edge_parser *parser, const struct row *row,
                                     uint32_t relation, double weight) {
  const uint32_t *columns = parser->layout->shape.columns;
  struct text from = field_at(row, columns[ROLE_SOURCE]);
  struct text to = field_at(row, columns[ROLE_TARGET]);
  struct edge_ways ways;
  if (edge_ways(parser->layout, field_at(row, columns[ROLE_FORWARD]),
                field_at(row, columns[ROLE_REVERSE]), &ways) != SPATE_OK)
    return LINE_FAIL(parser->reader, "%s", spate_error_message());
  if (ways.forward)
    TRY(parse_edge(parser, from, to, relation, weight));
  else
    TRY(parse_vertex(parser, from));
  if (!ways.backward)
    return ways.forward ? SPATE_OK : parse_vertex(parser, to);
  if (layout_has(parser->layout, ROLE_WEIGHT) && columns[ROLE_WEIGHT] == columns[ROLE_FORWARD])
    TRY(read_weight(parser, row, columns[ROLE_REVERSE], &weight));
  return parse_edge(parser, to, from, relation, weight);
}

static spate_status parse_row(struct edge_parser *parser, struct text line) {
  const struct text_layout *layout = parser->layout;
  struct row row;
  enum line_sort sort;
  if (table_split(&layout->shape, parser->reader, line, &row, &sort) != SPATE_OK)
    return add_advice(layout, &row);
  /* A spreadsheet's #N/A among numbers is a missing id. */
  if (sort == LINE_MARKED && !(layout->ids_are_numbers && is_missing(row.fields[0])))
    return refuse_marked_line(parser->reader, line);
  if (sort == LINE_SKIPPED)
    return SPATE_OK;
  if (layout->tag && !text_equals(row.fields[0], (struct text){&layout->tag, 1}))
    return LINE_FAIL(parser->reader, "expected a line that starts with '%c'", layout->tag);
  struct text fields[ROLE_KIND + 1];
  for (enum role role = ROLE_SOURCE; role <= ROLE_KIND; role++) {
    fields[role] = field_at(&row, layout->shape.columns[role]);
    if (!layout_has(layout, role) || fields[role].length > 0)
      continue;
    /* Under a header, that is how pandas and databases write a missing id. */
    if (role == ROLE_KIND || !*layout->shape.headings[role])
      return fail_as_empty(parser, role);
    WARN_ONCE(parser, WARN_MISSING_END, "an id is missing, so rows such as this give no edge");
  }
  uint32_t relation;
  double weight = 0;
  TRY(read_relation(parser, fields[ROLE_KIND], &relation));
  if (layout_has(layout, ROLE_WEIGHT))
    TRY(read_weight(parser, &row, layout->shape.columns[ROLE_WEIGHT], &weight));
  if (layout_has(layout, ROLE_REVERSE))
    return parse_either_way(parser, &row, relation, weight);
  return parse_edge(parser, fields[ROLE_SOURCE], fields[ROLE_TARGET], relation, weight);
}

/* A vertex, in SIF a relation, and any neighbours. */
static spate_status parse_neighbours(struct edge_parser *parser, struct text line) {
  struct field_cursor cursor = {without_byte_order_mark(line), parser->layout->shape.separator,
                                true};
  struct text vertex = {"", 0};
  struct text name = {"", 0};
  uint32_t relation = 0;
  bool is_sif = parser->layout->body == BODY_SIF;
  if (!next_field(&cursor, &vertex) || vertex.length == 0)
    return LINE_FAIL(parser->reader, "the first field is empty");
  if (!is_sif)
    vertex = without_colon(vertex);
  else if (next_field(&cursor, &name) && name.length > 0)
    TRY(read_relation(parser, name, &relation));
  uint64_t neighbours = 0;
  for (struct text neighbour; next_field(&cursor, &neighbour); neighbours += neighbour.length > 0)
    if (neighbour.length > 0)
      TRY(parse_edge(parser, vertex, neighbour, relation, 0));
  if (cursor.has_open_quote)
    return LINE_FAIL(parser->reader, OPEN_QUOTE);
  if (is_sif && (name.length > 0) != (neighbours > 0))
    return LINE_FAIL(parser->reader,
                     "a line of SIF is a vertex, alone or with a relation and its targets");
  return neighbours == 0 ? parse_vertex(parser, vertex) : SPATE_OK;
}

static spate_status parse_triple(struct edge_parser *parser, struct text line) {
  struct triple triple;
  uint32_t relation;
  if (!split_triple(without_byte_order_mark(line), &triple))
    return LINE_FAIL(parser->reader,
                     "a line of N-Triples is a subject, a predicate, an object and a point");
  TRY(read_relation(parser, triple.predicate, &relation));
  return parse_edge(parser, triple.subject, triple.object, relation, 0);
}

static spate_status parse_metis_line(struct edge_parser *parser, struct text line,
                                     uint64_t vertex) {
  const struct text_layout *layout = parser->layout;
  struct field_cursor cursor = {line, BLANKS};
  struct text field;
  if (vertex >= layout->vertices && is_empty_row(line))
    return SPATE_OK;
  if (vertex >= layout->vertices)
    return LINE_FAIL(parser->reader, "there are more lines than the header's %" PRIu64 " vertices",
                     layout->vertices);
  for (uint32_t i = 0; i < layout->vertex_fields; i++)
    if (!next_field(&cursor, &field))
      return LINE_FAIL(parser->reader, "the row is too short for the vertex's weights");
  while (next_field(&cursor, &field)) {
    int64_t target = 0;
    double value = 0;
    TRY(read_id(parser, field, &target));
    if (layout_has(layout, ROLE_WEIGHT) && !next_field(&cursor, &field))
      return LINE_FAIL(parser->reader, "the row is too short, as its last edge has no weight");
    if (layout_has(layout, ROLE_WEIGHT))
      TRY(read_value(parser, field, &value));
    TRY(edge_list_add(parser->list, (int64_t)vertex, target, 0, value));
    parser->entries++;
  }
  return SPATE_OK;
}

spate_status parse_metis(struct edge_parser *parser) {
  uint64_t vertex = 0;
  for (struct text line;;) {
    TRY(line_reader_next(parser->reader, &line));
    if (!line.start)
      break;
    if (!starts_with_mark(line, parser->layout->shape.comments.marks))
      TRY(parse_metis_line(parser, line, vertex++));
  }
  /* Editors drop the empty lines of the last isolated vertices, and the count of edges shows it. */
  if (vertex < parser->layout->vertices && parser->entries != parser->layout->entries)
    return LINE_FAIL(parser->reader, "the file ends after %" PRIu64 " of %" PRIu64 " vertices",
                     vertex, parser->layout->vertices);
  return SPATE_OK;
}

/* A dense matrix has no other way than zero to say that there is no edge. */
spate_status parse_dense(struct edge_parser *parser) {
  const struct text_layout *layout = parser->layout;
  uint64_t source = layout->omits_diagonal;
  for (uint64_t target = 0;; parser->entries++) {
    struct text line;
    struct row row;
    double weight;
    TRY(next_data_line(parser->reader, &line));
    if (!line.start)
      return SPATE_OK;
    split_row(line, BLANKS, false, &row);
    if (row.count != layout->shape.least_fields - 2)
      return LINE_FAIL(parser->reader, "expected one value on the line");
    TRY(read_weight(parser, &row, 0, &weight));
    if (weight != 0 && parser->entries < layout->entries)
      TRY(edge_list_add(parser->list, (int64_t)source, (int64_t)target, 0, weight));
    if (++source == layout->vertices) {
      target++;
      source = layout->undirected ? target + layout->omits_diagonal : 0;
    }
  }
}

/* A line of neighbours may start with an id such as #tag. One with a single word is a comment. */
static bool may_list_neighbours(const struct text_layout *layout, struct text line) {
  struct row row;
  split_row(line, layout->shape.separator, false, &row);
  return !layout->shape.comments.is_given && !layout->shape.expects_numbers &&
         has_marked_id(line) && row.filled > 1;
}

spate_status parse_line(struct edge_parser *parser, struct text line) {
  const struct text_layout *layout = parser->layout;
  if (layout->body == BODY_ROWS)
    return parse_row(parser, line);
  /* NetworkX opens a list with the command that wrote it. */
  if (starts_with_mark(line, layout->shape.comments.marks))
    return may_list_neighbours(layout, line) && line_in_file(parser->reader) > 1
               ? refuse_marked_line(parser->reader, line)
               : SPATE_OK;
  if (is_empty_row(line))
    return SPATE_OK;
  return layout->body == BODY_NTRIPLES ? parse_triple(parser, line)
                                       : parse_neighbours(parser, line);
}
