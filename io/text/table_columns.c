/* Which columns of an edge list are read: as the user says, by heading, or by what they hold. */
#include <inttypes.h>

#include "io/text/numbers.h"
#include "io/text/table.h"

static const char *const ROLE_NAMES[] = {"source", "target", "kind", "weight"};

static const char KIND_HEADINGS[] = "kind|type|relation|relationship|rel|predicate|label|edgetype|"
                                    "edgekind|etype|relationtype|interaction";
static const char WEIGHT_HEADINGS[] =
    "weight|value|score|cost|distance|length|ani|similarity|edgeweight|combinedscore";

static uint32_t column_by_heading(const struct row *header, const char *words) {
  for (uint32_t column = 0; column < min_u32(header->filled, MOST_FIELDS); column++)
    if (heading_is(header->fields[column], words))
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

static spate_status guess_columns(const struct table *table, bool ends_are_first,
                                  struct text_layout *layout) {
  uint32_t *columns = layout->columns;
  uint32_t relation = 1;
  if (strcmp(layout->format, "triples") != 0) {
    if (table->first.filled < 3 || starts_with_mark(field_at(&table->first, 2), "{#"))
      return SPATE_OK;
    bool numbers[] = {holds_numbers(table, 0), holds_numbers(table, 1), holds_numbers(table, 2)};
    if (numbers[2] && (ends_are_first || numbers[1] || !numbers[0])) {
      columns[ROLE_WEIGHT] = 2;
      return SPATE_OK;
    }
    if (ends_are_first)
      relation = 2;
    else if (numbers[0] && numbers[1] != numbers[2])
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

/* Takes the first two columns that have a heading and no other use, and counts all such. */
static uint32_t take_free_columns(const struct row *header, uint32_t *columns) {
  uint32_t count = 0;
  for (uint32_t column = 0; column < header->filled; column++) {
    if (field_at(header, column).length == 0 || heading_is(field_at(header, column), "unnamed0") ||
        column == columns[ROLE_KIND] || column == columns[ROLE_WEIGHT])
      continue;
    if (count < 2)
      columns[count] = column;
    count++;
  }
  for (uint32_t end = count; end < 2; end++)
    columns[end] = header->filled + end - count;
  return count;
}

static spate_status fail_as_two_pairs(const struct table *table, struct heading_pair one,
                                      struct heading_pair two) {
  const struct row *header = &table->header;
  return FAIL(SPATE_ERROR_INPUT,
              "%s, line %" PRIu64 ": the ends may be '%.*s' and '%.*s', or '%.*s' and '%.*s'; "
              "choose with --columns %" PRIu32 ",%" PRIu32 " or --columns %" PRIu32 ",%" PRIu32,
              table->name, table->sample.lines[table->first_data - 1],
              QUOTED(field_at(header, one.source)), QUOTED(field_at(header, one.target)),
              QUOTED(field_at(header, two.source)), QUOTED(field_at(header, two.target)),
              one.source + 1, one.target + 1, two.source + 1, two.target + 1);
}

static spate_status take_headed_columns(const struct table *table, struct text_layout *layout) {
  const struct row *header = &table->header;
  uint32_t *columns = layout->columns;
  struct heading_pair rival;
  struct heading_pair ends = find_end_headings(header, &rival);
  if (rival.match)
    return fail_as_two_pairs(table, ends, rival);
  columns[ROLE_KIND] = column_by_heading(header, KIND_HEADINGS);
  columns[ROLE_WEIGHT] = column_by_heading(header, WEIGHT_HEADINGS);
  bool has_choice = take_free_columns(header, columns) > 2;
  bool is_unsure = has_choice && strcmp(layout->format, "triples") != 0;
  if (ends.match) {
    /* As in user,item,valid_from,valid_to. */
    is_unsure = ends.match != MATCH_WORDS && left_column(ends) > columns[ROLE_TARGET];
    columns[ROLE_SOURCE] = ends.source;
    columns[ROLE_TARGET] = ends.target;
  }
  if (columns[ROLE_WEIGHT] != NO_COLUMN && !holds_numbers(table, columns[ROLE_WEIGHT]))
    columns[ROLE_WEIGHT] = NO_COLUMN;
  if (ends.match != MATCH_WORDS && ends.match != MATCH_WEAK && header->filled <= 3 &&
      columns[ROLE_SOURCE] == 0 && columns[ROLE_TARGET] == 1 && columns[ROLE_KIND] == NO_COLUMN)
    TRY(guess_columns(table, ends.match > MATCH_TWINS, layout));
  if (is_unsure)
    team_warn(table->team,
              "%s, line %" PRIu64 ": the headings leave the ends in doubt, and edges are read from "
              "'%.*s' to '%.*s'; --columns chooses",
              table->name, table->sample.lines[table->first_data - 1],
              QUOTED(field_at(header, columns[ROLE_SOURCE])),
              QUOTED(field_at(header, columns[ROLE_TARGET])));
  return SPATE_OK;
}

spate_status choose_columns(const struct table *table, struct text_layout *layout) {
  const char *given = table->options->columns;
  uint32_t headings = table->header.count;
  bool lacks_headings = headings > 0 && table->first.filled > headings;
  if (lacks_headings && (!given || columns_are_named(given)))
    return FAIL(SPATE_ERROR_INPUT,
                "%s, line %" PRIu64 ": the row has %" PRIu32 " fields and the header %" PRIu32
                "; choose by number, as in --columns 2,3 if the first holds R's row names",
                table->name, table->sample.lines[table->first_data], table->first.filled, headings);
  if (given)
    TRY(take_given_columns(table, layout->columns));
  else if (headings > 0)
    TRY(take_headed_columns(table, layout));
  else
    TRY(guess_columns(table, false, layout));
  for (enum role role = ROLE_SOURCE; role <= ROLE_WEIGHT; role++) {
    if (!layout_has(layout, role))
      continue;
    struct text heading = field_at(&table->header, layout->columns[role]);
    text_append(layout->description, DESCRIPTION_BYTES, "%s%s %" PRIu32, role ? ", " : "",
                ROLE_NAMES[role], layout->columns[role] + 1);
    text_append(layout->headings[role], KEPT_HEADING_BYTES, "%.*s", QUOTED(heading));
    if (heading.length > 0 && !lacks_headings)
      text_append(layout->description, DESCRIPTION_BYTES, " (%.*s)", QUOTED(heading));
  }
  double value;
  layout->has_header = *layout->headings[ROLE_SOURCE] &&
                       !parse_real(whole_text(layout->headings[ROLE_SOURCE]), &value);
  text_append(layout->description, DESCRIPTION_BYTES, "; parted by %s",
              separator_name(layout->separator));
  return SPATE_OK;
}
