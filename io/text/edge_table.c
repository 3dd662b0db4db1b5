#include "io/text/edge_table.h"

#include <inttypes.h>

#include "io/table/numbers.h"
#include "io/table/roles.h"
#include "io/table/separator.h"

/* As many as a graph can have, and how many times rarer than targets they are beyond doubt. */
enum { USUAL_KINDS = 32, TARGETS_PER_KIND = 4 };

static struct table_request edge_request(const spate_import_options *options) {
  return (struct table_request){{&SOURCE_ROLE, &TARGET_ROLE, &KIND_ROLE, &WEIGHT_ROLE},
                                2,
                                .columns = options->columns,
                                .header = options->header,
                                .has_flags = true};
}

spate_status look_at_edge_table(struct team *team, struct line_reader *reader,
                                const spate_import_options *options,
                                const struct text_layout *layout, struct pool *pool,
                                struct text_table **table) {
  struct table_request request = edge_request(options);
  request.comments = layout->shape.comments;
  request.row_end = layout->shape.row_end;
  request.separators = request.row_end ? "\t " : USUAL_SEPARATORS;
  if (options->separator)
    request.separator = layout->shape.separator;
  return table_look(team, reader, &request, pool, table);
}

/* "[VERTICES [VERTICES]] EDGES", on one line or two. Only the whole file can bear them out. A row
 * as wide as the others stays an edge, and may be counts only if no id of the sample is above it.
 */
static void take_counts(struct text_table *table, struct text_layout *layout) {
  uint64_t counts[3];
  uint32_t found = 0;
  uint64_t below = table->first_data;
  struct row row;
  table_row(table, below, &row);
  bool is_row = row_fits(&row, table->width);
  do {
    for (uint32_t column = 0; column < row.filled; column++)
      if (found == COUNT_OF(counts) || !parse_count(row.fields[column], &counts[found++]))
        return;
    table_row(table, ++below, &row);
  } while (found == 1 && row.filled == 1);
  if (found == 0 || row.count == 0)
    return;
  for (uint64_t i = below, id; found > 1 && i < table->sample.rows.count; i++) {
    table_row(table, i, &row);
    for (uint32_t end = 0; end < 2; end++)
      if (!parse_count(field_at(&row, end), &id) || id > max_u64(counts[0], counts[end]))
        return;
  }
  layout->entries = counts[found == 3 && counts[0] != counts[1] ? 1 : found - 1];
  layout->declaring_line = table->sample.lines[below - 1];
  layout->first_row_may_count = is_row;
  if (!is_row) {
    layout->declares_entries = true;
    layout->vertices = found > 1 ? counts[0] : 0;
    table->first_data = below;
  }
}

/* Where two headings fit, neither is read, and only a job that needs the role is refused. */
static void find_optional_role(struct text_table *table, enum role role, const bool *may_fill,
                               char doubt[DESCRIPTION_BYTES]) {
  const struct row *header = &table->header;
  uint32_t rival;
  uint32_t column = find_role(header, table->request.roles[role], may_fill, &rival);
  if (rival == NO_COLUMN) {
    table->shape.columns[role] = column;
    return;
  }
  uint32_t rank = heading_rank(header->fields[column], table->request.roles[role]);
  for (uint32_t other = column; other < table->width; other++)
    table->columns[other].is_taken |=
        heading_rank(field_at(header, other), table->request.roles[role]) == rank;
  text_append(doubt, DESCRIPTION_BYTES, "both '%.*s' and '%.*s' may be its %ss",
              QUOTED(header->fields[column]), QUOTED(header->fields[rival]),
              table->request.roles[role]->name);
}

static void find_kind_and_weight(struct text_table *table, struct text_layout *layout) {
  uint32_t *columns = table->shape.columns;
  bool may_fill[MOST_FIELDS] = {0};
  bool has_rows = table->first_data < table->sample.rows.count;
  for (uint32_t column = 0; column < table->width; column++)
    may_fill[column] = column != columns[ROLE_WEIGHT] && (holds_values(table, column) || !has_rows);
  if (!table->shape.row_end) /* TNTP's types are classes of road, and may be many */
    find_optional_role(table, ROLE_KIND, may_fill, layout->kind_doubt);
  for (uint32_t column = 0; column < table->width; column++)
    may_fill[column] =
        holds_numbers(table, column) || table->is_header_short ||
        (!table->columns[column].words && heading_is(field_at(&table->header, column), "weight"));
  /* Beside reverse_cost, cost is what pgRouting reads. */
  uint32_t cost = find_heading(&table->header, whole_text("cost"));
  if (cost != NO_COLUMN && find_heading(&table->header, whole_text("reverse_cost")) != NO_COLUMN)
    for (uint32_t column = 0; column < table->width; column++)
      may_fill[column] &= column == cost || heading_is(field_at(&table->header, column), "weight");
  if (columns[ROLE_WEIGHT] == NO_COLUMN)
    find_optional_role(table, ROLE_WEIGHT, may_fill, layout->weight_advice);
}

