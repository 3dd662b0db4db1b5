/* Which columns of an edge list are read: as the user says, or as the headings do, or else by what
 * they hold. */
#include <inttypes.h>

#include "io/table/numbers.h"
#include "io/table/separator.h"
#include "io/table/table.h"

static const char *const ROLE_NAMES[] = {"source", "target", "kind", "weight"};

static const char KIND_HEADINGS[] = "kind|type|relation|relationship|rel|predicate|label|edgetype|"
                                    "edgekind|etype|relationtype|interaction";
static const char WEIGHT_HEADINGS[] =
    "weight|value|score|cost|distance|length|ani|similarity|edgeweight|combinedscore";

/* As many as a graph can have, and how many times rarer than targets they are beyond doubt. */
enum { USUAL_KINDS = 32, TARGETS_PER_KIND = 8 };

struct advice {
  char text[64];
};

/* The flag that reads these columns, if all stand `shift` further on. */
static struct advice columns_flag(const uint32_t *columns, uint32_t shift) {
  struct advice flag = {"--columns "};
  enum role last = columns[ROLE_WEIGHT] != NO_COLUMN ? ROLE_WEIGHT
                   : columns[ROLE_KIND] != NO_COLUMN ? ROLE_KIND
                                                     : ROLE_TARGET;
  for (enum role role = ROLE_SOURCE; role <= last; role++)
    text_append(flag.text, sizeof flag.text, "%s%.0" PRIu32, role ? "," : "",
                columns[role] == NO_COLUMN ? 0 : columns[role] + shift + 1);
  return flag;
}

#define FLAG_FOR(source, target, kind, weight)                                                     \
  columns_flag((const uint32_t[]){source, target, kind, weight}, 0)

static uint64_t first_line(const struct text_table *table) {
  return table->sample.lines[min_u64(table->first_data, table->sample.rows.count - 1)];
}

/* Up to the last column that has a role. */
static uint32_t fields_read(const struct text_layout *layout) {
  uint32_t count = 0;
  for (enum role role = 0; role < ROLE_COUNT; role++)
    if (layout_has(layout, role))
      count = max_u32(count, layout->columns[role] + 1);
  return count;
}

/* The first row's, unless that ends in empty fields that others fill. */
static uint32_t data_width(const struct text_table *table) {
  return row_fits(&table->first, table->profile.width) && table->first.filled <= MOST_FIELDS
             ? table->profile.width
             : table->first.filled;
}

