/* Which columns of an edge list are read: as the user says, by heading, or by what they hold. */
#include <inttypes.h>

#include "io/text/numbers.h"
#include "io/text/separator.h"
#include "io/text/table.h"

static const char *const ROLE_NAMES[] = {"source", "target", "kind", "weight"};

static const char KIND_HEADINGS[] = "kind|type|relation|relationship|rel|predicate|label|edgetype|"
                                    "edgekind|etype|relationtype|interaction";
static const char WEIGHT_HEADINGS[] =
    "weight|value|score|cost|distance|length|ani|similarity|edgeweight|combinedscore";

enum { USUAL_KINDS = 32 };

struct advice {
  char text[64];
};

/* The flag that reads these ends, and the kind and weight of `columns`, all `shift` further on. */
static struct advice columns_flag(const uint32_t *columns, uint32_t source, uint32_t target,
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

static uint64_t first_line(const struct table *table) {
  return table->sample.lines[min_u64(table->first_data, table->sample.rows.count - 1)];
}

/* The first row's, unless it ends in empty fields that others fill. */
static uint32_t data_width(const struct table *table) {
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

/* Of the two columns after the source, the one of kinds: the target is of the source's sort and
 * shares its ids, and failing that, kinds are far fewer. NO_COLUMN if nothing tells. */
static uint32_t find_kind_column(const struct survey *survey, uint32_t source) {
  uint32_t one = source + 1;
  uint32_t two = source + 2;
  uint32_t ones = survey->columns[one].distinct;
  uint32_t twos = survey->columns[two].distinct;
  /* As a user's number, a film's title and a rating. */
  if (holds_numbers(survey, two) && ones > max_u32(twos, USUAL_KINDS))
    return NO_COLUMN;
  if (holds_numbers(survey, source) && holds_numbers(survey, one) != holds_numbers(survey, two))
    return holds_numbers(survey, one) ? two : one;
  if (are_linked(survey, source, one) != are_linked(survey, source, two))
    return are_linked(survey, source, one) ? two : one;
  return 8 * ones <= twos ? one : 8 * twos <= ones ? two : NO_COLUMN;
}

/* NetworkX ends each line in a dictionary. Its weights count if every edge has one. */
static void take_dictionary(const struct table *table, struct text_layout *layout) {
  uint64_t weighted = 0;
  struct row row;
  for (uint64_t i = table->first_data; i < table->sample.rows.count; i++) {
    sample_row(&table->sample, i, &row);
    weighted += dictionary_weight(field_at(&row, 2)).length > 0;
  }
  if (weighted == table->sample.rows.count - table->first_data)
    layout->columns[ROLE_WEIGHT] = 2;
  else if (weighted > 0)
    table_warn(table, first_line(table),
               "only some edges have a 'weight', so none is read; --columns 1,2,,3 reads them");
}

/* Sets all but the source's column by what those after it hold. */
static spate_status take_columns_by_content(const struct table *table, bool target_is_next,
                                            struct text_layout *layout) {
  const struct survey *survey = &table->survey;
  uint32_t *columns = layout->columns;
  uint32_t source = columns[ROLE_SOURCE];
  uint32_t width = data_width(table) - min_u32(source, data_width(table));
  bool is_triples = strcmp(layout->format, "triples") == 0;
  columns[ROLE_TARGET] = source + 1;
  if (!is_triples && width < 3)
    return SPATE_OK;
  if (!is_triples && is_dictionary(field_at(&table->first, 2))) {
    take_dictionary(table, layout);
    return SPATE_OK;
  }
  if (!is_triples && holds_numbers(survey, source + 2) &&
      (target_is_next || holds_numbers(survey, source + 1) || !holds_numbers(survey, source))) {
    columns[ROLE_WEIGHT] = source + 2;
    return SPATE_OK;
  }
  if (width == 4 && holds_numbers(survey, source + 3))
    columns[ROLE_WEIGHT] = source + 3;
  uint32_t kind = target_is_next ? source + 2 : find_kind_column(survey, source);
  kind = is_triples ? source + 1 : kind;
  bool has_long_names = layout->separator == BLANKS && width > 3 && !holds_numbers(survey, 3) &&
                        !is_triples && !target_is_next;
  if (has_long_names && (kind == NO_COLUMN || (kind == 1 && are_linked(survey, 1, 3))))
    return TABLE_FAIL(table, first_line(table),
                      "the row has %" PRIu32 " words, and it is not clear which are the ends; if "
                      "names hold blanks, put them in quotes or part them by tabs, and if not, "
                      "give --columns",
                      width);
  if (kind == NO_COLUMN) {
    columns[ROLE_KIND] = source + 1;
    struct advice triples = columns_flag(columns, source, source + 2, 0);
    bool is_weight = holds_numbers(survey, source + 2);
    columns[ROLE_KIND] = NO_COLUMN;
    columns[is_weight ? ROLE_WEIGHT : ROLE_KIND] = source + 2;
    return TABLE_FAIL(table, first_line(table),
                      "it is not clear which column is the target; give %s for head, relation, "
                      "tail, or %s for source, target, %s",
                      triples.text, columns_flag(columns, source, source + 1, 0).text,
                      is_weight ? "weight" : "kind");
  }
  columns[ROLE_KIND] = kind;
  if (kind == source + 1) {
    columns[ROLE_TARGET] = source + 2;
    name_format(layout, "triples");
  }
  return SPATE_OK;
}

static uint32_t fields_read(const struct text_layout *layout) {
  uint32_t count = 0;
  for (enum role role = 0; role < ROLE_COUNT; role++)
    if (layout_has(layout, role))
      count = max_u32(count, layout->columns[role] + 1);
  return count;
}

/* No heading says what the other columns are, so the user hears of them. Where they hold ids and
 * padding, they are too likely more targets. */
static spate_status take_unheaded_columns(const struct table *table, struct text_layout *layout) {
  const uint32_t *columns = layout->columns;
  TRY(take_columns_by_content(table, false, layout));
  uint32_t width = data_width(table);
  if (width <= fields_read(layout) || is_dictionary(field_at(&table->first, 2)) ||
      strcmp(layout->format, "konect") == 0)
    return SPATE_OK;
  uint32_t unread = width - fields_read(layout);
  const struct column_survey *last = &table->survey.columns[min_u32(width, MOST_FIELDS) - 1];
  bool is_padded = last->numbers + last->words < table->sample.rows.count - table->first_data;
  table_blame(table, first_line(table),
              "%" PRIu32 " of the %" PRIu32 " columns %s not read; give %s if that is meant, or "
              "--format %s if a row has any number of targets%s",
              unread, width, unread == 1 ? "is" : "are",
              columns_flag(columns, columns[ROLE_SOURCE], columns[ROLE_TARGET], 0).text,
              columns[ROLE_KIND] == 1 ? "sif" : "adjacency",
              width % 2 || table->sample.rows.count > 1
                  ? ""
                  : "; `xargs -n 2` puts pairs of ends on lines of their own");
  if (is_padded && are_linked(&table->survey, 0, 3))
    return SPATE_ERROR_INPUT;
  team_warn(table->team, "%s", spate_error_message());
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
  /* A comment may be older than the columns, so a third that it leaves unexplained is read. */
  if (table->header_is_comment)
    leaves_third = source == 0;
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
