/* Which columns of an edge list are read where no heading says so: by what they hold. */
#include <inttypes.h>

#include "io/text/table.h"

enum { USUAL_KINDS = 32 };

/* Of the two columns after the source, the one of kinds: the target is of the source's sort and
 * shares its ids, and failing that, kinds are far fewer. NO_COLUMN if nothing tells. */
static uint32_t find_kind_column(const struct survey *survey, uint32_t source) {
  if (source >= MOST_FIELDS - 2)
    return NO_COLUMN;
  uint32_t one = source + 1;
  uint32_t two = source + 2;
  if (source >= MOST_FIELDS - 2)
    return NO_COLUMN;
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

spate_status take_columns_by_content(const struct table *table, bool target_is_next,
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
  /* --columns would lose fields here, so it is not the first advice. */
  bool has_more =
      survey->titles + survey->misfits > 0 || (width > 3 && !layout_has(layout, ROLE_WEIGHT));
  bool has_long_names = layout->separator == BLANKS && !is_triples && !target_is_next && has_more &&
                        ((kind == 1 && are_linked(survey, 1, 3)) ||
                         is_dictionary(field_at(&table->first, table->first.filled - 1)));
  if (has_long_names || (has_more && kind == NO_COLUMN))
    return TABLE_FAIL(
        table, first_line(table),
        "it is not clear which fields are the ends; put names that hold blanks in "
        "quotes, give --format sif if a relation has any number of targets, --format "
        "adjacency if the lines list neighbours, or --columns if fields may be ignored");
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

bool may_start_with_label(const struct table *table) {
  const struct survey *survey = &table->survey;
  uint64_t rows = table->sample.rows.count - table->first_data;
  return are_linked(survey, 1, 2) && !are_linked(survey, 0, 1) && !are_linked(survey, 0, 2) &&
         rows > 1 && (survey->columns[0].distinct == rows || survey->columns[0].distinct == 1);
}

/* No heading says what the other columns are, so the user hears of them. Where they hold ids and
 * padding, they are too likely more targets. */
spate_status take_unheaded_columns(const struct table *table, struct text_layout *layout) {
  const uint32_t *columns = layout->columns;
  TRY(take_columns_by_content(table, false, layout));
  if (columns[ROLE_SOURCE] == 0 && !layout->declares_entries && may_start_with_label(table))
    table_warn(
        table, first_line(table),
        "the first column is read as the source; if it only labels the rows, give --columns 2,3");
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