/* The rest of the line after the ends is NetworkX's dictionary, or a comment. */
static bool ends_in_remark(const struct text_table *table) {
  return starts_with_mark(field_at(&table->first, 2), "{ #");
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

static bool have_evidence(const struct row_profile *profile, uint32_t one, uint32_t other) {
  return are_linked(profile, one, other) ||
         (holds_numbers(profile, one) && holds_numbers(profile, other));
}

/* As genes' numbers and their symbols do: both pairs have as many ids, and share them alike. */
static bool give_one_graph(const struct row_profile *profile, struct heading_pair one,
                           struct heading_pair two) {
  const struct column_profile *columns = profile->columns;
  return profile->rows > 1 && columns[one.source].distinct > 0 &&
         columns[one.source].distinct == columns[two.source].distinct &&
         columns[one.target].distinct == columns[two.target].distinct &&
         are_linked(profile, one.source, one.target) == are_linked(profile, two.source, two.target);
}

static spate_status refuse_rival_headings(const struct text_table *table, const uint32_t *columns,
                                          struct heading_pair ends, struct heading_pair rival) {
  const struct row *header = &table->header;
  const struct row_profile *profile = &table->profile;
  struct text source = field_at(header, ends.source);
  struct text target = field_at(header, ends.target);
  /* A comment does not cast doubt on the columns that would be read without it. */
  if (rival.match && !(table->header_is_comment && ends.source == 0 && ends.target == 1) &&
      !(ends.match == MATCH_TWINS && give_one_graph(profile, ends, rival)))
    return TABLE_FAIL(
        table, table->header_line,
        "the ends may be '%.*s' and '%.*s', or '%.*s' and '%.*s'; choose with %s or %s",
        QUOTED(source), QUOTED(target), QUOTED(field_at(header, rival.source)),
        QUOTED(field_at(header, rival.target)), columns_flag(columns, 0).text,
        FLAG_FOR(rival.source, rival.target, columns[ROLE_KIND], columns[ROLE_WEIGHT]).text);
  if (!text_equals(id_space_of(source), id_space_of(target)) &&
      have_evidence(profile, ends.source, ends.target))
    return TABLE_FAIL(table, table->header_line,
                      "'%.*s' and '%.*s' number their vertices apart, so the network is bipartite; "
                      "put a letter before the ids of one column, or if equal ids do mean one "
                      "vertex, give %s",
                      QUOTED(source), QUOTED(target), columns_flag(columns, 0).text);
  return SPATE_OK;
}

static spate_status refuse_unexplained(const struct text_table *table) {
  return TABLE_FAIL(table, first_line(table),
                    "it is not clear which fields are the ends; put names that hold blanks in "
                    "quotes, give --format sif if a relation has any number of targets, --format "
                    "adjacency if the lines list neighbours, or else --columns SRC,DST, by number "
                    "or heading");
}

static void warn_of_choice(const struct text_table *table, const struct text_layout *layout,
                           const char *other) {
  const struct row *shown = table->header.count ? &table->header : &table->first;
  uint32_t unread = data_width(table);
  for (enum role role = ROLE_SOURCE; role <= ROLE_WEIGHT; role++)
    unread -= layout->columns[role] < data_width(table);
  TABLE_WARN(table, first_line(table),
             "edges are read from '%.*s' to '%.*s', with %" PRIu32
             " column%s unread, but that is not certain; give %s if it is meant, or %s",
             QUOTED(field_at(shown, layout->columns[ROLE_SOURCE])),
             QUOTED(field_at(shown, layout->columns[ROLE_TARGET])), unread, unread == 1 ? "" : "s",
             columns_flag(layout->columns, 0).text, other);
}

/* Which of the two columns after the source holds the targets, or NO_COLUMN if nothing tells. */
static uint32_t find_target(const struct row_profile *profile, uint32_t source) {
  uint32_t one = source + 1;
  uint32_t two = source + 2;
  uint32_t ones = profile->columns[one].distinct;
  uint32_t twos = profile->columns[two].distinct;
  /* Numbers meet by chance. A user's number, a film's title and a rating are no triple. */
  if (holds_numbers(profile, source) && holds_numbers(profile, two) && !holds_numbers(profile, one))
    return ones <= max_u32(twos, USUAL_KINDS) ? two : NO_COLUMN;
  if (holds_numbers(profile, two) ||
      (holds_numbers(profile, source) && holds_numbers(profile, one)))
    return one;
  if (are_linked(profile, source, one) != are_linked(profile, source, two))
    return are_linked(profile, source, one) ? one : two;
  return TARGETS_PER_KIND * ones <= twos ? two : TARGETS_PER_KIND * twos <= ones ? one : NO_COLUMN;
}

/* Of the columns after the source, one is the target, numbers are the weight and words the kind. */
static spate_status take_columns_by_content(const struct text_table *table, bool target_is_next,
                                            struct text_layout *layout) {
  const struct row_profile *profile = &table->profile;
  uint32_t *columns = layout->columns;
  uint32_t source = columns[ROLE_SOURCE];
  uint32_t one = source + 1;
  uint32_t two = source + 2;
  uint32_t width = data_width(table);
  bool is_triples = strcmp(layout->format, "triples") == 0;
  if (source >= MOST_FIELDS - 3)
    return SPATE_OK;
  if (!is_triples && (width <= two || ends_in_remark(table))) {
    bool has_dictionary = is_dictionary(field_at(&table->first, two));
    if (has_dictionary && profile->columns[two].numbers == profile->rows)
      columns[ROLE_WEIGHT] = two;
    else if (has_dictionary && profile->columns[two].numbers > 0)
      TABLE_WARN(table, first_line(table),
                 "only some edges have a 'weight', so none is read; --columns 1,2,,3 reads them");
    return SPATE_OK;
  }
  uint32_t target = is_triples ? two : target_is_next ? one : find_target(profile, source);
  bool is_weight = target != two && holds_numbers(profile, two);
  uint32_t fourth = width == two + 2 && holds_numbers(profile, two + 1) ? two + 1 : NO_COLUMN;
  columns[ROLE_TARGET] = target == two ? two : one;
  columns[ROLE_KIND] = target == two ? one : is_weight ? NO_COLUMN : two;
  columns[ROLE_WEIGHT] = is_weight ? two : fourth;
  if (target == two)
    name_format(layout, "triples");
  if (target != NO_COLUMN)
    return SPATE_OK;
  if (profile->titles + profile->misfits > 0 || width > fields_read(layout))
    return refuse_unexplained(table);
  return TABLE_FAIL(table, first_line(table),
                    "it is not clear which column is the target; give %s for head, relation, "
                    "tail, or %s for source, target, %s",
                    FLAG_FOR(source, two, one, fourth).text, columns_flag(columns, 0).text,
                    is_weight ? "weight" : "kind");
}

/* A column that only numbers or tags the rows holds no targets, and each id has one second field.
 */
static bool may_label_rows(const struct row_profile *profile, bool is_wide) {
  const struct column_profile *found = profile->columns;
  if (profile->rows < 2 || are_linked(profile, 0, 1))
    return false;
  if (are_linked(profile, 1, 2) && !are_linked(profile, 0, 2))
    return found[0].distinct == profile->rows || found[0].distinct == 1;
  return is_wide && holds_numbers(profile, 0) && !profile->branches &&
         found[1].distinct < found[0].distinct;
}

/* The fourth column may hold more targets, with padding, or the rest of a name with blanks. */
static bool has_unread_ids(const struct text_table *table, const struct text_layout *layout) {
  const struct row_profile *profile = &table->profile;
  if (profile->columns[3].numbers + profile->columns[3].words < profile->rows &&
      are_linked(profile, 0, 3))
    return true;
  return layout->separator == BLANKS && layout_has(layout, ROLE_KIND) &&
         (are_linked(profile, layout->columns[ROLE_KIND], 3) ||
          is_dictionary(field_at(&table->first, table->first.filled - 1)));
}

/* Ends that no heading names are certain only if no other column could be one. Where the evidence
 * is against them the file is refused, and otherwise the user hears of the choice. */
static spate_status weigh_unnamed_ends(const struct text_table *table, uint32_t free_headings,
                                       const struct text_layout *layout) {
  const struct row_profile *profile = &table->profile;
  uint32_t width = data_width(table);
  bool may_label = layout->columns[ROLE_SOURCE] == 0 && !layout->declares_entries &&
                   may_label_rows(profile, width > ROLE_WEIGHT + 1);
  if (may_label && free_headings > 2)
    return TABLE_FAIL(table, first_line(table),
                      "no headings name the ends, and the first column may only label the rows; "
                      "give --columns SRC,DST, by number or heading");
  if (free_headings > 2)
    warn_of_choice(table, layout, "other columns");
  if (free_headings || ends_in_remark(table))
    return SPATE_OK;
  bool leaves_columns = width > fields_read(layout);
  if (leaves_columns && has_unread_ids(table, layout))
    return refuse_unexplained(table);
  if (may_label)
    warn_of_choice(table, layout, "--columns 2,3 if the first only labels the rows");
  else if (layout->columns[ROLE_WEIGHT] == 2 && profile->columns[1].distinct < profile->rows &&
           !have_evidence(profile, 0, 1))
    warn_of_choice(table, layout, "--columns 1,3,2 for head, relation, tail");
  else if (leaves_columns)
    warn_of_choice(table, layout,
                   layout->columns[ROLE_KIND] == 1
                       ? "--format sif if a relation has any number of targets"
                       : "--format adjacency if the lines list neighbours");
  return SPATE_OK;
}

static spate_status find_columns(const struct text_table *table, struct text_layout *layout) {
  const struct row *header = &table->header;
  uint32_t *columns = layout->columns;
  struct heading_pair rival;
  struct heading_pair ends = find_end_headings(header, &rival);
  columns[ROLE_KIND] = find_heading_among(header, KIND_HEADINGS);
  columns[ROLE_WEIGHT] = find_heading_among(header, WEIGHT_HEADINGS);
  uint32_t free_headings = take_free_columns(header, columns);
  /* As in user,item,valid_from,valid_to. */
  bool is_late = ends.match != MATCH_WORDS && left_column(ends) > columns[ROLE_TARGET];
  if (ends.match) {
    columns[ROLE_SOURCE] = ends.source;
    columns[ROLE_TARGET] = ends.target;
  }
  if (header->count > 0 && table->first.filled > header->count)
    return SPATE_OK;
  if (layout_has(layout, ROLE_WEIGHT) && !holds_numbers(&table->profile, columns[ROLE_WEIGHT])) {
    if (table->first.count > 0)
      TABLE_WARN(table, table->header_line, "'%.*s' holds no numbers, so no weights are read",
                 QUOTED(field_at(header, columns[ROLE_WEIGHT])));
    columns[ROLE_WEIGHT] = NO_COLUMN;
  }
  TRY(refuse_rival_headings(table, columns, ends, rival));
  /* A full header says which columns to ignore; one that is left alone beside doubtful ends is
   * read. */
  uint32_t source = columns[ROLE_SOURCE];
  bool is_silent = header->count == 0 || ends.match == MATCH_DEFAULTS ||
                   (table->header_is_comment && source == 0 && header->filled <= ROLE_WEIGHT + 1);
  bool is_told = text_is_any(whole_text(layout->format), "triples|konect");
  if ((is_silent ||
       (free_headings == 3 && ends.match != MATCH_WORDS && ends.match != MATCH_WEAK)) &&
      columns[ROLE_TARGET] == source + 1 && !layout_has(layout, ROLE_KIND) &&
      !layout_has(layout, ROLE_WEIGHT))
    TRY(take_columns_by_content(table, ends.match > MATCH_TWINS, layout));
  if (!is_told && (!ends.match || ends.match == MATCH_DEFAULTS))
    return weigh_unnamed_ends(table, ends.match ? 0 : free_headings, layout);
  if (ends.match && is_late)
    warn_of_choice(table, layout, "other columns");
  return SPATE_OK;
}

static void describe_columns(const struct text_table *table, bool has_row_names,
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

spate_status choose_columns(const struct text_table *table, struct text_layout *layout) {
  const char *given = table->options->columns;
  const uint32_t *columns = layout->columns;
  uint32_t headings = table->header.count;
  TRY(given ? take_given_columns(table, layout->columns) : find_columns(table, layout));
  bool has_row_names = headings > 0 && table->first.filled > headings;
  if (has_row_names && (!given || columns_are_named(given)))
    return TABLE_FAIL(table, first_line(table),
                      "the row has %" PRIu32 " fields and the header %" PRIu32
                      "; give %s if the first holds R's row names, or %s if the last lacks its "
                      "heading",
                      table->first.filled, headings, columns_flag(columns, 1).text,
                      columns_flag(columns, 0).text);
  describe_columns(table, has_row_names, layout);
  uint32_t needed = fields_read(layout);
  bool is_ragged = given || strcmp(layout->format, "konect") == 0 || ends_in_remark(table);
  layout->least_fields = is_ragged ? needed : max_u32(needed, table->first.filled);
  layout->most_fields =
      is_ragged ? UINT32_MAX : max_u32(needed, max_u32(data_width(table), headings));
  return SPATE_OK;
}
