/* Which columns of an edge list are read: as the user says, by heading, or by what they hold. */
#include <inttypes.h>

#include "io/text/numbers.h"
#include "io/text/table.h"

static const char *const ROLE_NAMES[] = {"source", "target", "kind", "weight"};

static const char *const HEADINGS[] = {
    "source|src|from|head|subject|start|origin|query|sourceid|srcid|fromid|startid|sourcenode|"
    "srcnode|fromnode|startnode|fromnodeid|sourcenodeid|sourcevertex|sender|caller|parent",
    "target|dst|dest|destination|to|tail|object|end|reference|targetid|dstid|toid|endid|targetnode|"
    "dstnode|tonode|endnode|tonodeid|targetnodeid|targetvertex|receiver|recipient|callee|child",
    "kind|type|relation|relationship|rel|predicate|label|edgetype|edgekind|etype|relationtype|"
    "interaction",
    "weight|value|score|cost|distance|length|ani|similarity|edgeweight|combinedscore",
};

uint32_t column_by_heading(const struct row *header, enum role role) {
  for (uint32_t column = 0; column < min_u32(header->filled, MOST_FIELDS); column++)
    if (heading_is(header->fields[column], HEADINGS[role]))
      return column;
  return NO_COLUMN;
}

static uint32_t find_heading(const struct row *header, struct text name) {
  uint32_t alike = NO_COLUMN;
  for (uint32_t column = 0; column < min_u32(header->filled, MOST_FIELDS); column++) {
    if (text_equals(header->fields[column], name))
      return column;
    if (alike == NO_COLUMN && text_equals_any_case(header->fields[column], name))
      alike = column;
  }
  return alike;
}

/* Counts the headings among the user's columns, and those of them that the row lacks. */
static uint32_t count_named(const char *columns, const struct row *row, uint32_t *missing) {
  uint32_t named = 0;
  uint64_t number;
  *missing = 0;
  for (struct text rest = whole_text(columns ? columns : ""); rest.start;) {
    struct text name = text_trimmed(text_take(&rest, ','));
    if (name.length == 0 || parse_count(name, &number))
      continue;
    named++;
    *missing += !row || find_heading(row, name) == NO_COLUMN;
  }
  return named;
}

bool columns_are_named(const char *columns) {
  uint32_t missing;
  return count_named(columns, NULL, &missing) > 0;
}

bool has_named_columns(const struct row *row, const char *columns) {
  uint32_t missing;
  return count_named(columns, row, &missing) > 0 && missing == 0;
}

static spate_status find_column(const struct table *table, struct text name, uint32_t *column) {
  uint64_t number;
  if (parse_count(name, &number)) {
    if (number < 1 || number > MOST_FIELDS)
      return FAIL(SPATE_ERROR_INPUT, "--columns counts from 1 to %d, so there is no column %.*s",
                  MOST_FIELDS, QUOTED(name));
    *column = (uint32_t)number - 1;
    return SPATE_OK;
  }
  *column = find_heading(&table->header, name);
  if (*column != NO_COLUMN)
    return SPATE_OK;
  char known[ERROR_MESSAGE_BYTES / 2] = "";
  for (uint32_t i = 0; i < table->header.filled; i++)
    text_append(known, sizeof known, "%s'%.*s'", i ? ", " : "; its first row has ",
                QUOTED(field_at(&table->header, i)));
  return FAIL(SPATE_ERROR_INPUT, "%s has no column named '%.*s'%s", table->name, QUOTED(name),
              known);
}

static spate_status take_given_columns(const struct table *table, uint32_t *columns) {
  struct text rest = whole_text(table->options->columns);
  for (enum role role = ROLE_SOURCE; role <= ROLE_WEIGHT; role++) {
    struct text name = text_trimmed(text_take(&rest, ','));
    columns[role] = NO_COLUMN;
    if (name.length > 0)
      TRY(find_column(table, name, &columns[role]));
  }
  if (rest.start || columns[ROLE_SOURCE] == NO_COLUMN || columns[ROLE_TARGET] == NO_COLUMN ||
      columns[ROLE_SOURCE] == columns[ROLE_TARGET])
    return FAIL(SPATE_ERROR_INPUT,
                "--columns is '%s', not SRC,DST[,KIND[,WEIGHT]] with two different ends",
                table->options->columns);
  return SPATE_OK;
}

/* Whether the column is nearly all numbers, so that a slip in it is reported as such. */
static bool holds_numbers(const struct table *table, uint32_t column) {
  uint64_t numbers = 0;
  uint64_t words = 0;
  struct row row;
  double value;
  for (uint64_t i = table->first_data; i < table->sample.rows.count; i++) {
    sample_row(&table->sample, i, &row);
    numbers += parse_real(field_at(&row, column), &value);
    words += !parse_weight(field_at(&row, column), &value);
  }
  return numbers > 0 && numbers >= words;
}

