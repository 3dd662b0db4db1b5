/* The columns that give each edge's direction, as their formats define them. */
#include "io/table/numbers.h"
#include "io/table/roles.h"
#include "io/text/edge_table.h"

#define YES "1|1.0|true|t|yes|y"
#define NO "0|0.0|false|f|no|n"

static const struct direction_flag {
  const char *headings;
  const char *forward;
  const char *both;
  const char *backward; /* optional */
  const char *sign;     /* for a heading with other uses: one of these must be in the sample */
} FLAGS[] = {
    {"isbidirectional|bidirectional", NO, YES}, /* GTFS */
    {"directed|isdirected", YES, NO},           /* GMNS */
    {"dirflag", "1|1.0", "0|0.0", "-1|-1.0"},   /* earlier versions of GMNS */
    {"type", "directed|", "undirected|mutual", .sign = "directed|undirected"}, /* Gephi */
};

static bool read_flag(const struct direction_flag *flag, struct text value,
                      struct edge_ways *ways) {
  bool is_both = text_is_any(value, flag->both);
  ways->forward = is_both || text_is_any(value, flag->forward);
  ways->backward = is_both || (flag->backward && text_is_any(value, flag->backward));
  return ways->forward || ways->backward;
}

/* pgRouting's reverse_cost goes with cost, and its reverse_cost_s with cost_s. */
static bool find_costs(struct text_table *table, struct text heading) {
  char reverse[KEPT_HEADING_BYTES] = "";
  text_append(reverse, sizeof reverse, "reverse_%.*s", QUOTED(heading));
  uint32_t forward = heading.length ? find_heading(&table->header, heading) : NO_COLUMN;
  uint32_t backward = find_heading(&table->header, whole_text(reverse));
  if (forward == NO_COLUMN || backward == NO_COLUMN)
    return false;
  table->shape.columns[ROLE_FORWARD] = forward;
  table->shape.columns[ROLE_REVERSE] = backward;
  return true;
}

static bool holds_any(const struct text_table *table, uint32_t column, const char *words) {
  struct row row;
  for (uint64_t i = table->first_data; i < table->sample.rows.count; i++) {
    table_row(table, i, &row);
    if (text_is_any(field_at(&row, column), words))
      return true;
  }
  return false;
}

void find_direction(struct text_table *table, const spate_import_options *options,
                    struct text_layout *layout) {
  const struct row *header = &table->header;
  if (find_costs(table, field_at(header, table->shape.columns[ROLE_WEIGHT])) ||
      find_costs(table, whole_text("cost")))
    return;
  for (uint32_t i = 0; i < COUNT_OF(FLAGS) && !options->undirected; i++) {
    uint32_t column = find_role(header, &(struct table_role){"", FLAGS[i].headings}, NULL, NULL);
    if (column != NO_COLUMN && holds_values(table, column) &&
        (!FLAGS[i].sign || holds_any(table, column, FLAGS[i].sign))) {
      table->shape.columns[ROLE_REVERSE] = column;
      layout->direction_flag = i;
      return;
    }
  }
}

spate_status edge_ways(const struct text_layout *layout, struct text forward, struct text reverse,
                       struct edge_ways *ways) {
  const struct direction_flag *flag = &FLAGS[layout->direction_flag];
  if (!layout_has(layout, ROLE_FORWARD))
    return read_flag(flag, reverse, ways)
               ? SPATE_OK
               : FAIL(SPATE_ERROR_INPUT,
                      "the direction '%.*s' is neither %.*s, for one way, nor %.*s, for both; mend "
                      "it, or rename its column to have it left unread",
                      QUOTED(reverse), (int)strcspn(flag->forward, "|"), flag->forward,
                      (int)strcspn(flag->both, "|"), flag->both);
  double costs[2];
  bool is_forward_sound = parse_weight(forward, &costs[0]);
  if (!is_forward_sound || !parse_weight(reverse, &costs[1]))
    return FAIL(SPATE_ERROR_INPUT, "the cost '%.*s' is not a number",
                QUOTED(is_forward_sound ? reverse : forward));
  *ways = ways_by_costs(costs[0], costs[1]);
  return SPATE_OK;
}