/* Of three columns: how many values each has, and whether it shares one with the first. */
struct three_columns {
  uint32_t distinct[3];
  bool is_linked[3];
};

static spate_status compare_three(const struct text_table *table, const uint32_t *columns,
                                  struct three_columns *found) {
  SCOPED_POOL(scratch);
  struct string_table values = {0};
  struct string_index index = {0};
  uint8_t columns_of[3 * SAMPLE_ROWS] = {0};
  struct row row;
  for (uint64_t i = table->first_data; i < table->sample.rows.count; i++) {
    table_row(table, i, &row);
    for (uint32_t at = 0, place; at < 3; at++) {
      TRY(string_index_intern(&index, &values, &scratch, field_at(&row, columns[at]), &place));
      found->distinct[at] += !(columns_of[place] >> at & 1);
      columns_of[place] |= (uint8_t)(1U << at);
      for (uint32_t other = 1; other < 3; other++)
        found->is_linked[other] |= (columns_of[place] & 1) && (columns_of[place] >> other & 1);
    }
  }
  return SPATE_OK;
}

/* Whether the column at place `at` is a few words, and the other one the targets. */
static bool holds_kinds(const struct text_table *table, const uint32_t *three,
                        const struct three_columns *found, uint32_t at) {
  uint32_t other = 3 - at;
  uint32_t kinds = found->distinct[at];
  if (holds_numbers(table, three[at]))
    return false;
  if (holds_numbers(table, three[0]) && holds_numbers(table, three[other]))
    return kinds <= max_u32(USUAL_KINDS, found->distinct[other] / 2);
  if (holds_numbers(table, three[other]))
    return false;
  if (found->is_linked[at] != found->is_linked[other])
    return found->is_linked[other] && kinds <= max_u32(USUAL_KINDS, found->distinct[other] / 2);
  return kinds > 0 && TARGETS_PER_KIND * kinds <= found->distinct[other];
}

/* Three columns without known headings are the ends and a weight or a kind. */
static spate_status place_third(struct text_table *table, const uint32_t *three) {
  uint32_t *columns = table->shape.columns;
  const struct row *header = &table->header;
  struct three_columns found = {0};
  TRY(compare_three(table, three, &found));
  if (header->count && !has_default_headings(header) &&
      (is_label_heading(field_at(header, three[0])) ||
       (three[0] == 0 && found.distinct[0] > 1 && table_counts_rows(table))))
    return SPATE_OK;
  /* In "e 1 2", the first column may be the few words. */
  if (found.distinct[0] == 1 && found.distinct[1] > 1 && !holds_numbers(table, three[0]) &&
      holds_numbers(table, three[1]) && holds_numbers(table, three[2]))
    return SPATE_OK;
  if (header->count && is_label_heading(field_at(header, three[2])))
    table->columns[three[2]].is_taken = true;
  else if (holds_kinds(table, three, &found, 1))
    columns[ROLE_KIND] = three[1];
  else if (holds_kinds(table, three, &found, 2))
    columns[ROLE_KIND] = three[2];
  else if (holds_numbers(table, three[2]))
    columns[ROLE_WEIGHT] = three[2];
  else
    return TABLE_REFUSE(
        table,
        "it is not clear which columns are the ends; give %s for head, relation, tail, %s for "
        "source, target, kind, or just the two ends",
        columns_flag(table, (uint32_t[]){three[0], three[2], three[1], NO_COLUMN}).text,
        columns_flag(table, (uint32_t[]){three[0], three[1], three[2], NO_COLUMN}).text);
  return SPATE_OK;
}

/* For the columns that no heading explains. */
static spate_status place_by_position(struct text_table *table, const struct text_layout *layout) {
  uint32_t *columns = table->shape.columns;
  uint32_t free[MOST_FIELDS];
  uint32_t count = table_free_columns(table, free);
  struct heading_pair ends = find_end_headings(&table->header, NULL);
  bool lacks_kinds = columns[ROLE_KIND] == NO_COLUMN && !*layout->kind_doubt;
  bool lacks_weights = columns[ROLE_WEIGHT] == NO_COLUMN && !*layout->weight_advice;
  /* KONECT's fourth column is a time, and that of triples a weight. */
  for (; strcmp(layout->format, "konect") == 0 && count > 3; count--)
    table->columns[free[count - 1]].is_taken = true;
  bool is_triples = strcmp(layout->format, "triples") == 0 && !ends.rank;
  if (count == 4 && is_triples && lacks_weights && holds_numbers(table, free[3]))
    columns[ROLE_WEIGHT] = free[--count];
  if (count != 3 || !lacks_kinds || table->is_header_short)
    return SPATE_OK;
  if (is_triples ||
      (ends.source == free[0] && ends.target == free[2] && !holds_numbers(table, free[1])))
    columns[ROLE_KIND] = free[1];
  else if (!ends.rank && lacks_weights)
    return place_third(table, free);
  return SPATE_OK;
}

