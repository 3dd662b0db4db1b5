#include "io/text/edge_parser.h"

#include <inttypes.h>

#include "io/table/numbers.h"

static spate_status check_printable(const struct edge_parser *parser, struct text text) {
  for (size_t i = 0; i < text.length; i++)
    if ((unsigned char)text.start[i] < ' ' && text.start[i] != '\t')
      return LINE_FAIL(parser->reader, "there is a control character (0x%02x) within a field",
                       (unsigned)text.start[i]);
  return SPATE_OK;
}

/* Spreadsheets write 1000 as 1.000 in some languages, and round long numbers to 1.23457E+11. */
static bool may_mean_another_number(struct text id) {
  return (id.length <= 7 && id.length > 4 && *id.start != '0' &&
          memcmp(id.start + id.length - 4, ".000", 4) == 0) ||
         (id.length == 11 && memcmp(id.start + 7, "E+1", 3) == 0);
}

/* Among numbers, writes a whole one as an integer, and makes a missing one empty. */
static spate_status respell(struct edge_parser *parser, struct text *id,
                            char digits[TSV_INTEGER_BYTES]) {
  uint64_t count;
  int64_t whole;
  double value;
  if (!parser->layout->ids_are_numbers || parser->met_word || parse_count(*id, &count) ||
      parse_id(*id, &whole))
    return SPATE_OK;
  if (parse_whole(*id, &whole)) {
    if (may_mean_another_number(*id))
      WARN_ONCE(parser, WARN_SPELLING,
                "'%.*s' is read as %" PRId64
                "; if a spreadsheet has grouped or rounded its digits, "
                "save the ids again as plain integers",
                QUOTED(*id), whole);
    *id = integer_text(digits, whole);
    parser->has_respelt = true;
  } else if (is_missing(*id)) {
    WARN_ONCE(parser, WARN_MISSING_END,
              "'%.*s' among numbers is a missing id, so rows such as this give no "
              "edge%s",
              QUOTED(*id), id->length ? "; if it is a name, give --as-typed" : "");
    id->length = 0;
    parser->has_respelt = true;
  } else if (!parse_real(*id, &value)) {
    parser->met_word = true;
    if (parser->has_respelt)
      return LINE_FAIL(parser->reader,
                       "'%.*s' is no number, but the ids above it were read as numbers, as 2 for "
                       "2.0 and none for NA; mend it, or give --as-typed if all are names",
                       QUOTED(*id));
  }
  return SPATE_OK;
}

/* Changes to names if this id calls for it, or else sets `met_name` if it may not. */
static spate_status admit_id(struct edge_parser *parser, struct text text) {
  struct edge_list *list = parser->list;
  int64_t id;
  if (list->has_names || parser->met_name || parser->layout->declares_vertices ||
      parse_id(text, &id))
    return SPATE_OK;
  TRY(check_printable(parser, text));
  parser->met_name = parser->stops_at_name;
  /* Rank 0 will then start again, and say what follows. */
  if (parser->met_name && !may_read_all_as_names(parser))
    return SPATE_OK;
  /* Leading zeros are meant; a word among numbers, or an id such as 1.5, may be a slip. */
  uint64_t digits;
  double value;
  if (!parse_count(text, &digits) &&
      (edge_list_has_had_ids(list) || parser->layout->shape.expects_numbers ||
       parse_real(text, &value)))
    LINE_WARN(parser->team, parser->reader,
              "'%.*s' is not an integer, so all ids are read as names%s", QUOTED(text),
              parser->layout->ids_are_numbers
                  ? "; a whole number such as 2.0 is still 2, unless you give --as-typed"
                  : "");
  return parser->met_name ? SPATE_OK : edge_list_use_names(list);
}

spate_status read_id(struct edge_parser *parser, struct text text, int64_t *id) {
  struct edge_list *list = parser->list;
  if (parser->layout->declares_vertices) {
    uint64_t number;
    if (!parse_count(text, &number))
      return LINE_FAIL(parser->reader, "'%.*s' is not a vertex number", QUOTED(text));
    if (number - 1 >= parser->layout->vertices)
      return LINE_FAIL(parser->reader,
                       "vertex %" PRIu64 " is out of range; the header allows 1 to %" PRIu64,
                       number, parser->layout->vertices);
    *id = (int64_t)number - 1;
  } else if (list->has_names) {
    uint32_t place;
    TRY(check_printable(parser, text));
    TRY(string_index_intern(&list->name_index, &list->names, list->pool, text, &place));
    *id = place;
  } else {
    (void)parse_id(text, id);
  }
  return SPATE_OK;
}

spate_status parse_vertex(struct edge_parser *parser, struct text id) {
  char digits[TSV_INTEGER_BYTES];
  int64_t number = 0;
  TRY(respell(parser, &id, digits));
  if (id.length == 0)
    return SPATE_OK;
  TRY(admit_id(parser, id));
  if (parser->met_name)
    return SPATE_OK;
  TRY(read_id(parser, id, &number));
  return parser->list->has_names ? SPATE_OK : edge_list_add_vertex(parser->list, number);
}

spate_status parse_edge(struct edge_parser *parser, struct text from, struct text to,
                        uint32_t relation, double weight) {
  int64_t source = 0;
  int64_t target = 0;
  struct edge_list *list = parser->list;
  if (list->has_names || parser->layout->declares_vertices || !parse_id(from, &source) ||
      !parse_id(to, &target)) {
    char digits[2][TSV_INTEGER_BYTES];
    TRY(respell(parser, &from, digits[0]));
    TRY(respell(parser, &to, digits[1]));
    if (from.length == 0 || to.length == 0)
      return parse_vertex(parser, from.length ? from : to);
    TRY(admit_id(parser, from));
    TRY(admit_id(parser, to));
    if (parser->met_name)
      return SPATE_OK;
    TRY(read_id(parser, from, &source));
    TRY(read_id(parser, to, &target));
  }
  parser->entries++;
  return edge_list_add(list, source, target, relation, weight);
}

spate_status read_relation(struct edge_parser *parser, struct text name, uint32_t *place) {
  *place = 0;
  if (!layout_has(parser->layout, ROLE_KIND))
    return SPATE_OK;
  TRY(check_printable(parser, name));
  return edge_list_relation(parser->list, name, place);
}
