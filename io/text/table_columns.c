/* Which columns of an edge list are read: as the user says, or as the headings do. */
#include <inttypes.h>

#include "io/text/numbers.h"
#include "io/text/separator.h"
#include "io/text/table.h"

static const char *const ROLE_NAMES[] = {"source", "target", "kind", "weight"};

static const char KIND_HEADINGS[] = "kind|type|relation|relationship|rel|predicate|label|edgetype|"
                                    "edgekind|etype|relationtype|interaction";
static const char WEIGHT_HEADINGS[] =
    "weight|value|score|cost|distance|length|ani|similarity|edgeweight|combinedscore";

struct advice columns_flag(const uint32_t *columns, uint32_t source, uint32_t target,
                           uint32_t shift) {
  struct advice flag = {""};
  text_append(flag.text, sizeof flag.text, "--columns %" PRIu32 ",%" PRIu32, source + shift + 1,
              target + shift + 1);
  if (columns[ROLE_KIND] != NO_COLUMN)
    text_append(flag.text, sizeof flag.text, ",%" PRIu32, columns[ROLE_KIND] + shift + 1);
  if (columns[ROLE_WEIGHT] != NO_COLUMN)
    text_append(flag.text, sizeof flag.text, "%s,%" PRIu32,
                columns[ROLE_KIND] == NO_COLUMN ? "," : "", columns[ROLE_WEIGHT] + shift + 1);
  return flag;
}

uint64_t first_line(const struct table *table) {
  return table->sample.lines[min_u64(table->first_data, table->sample.rows.count - 1)];
}

uint32_t fields_read(const struct text_layout *layout) {
  uint32_t count = 0;
  for (enum role role = 0; role < ROLE_COUNT; role++)
    if (layout_has(layout, role))
      count = max_u32(count, layout->columns[role] + 1);
  return count;
}