static spate_status refuse_two_id_spaces(const struct text_table *table) {
  const uint32_t *columns = table->shape.columns;
  struct text source = field_at(&table->header, columns[ROLE_SOURCE]);
  struct text target = field_at(&table->header, columns[ROLE_TARGET]);
  struct three_columns found = {0};
  if (text_equals(id_space_of(source), id_space_of(target)))
    return SPATE_OK;
  TRY(compare_three(table, columns, &found));
  if (!found.is_linked[1] &&
      !(holds_numbers(table, columns[ROLE_SOURCE]) && holds_numbers(table, columns[ROLE_TARGET])))
    return SPATE_OK;
  return TABLE_REFUSE(table,
                      "'%.*s' and '%.*s' number their vertices apart, so the network is bipartite; "
                      "put a letter before the ids of one column, or if equal ids do mean one "
                      "vertex, give %s",
                      QUOTED(source), QUOTED(target), columns_flag(table, columns).text);
}

static void append_column(char *text, size_t size, const struct text_table *table,
                          uint32_t column) {
  struct text heading = field_at(&table->header, column);
  text_append(text, size, "%" PRIu32, column + 1);
  if (heading.length > 0)
    text_append(text, size, " (%.*s)", QUOTED(heading));
}

static void describe_weights(const struct text_table *table, struct text_layout *layout) {
  uint32_t column = table->shape.columns[ROLE_WEIGHT];
  struct text heading = field_at(&table->header, column);
  char *advice = layout->weight_advice;
  if (heading.length > 0)
    text_append(layout->weight, sizeof layout->weight, "%.*s", QUOTED(heading));
  if (column != NO_COLUMN)
    return;
  uint32_t named = find_heading(&table->header, whole_text("weight"));
  if (!*advice && named != NO_COLUMN && !holds_numbers(table, named) && !table->request.columns)
    text_append(advice, DESCRIPTION_BYTES, "its column 'weight' holds no numbers");
  layout->has_unread_weights = *advice != '\0';
  uint32_t listed = 0;
  for (column = 0; column < table->width; column++) {
    const uint32_t *roles = table->shape.columns;
    if (!holds_numbers(table, column) || column == roles[ROLE_SOURCE] ||
        column == roles[ROLE_TARGET])
      continue;
    if (listed++ == 0)
      text_append(advice, DESCRIPTION_BYTES,
                  "%s--weight takes the heading or number of a column: ", *advice ? "; " : "");
    else
      text_append(advice, DESCRIPTION_BYTES, ", ");
    append_column(advice, DESCRIPTION_BYTES, table, column);
  }
}

static void describe_columns(const struct text_table *table, struct text_layout *layout) {
  static const char *const NAMES[] = {"source", "target", "kind", "weight", "direction"};
  const uint32_t *columns = table->shape.columns;
  for (enum role role = ROLE_SOURCE; role <= ROLE_REVERSE; role++) {
    if (columns[role] == NO_COLUMN)
      continue;
    text_append(layout->description, DESCRIPTION_BYTES, "%s%s ", role ? ", " : "", NAMES[role]);
    append_column(layout->description, DESCRIPTION_BYTES, table, columns[role]);
  }
  uint32_t free[MOST_FIELDS];
  uint32_t unread = table_free_columns(table, free);
  for (uint32_t column = 0; column < table->width; column++)
    unread += table->columns[column].is_taken;
  if (unread > 0)
    text_append(layout->description, DESCRIPTION_BYTES, "; %" PRIu32 " other column%s unread",
                unread, unread > 1 ? "s" : "");
}

static spate_status choose_columns(struct text_table *table, const spate_import_options *options,
                                   struct text_layout *layout) {
  uint32_t *columns = table->shape.columns;
  uint32_t weight = NO_COLUMN;
  if (options->weight)
    TRY(table_find_column(table, text_trimmed(whole_text(options->weight)), &weight));
  columns[ROLE_WEIGHT] = weight;
  if (!table->request.columns) {
    find_kind_and_weight(table, layout);
    find_direction(table, options, layout);
    TRY(place_by_position(table, layout));
  }
  TRY(table_fill_roles(table));
  if (!table->request.columns)
    TRY(refuse_two_id_spaces(table));
  else
    find_direction(table, options, layout);
  if (weight != NO_COLUMN && (weight != columns[ROLE_WEIGHT] || weight == columns[ROLE_SOURCE] ||
                              weight == columns[ROLE_TARGET]))
    return TABLE_REFUSE(table, "--weight is '%s', but %s", options->weight,
                        weight != columns[ROLE_WEIGHT] ? "--columns gives another"
                                                       : "that column holds an end");
  if (*layout->kind_doubt && (options->allow || options->kind_map))
    return TABLE_REFUSE(table, "%s; choose with %s, whose ends are %" PRIu32 ",%" PRIu32,
                        layout->kind_doubt, columns_flag(table, NULL).text, columns[0] + 1,
                        columns[1] + 1);
  if (columns[ROLE_KIND] == columns[ROLE_SOURCE] + 1 && strcmp(layout->format, "edges") == 0 &&
      !table->header.count && !table->request.columns)
    name_format(layout, "triples");
  describe_columns(table, layout);
  describe_weights(table, layout);
  return SPATE_OK;
}