/* Targets are sources elsewhere, and relations are not. Failing that, relations are the fewer. */
static spate_status find_relation(const struct table *table, uint32_t *relation) {
  SCOPED_POOL(scratch);
  struct string_table values[3] = {0};
  struct string_index indices[3] = {0};
  struct row row;
  for (uint64_t i = table->first_data; i < table->sample.rows.count; i++) {
    sample_row(&table->sample, i, &row);
    for (uint32_t column = 0, place; column < 3; column++)
      TRY(string_index_intern(&indices[column], &values[column], &scratch, field_at(&row, column),
                              &place));
  }
  bool shares[3] = {false};
  for (uint32_t column = 1; column < 3; column++)
    for (uint64_t i = 0; i < values[column].count; i++)
      shares[column] |= string_index_find(&indices[0], &values[0],
                                          string_table_get(&values[column], i)) != NO_STRING;
  if (shares[1] != shares[2])
    *relation = shares[1] ? 2 : 1;
  else if (8 * min_u64(values[1].count, values[2].count) <=
           max_u64(values[1].count, values[2].count))
    *relation = values[1].count < values[2].count ? 1 : 2;
  else
    return FAIL(SPATE_ERROR_INPUT,
                "%s, line %" PRIu64 ": it is not clear which column is the target; give --columns "
                "1,3,2 for head, relation, tail, or --columns 1,2,3 for source, target, kind",
                table->name, table->sample.lines[table->first_data]);
  return SPATE_OK;
}

static spate_status guess_columns(const struct table *table, struct text_layout *layout) {
  uint32_t *columns = layout->columns;
  uint32_t relation = 1;
  if (strcmp(layout->format, "triples") != 0) {
    if (table->first.filled < 3 || starts_with_mark(field_at(&table->first, 2), "{#"))
      return SPATE_OK;
    bool numbers[] = {holds_numbers(table, 0), holds_numbers(table, 1), holds_numbers(table, 2)};
    if (numbers[2] && (numbers[1] || !numbers[0])) {
      columns[ROLE_WEIGHT] = 2;
      return SPATE_OK;
    }
    if (numbers[0] && numbers[1] != numbers[2])
      relation = numbers[1] ? 2 : 1;
    else
      TRY(find_relation(table, &relation));
  }
  columns[ROLE_KIND] = relation;
  columns[ROLE_TARGET] = 3 - relation;
  if (relation == 1)
    memcpy(layout->format, "triples", sizeof "triples");
  if (table->first.filled == 4 && holds_numbers(table, 3))
    columns[ROLE_WEIGHT] = 3;
  return SPATE_OK;
}

static spate_status take_headed_columns(const struct table *table, struct text_layout *layout) {
  const struct row *header = &table->header;
  uint32_t *columns = layout->columns;
  if (table->first.filled > header->count)
    return FAIL(SPATE_ERROR_INPUT,
                "%s, line %" PRIu64 ": the row has %" PRIu32 " fields and the header %" PRIu32
                "; choose by number, as in --columns 2,3",
                table->name, table->sample.lines[table->first_data], table->first.filled,
                header->count);
  uint32_t found[ROLE_COUNT];
  for (enum role role = ROLE_SOURCE; role <= ROLE_WEIGHT; role++)
    found[role] = column_by_heading(header, role);
  if (found[ROLE_SOURCE] == NO_COLUMN || found[ROLE_TARGET] == NO_COLUMN) {
    if (found[ROLE_KIND] == NO_COLUMN && header->filled <= 3 && header->fields[0].length > 0)
      return guess_columns(table, layout);
    /* The first two columns that have a heading and no other use. */
    uint32_t column = 0;
    for (enum role role = ROLE_SOURCE; role <= ROLE_TARGET; found[role++] = column++)
      while (column < header->filled &&
             (field_at(header, column).length == 0 || column == found[ROLE_KIND] ||
              column == found[ROLE_WEIGHT]))
        column++;
  }
  if (found[ROLE_WEIGHT] != NO_COLUMN && !holds_numbers(table, found[ROLE_WEIGHT]))
    found[ROLE_WEIGHT] = NO_COLUMN;
  memcpy(columns, found, (ROLE_WEIGHT + 1) * sizeof *found);
  return SPATE_OK;
}

spate_status choose_columns(const struct table *table, struct text_layout *layout) {
  if (table->options->columns)
    TRY(take_given_columns(table, layout->columns));
  else if (table->header.count > 0)
    TRY(take_headed_columns(table, layout));
  else
    TRY(guess_columns(table, layout));
  for (enum role role = ROLE_SOURCE; role <= ROLE_WEIGHT; role++) {
    if (!layout_has(layout, role))
      continue;
    struct text heading = field_at(&table->header, layout->columns[role]);
    text_append(layout->description, DESCRIPTION_BYTES, "%s%s %" PRIu32, role ? ", " : "",
                ROLE_NAMES[role], layout->columns[role] + 1);
    if (heading.length > 0)
      text_append(layout->description, DESCRIPTION_BYTES, " (%.*s)", QUOTED(heading));
  }
  text_append(layout->description, DESCRIPTION_BYTES, "; parted by %s",
              separator_name(layout->separator));
  return SPATE_OK;
}