uint32_t data_width(const struct table *table) {
  return row_fits(&table->first, table->survey.width) && table->first.filled <= MOST_FIELDS
             ? table->survey.width
             : table->first.filled;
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

/* Takes the first two columns that have a heading and no other use, and counts all such. */
static uint32_t take_free_columns(const struct row *header, uint32_t *columns) {
  uint32_t count = 0;
  for (uint32_t column = 0; column < header->filled; column++) {
    if (heading_is(field_at(header, column), "|unnamed0") || column == columns[ROLE_KIND] ||
        column == columns[ROLE_WEIGHT])
      continue;
    if (count < 2)
      columns[count] = column;
    count++;
  }
  for (uint32_t end = count; end < 2; end++)
    columns[end] = header->filled + end - count;
  return count;
}

/* Whether both pairs give one graph in the sample, as genes' numbers and their symbols do. */
static spate_status give_one_graph(const struct table *table, const struct heading_pair pairs[2],
                                   bool *same) {
  SCOPED_POOL(scratch);
  struct string_table ids[2] = {0};
  struct string_index indices[2] = {0};
  struct row row;
  *same = table->sample.rows.count > table->first_data + 1;
  for (uint64_t i = 2 * table->first_data; *same && i < 2 * table->sample.rows.count; i++) {
    uint32_t places[2];
    sample_row(&table->sample, i / 2, &row);
    for (int at = 0; at < 2; at++)
      TRY(string_index_intern(&indices[at], &ids[at], &scratch,
                              field_at(&row, i % 2 ? pairs[at].target : pairs[at].source),
                              &places[at]));
    *same = places[0] == places[1];
  }
  return SPATE_OK;
}

static spate_status refuse_doubtful_ends(const struct table *table, const uint32_t *columns,
                                         const struct heading_pair pairs[2]) {
  const struct row *header = &table->header;
  struct text source = field_at(header, pairs[0].source);
  struct text target = field_at(header, pairs[0].target);
  bool same = !pairs[1].match;
  if (!same && pairs[0].match == MATCH_TWINS)
    TRY(give_one_graph(table, pairs, &same));
  if (!same)
    return TABLE_FAIL(
        table, table->header_line,
        "the ends may be '%.*s' and '%.*s', or '%.*s' and '%.*s'; choose with %s or %s",
        QUOTED(source), QUOTED(target), QUOTED(field_at(header, pairs[1].source)),
        QUOTED(field_at(header, pairs[1].target)),
        columns_flag(columns, pairs[0].source, pairs[0].target, 0).text,
        columns_flag(columns, pairs[1].source, pairs[1].target, 0).text);
  const struct survey *survey = &table->survey;
  if (pairs[0].match && !text_equals(id_space_of(source), id_space_of(target)) &&
      (are_linked(survey, pairs[0].source, pairs[0].target) ||
       (holds_numbers(survey, pairs[0].source) && holds_numbers(survey, pairs[0].target))))
    return TABLE_FAIL(table, table->header_line,
                      "'%.*s' and '%.*s' number their vertices apart, so the network is bipartite; "
                      "put a letter before the ids of one column, or if equal ids do mean one "
                      "vertex, give %s",
                      QUOTED(source), QUOTED(target),
                      columns_flag(columns, pairs[0].source, pairs[0].target, 0).text);
  return SPATE_OK;
}

static spate_status take_headed_columns(const struct table *table, struct text_layout *layout) {
  const struct row *header = &table->header;
  uint32_t *columns = layout->columns;
  struct heading_pair pairs[2];
  struct heading_pair ends = pairs[0] = find_end_headings(header, &pairs[1]);
  bool has_row_names = table->first.filled > header->count;
  if (ends.match == MATCH_DEFAULTS && !has_row_names) {
    columns[ROLE_SOURCE] = ends.source;
    return take_unheaded_columns(table, layout);
  }
  columns[ROLE_KIND] = find_heading_among(header, KIND_HEADINGS);
  columns[ROLE_WEIGHT] = find_heading_among(header, WEIGHT_HEADINGS);
  uint32_t free_count = take_free_columns(header, columns);
  /* Named ends are in doubt as in user,item,valid_from,valid_to. */
  bool is_unsure = ends.match
                       ? ends.match != MATCH_WORDS && left_column(ends) > columns[ROLE_TARGET]
                       : free_count > 2 && strcmp(layout->format, "triples") != 0;
  if (ends.match) {
    columns[ROLE_SOURCE] = ends.source;
    columns[ROLE_TARGET] = ends.target;
  }
  if (has_row_names)
    return SPATE_OK;
  /* A comment does not cast doubt on the columns that would be read without it. */
  if (table->header_is_comment && ends.source == 0 && ends.target == 1)
    pairs[1].match = MATCH_NONE;
  if (!ends.match && is_unsure && columns[ROLE_TARGET] == 1 && may_start_with_label(table)) {
    pairs[0] = (struct heading_pair){MATCH_WEAK, 1, 2};
    pairs[1] = (struct heading_pair){MATCH_WEAK, 0, 1};
  }
  if (layout_has(layout, ROLE_WEIGHT) && !holds_numbers(&table->survey, columns[ROLE_WEIGHT])) {
    if (table->first.count > 0)
      table_warn(table, table->header_line, "'%.*s' holds no numbers, so no weights are read",
                 QUOTED(field_at(header, columns[ROLE_WEIGHT])));
    columns[ROLE_WEIGHT] = NO_COLUMN;
  }
  TRY(refuse_doubtful_ends(table, columns, pairs));
  uint32_t source = columns[ROLE_SOURCE];
  bool leaves_third = ends.match != MATCH_WORDS && ends.match != MATCH_WEAK &&
                      header->filled <= source + 3 && (source == 0 || free_count == 3);
  /* Nor does it hide a third column that would be read. */
  if (table->header_is_comment)
    leaves_third = source == 0 && header->filled <= 4;
  if (leaves_third && source <= 1 && columns[ROLE_TARGET] == source + 1 &&
      !layout_has(layout, ROLE_KIND) && !layout_has(layout, ROLE_WEIGHT))
    TRY(take_columns_by_content(table, ends.match > MATCH_TWINS, layout));
  if (is_unsure)
    table_warn(table, table->header_line,
               "the headings leave the ends in doubt, and edges are read from '%.*s' to '%.*s'; "
               "--columns chooses",
               QUOTED(field_at(header, columns[ROLE_SOURCE])),
               QUOTED(field_at(header, columns[ROLE_TARGET])));
  return SPATE_OK;
}

static void describe_columns(const struct table *table, bool has_row_names,
                             struct text_layout *layout) {
  for (enum role role = ROLE_SOURCE; role <= ROLE_WEIGHT; role++) {
    if (!layout_has(layout, role))
      continue;
    struct text heading = field_at(&table->header, layout->columns[role]);
    text_append(layout->description, DESCRIPTION_BYTES, "%s%s %" PRIu32, role ? ", " : "",
                ROLE_NAMES[role], layout->columns[role] + 1);
    text_append(layout->headings[role], KEPT_HEADING_BYTES, "%.*s", QUOTED(heading));
    if (heading.length > 0 && !has_row_names)
      text_append(layout->description, DESCRIPTION_BYTES, " (%.*s)", QUOTED(heading));
  }
  double value;
  char words[SEPARATOR_WORDS_BYTES];
  layout->has_header = *layout->headings[ROLE_SOURCE] && !table->header_is_comment &&
                       !parse_real(whole_text(layout->headings[ROLE_SOURCE]), &value);
  text_append(layout->description, DESCRIPTION_BYTES, "; parted by %s",
              separator_words(layout->separator, words));
}

spate_status choose_columns(const struct table *table, struct text_layout *layout) {
  const char *given = table->options->columns;
  const uint32_t *columns = layout->columns;
  uint32_t headings = table->header.count;
  if (given)
    TRY(take_given_columns(table, layout->columns));
  else
    TRY(headings > 0 ? take_headed_columns(table, layout) : take_unheaded_columns(table, layout));
  bool has_row_names = headings > 0 && table->first.filled > headings;
  if (has_row_names && (!given || columns_are_named(given)))
    return TABLE_FAIL(table, first_line(table),
                      "the row has %" PRIu32 " fields and the header %" PRIu32
                      "; give %s if the first holds R's row names, or %s if the last lacks its "
                      "heading",
                      table->first.filled, headings,
                      columns_flag(columns, columns[ROLE_SOURCE], columns[ROLE_TARGET], 1).text,
                      columns_flag(columns, columns[ROLE_SOURCE], columns[ROLE_TARGET], 0).text);
  describe_columns(table, has_row_names, layout);
  uint32_t needed = fields_read(layout);
  bool is_ragged = given || strcmp(layout->format, "konect") == 0;
  bool has_dictionary = is_dictionary(field_at(&table->first, 2));
  layout->least_fields =
      is_ragged || has_dictionary ? needed : max_u32(needed, table->first.filled);
  layout->most_fields =
      is_ragged ? UINT32_MAX : max_u32(needed, max_u32(data_width(table), headings));
  return SPATE_OK;
}