/* Where the rule decides, but could be wrong. A word above the numbers of one end may be a name. */
static void doubt_header(const struct text_table *table) {
  const uint32_t *columns = table->shape.columns;
  if (table->may_have_header && !table->header.count)
    TABLE_WARN(table, table->sample.lines[table->first_data],
               "'%.*s' is read as an edge; if it is a header, give --header yes",
               QUOTED(sample_line(&table->sample, table->first_data)));
  if (table->first_data > 0 && table->header.count && !table->request.header &&
      !table->request.columns && table->width == 2 && find_named_header(table) == MOST_HEAD_ROWS &&
      holds_numbers(table, columns[ROLE_SOURCE]) != holds_numbers(table, columns[ROLE_TARGET]))
    TABLE_WARN(table, table->header_line,
               "'%.*s' is read as the header; if it is an edge, give --header no",
               QUOTED(sample_line(&table->sample, table->first_data - 1)));
}

spate_status enter_edge_table(struct text_table *table, struct line_reader *reader,
                              const spate_import_options *options, struct text_layout *layout) {
  TRY(refuse_brackets(&table->sample, table->shape.separator, table->name));
  if (!table->request.columns && !options->format && strcmp(layout->format, "edges") == 0)
    TRY(refuse_dense_matrix(table));
  if (table->doubtful_line)
    return TABLE_FAIL(table, table->doubtful_line,
                      DOUBTFUL_ROW "give --header no if it is data, and else --header yes");
  if (!table->header.count && !layout->declares_entries && options->header != SPATE_HEADER_NO)
    take_counts(table, layout);
  TRY(choose_columns(table, options, layout));
  TRY(table_enter(table, reader));
  doubt_header(table);
  layout->shape = table->shape;
  const uint32_t *columns = layout->shape.columns;
  if (strcmp(layout->format, "konect") == 0)
    layout->shape.most_fields = UINT32_MAX;
  layout->ids_are_numbers =
      layout->shape.expects_numbers && !options->as_typed && !layout->declares_vertices &&
      table->columns[columns[ROLE_SOURCE]].words + table->columns[columns[ROLE_TARGET]].words == 0;
  char words[SEPARATOR_WORDS_BYTES];
  text_append(layout->description, DESCRIPTION_BYTES, "; parted by %s",
              separator_words(layout->shape.separator, words));
  if (table->sample.rows.count > 0 && table->sample.lines[0] + table->titles > 1)
    text_append(layout->description, DESCRIPTION_BYTES, "; from line %" PRIu64,
                table->header_line ? table->header_line : reader->line + 1);
  return SPATE_OK;
}

spate_status find_edge_columns(struct team *team, const spate_table_head *head,
                               const spate_import_options *options, struct text_layout *layout) {
  SCOPED_POOL(scratch);
  struct text_table *table;
  TRY(HOST_ARRAY(&scratch, table, 1));
  table->team = team;
  table->name = table->path = head->path;
  table->request = edge_request(options);
  table->shape.separator = '\t';
  memset(table->shape.columns, 0xFF, sizeof table->shape.columns);
  for (struct text rest = whole_text(head->lines);
       rest.length > 0 && table->sample.rows.count < SAMPLE_ROWS;)
    TRY(string_table_add(&table->sample.rows, &scratch, text_take(&rest, '\n')));
  table_take_header(table, 0);
  table->width = min_u32(table->header.count, MOST_FIELDS);
  if (table->width < 2)
    return FAIL(SPATE_ERROR_INPUT, "%s has fewer than the two columns of an edge's ends",
                head->path);
  *layout = (struct text_layout){0};
  TRY(choose_columns(table, options, layout));
  layout->shape = table->shape;
  for (enum role role = ROLE_SOURCE; role <= ROLE_WEIGHT; role++)
    if (layout_has(layout, role) && layout->shape.columns[role] >= table->width)
      return TABLE_REFUSE(table, "no column is left for the %s; give %s",
                          table->request.roles[role]->name, columns_flag(table, NULL).text);
  return SPATE_OK;
}
