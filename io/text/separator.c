/* Each separator that cuts most rows gives a reading. The one with the best evidence of being an
 * edge list wins, then the one that leaves fewer rows unexplained, then the earlier. */
#include "io/text/separator.h"

#include "io/text/numbers.h"

/* The rarer a character is within ids, the earlier it stands. */
static const struct {
  char separator;
  const char *name;
} SEPARATORS[] = {
    {'\t', "tab"}, {';', "semicolon"}, {',', "comma"}, {BLANKS, "blank"}, {'|', "bar"}};

enum evidence { UNFIT, NO_EVIDENCE, NUMBERS, LINKED_ENDS, NAMED_ENDS };

struct reading {
  char separator;
  enum evidence evidence;
  uint32_t width;
  uint64_t titles;
  uint64_t misfits;
  bool explains_tabs; /* as in "1 2<tab>0.5" and "a,<tab>b" */
  bool is_rare_in_names;
};

/* Whether the separator stands before this in the last row. */
static bool precedes(const struct sample *sample, char next) {
  struct text last =
      sample->rows.count ? string_table_get(&sample->rows, sample->rows.count - 1) : whole_text("");
  return memmem(last.start, last.length, (char[]){sample->separator, next}, 2) != NULL;
}

/* As in "a, b" and "a | b". */
static bool blanks_are_padding(const struct sample *sample) {
  uint64_t padded = 0;
  struct row row;
  for (uint64_t i = 0; i < sample->rows.count; i++) {
    sample_row(sample, i, &row);
    bool is_padded = false;
    for (uint32_t column = 0; column < 2 && column + 1 < row.count; column++) {
      struct text field = row.fields[column];
      is_padded |= field.length > 0 && strchr(",;|", field.start[field.length - 1]);
    }
    padded += is_padded;
  }
  return 2 * padded > sample->rows.count;
}

static bool has_telling_header(const struct sample *sample, uint32_t width, const char *columns) {
  struct row row;
  for (uint64_t i = 0; i + 1 < min_u64(sample->rows.count, MOST_HEAD_ROWS); i++) {
    sample_row(sample, i, &row);
    if (row_fits(&row, width) &&
        (find_end_headings(&row, NULL).match == MATCH_WORDS || has_named_columns(&row, columns)))
      return true;
  }
  return false;
}

/* Cut at its commas, "1,1 2,1" would pass for a head, a relation and a tail. */
static bool has_linked_triples(const struct sample *sample, const struct survey *survey) {
  struct row last;
  sample_row(sample, sample->rows.count - 1, &last);
  struct text relation = field_at(&last, 1);
  for (size_t i = 0; i < COUNT_OF(SEPARATORS); i++)
    if (memchr(relation.start, SEPARATORS[i].separator, relation.length))
      return false;
  return survey->width == 3 && are_linked(survey, 0, 2);
}

static spate_status weigh(const struct sample *sample, const char *columns,
                          struct reading *reading) {
  struct survey survey;
  char separator = sample->separator;
  TRY(sample_survey(sample, 0, &survey));
  bool has_numeric_ends = holds_numbers(&survey, 0) && holds_numbers(&survey, 1);
  bool ends_in_number = holds_numbers(&survey, survey.width - 1);
  *reading = (struct reading){
      separator,      UNFIT,
      survey.width,   survey.titles,
      survey.misfits, separator == BLANKS ? has_numeric_ends : precedes(sample, '\t')};
  if (survey.cut == 0 || (separator == BLANKS && blanks_are_padding(sample)))
    return SPATE_OK;
  if (survey.cut + survey.titles >= sample->rows.count && survey.cut > 1 &&
      has_telling_header(sample, survey.width, columns))
    reading->evidence = NAMED_ENDS;
  else if (2 * survey.cut < sample->rows.count)
    reading->evidence = UNFIT;
  else if (are_linked(&survey, 0, 1) || has_linked_triples(sample, &survey))
    reading->evidence = LINKED_ENDS;
  /* An address may start with two numbers, and semicolons go with decimal commas. */
  else if ((has_numeric_ends && (separator != BLANKS || ends_in_number)) ||
           (separator == ';' && (holds_numbers(&survey, 2) || holds_numbers(&survey, 3))))
    reading->evidence = NUMBERS;
  else
    reading->evidence = NO_EVIDENCE;
  /* Names often hold blanks, bars and ", ". */
  reading->is_rare_in_names = separator == ';' || (separator == ',' && !precedes(sample, ' '));
  return SPATE_OK;
}

static bool beats(const struct reading *later, const struct reading *best) {
  if (best->separator == '\t' && best->evidence != UNFIT && best->misfits == 0 &&
      (!later->explains_tabs || later->titles > best->titles))
    return false;
  return later->evidence != best->evidence ? later->evidence > best->evidence
                                           : later->misfits < best->misfits;
}

spate_status choose_separator(struct sample *sample, const char *columns,
                              struct rival_separator *rival) {
  struct reading readings[COUNT_OF(SEPARATORS)];
  struct reading best = {BLANKS, UNFIT};
  for (size_t i = 0; i < COUNT_OF(SEPARATORS); i++) {
    sample->separator = SEPARATORS[i].separator;
    TRY(weigh(sample, columns, &readings[i]));
    if (beats(&readings[i], &best))
      best = readings[i];
  }
  sample->separator = best.separator;
  *rival = (struct rival_separator){0};
  for (size_t i = 0; i < COUNT_OF(SEPARATORS) && !rival->fits_as_well; i++) {
    const struct reading *other = &readings[i];
    if (other->separator == best.separator || other->evidence < best.evidence ||
        other->misfits > best.misfits || other->titles > best.titles || other->evidence == UNFIT ||
        (best.separator == '\t' && other->evidence == best.evidence))
      continue;
    *rival = (struct rival_separator){
        other->separator,
        best.separator != '\t' && (other->is_rare_in_names || other->evidence > NO_EVIDENCE)};
  }
  return SPATE_OK;
}

/* The neighbours that have a line of their own, or are numbers on the line of a number. */
static spate_status count_likely_neighbours(const struct sample *sample, uint64_t *likely,
                                            bool *cuts) {
  SCOPED_POOL(scratch);
  struct string_table heads = {0};
  struct string_index index = {0};
  struct row row;
  uint32_t place;
  double value;
  for (uint64_t i = 0; i < sample->rows.count; i++) {
    sample_row(sample, i, &row);
    TRY(string_index_intern(&index, &heads, &scratch, without_colon(field_at(&row, 0)), &place));
  }
  for (uint64_t i = 0; i < sample->rows.count; i++) {
    sample_row(sample, i, &row);
    *cuts |= row.filled > 1;
    bool is_numeric = parse_real(without_colon(field_at(&row, 0)), &value);
    for (uint32_t column = 1; column < min_u32(row.filled, MOST_FIELDS); column++)
      *likely += string_index_find(&index, &heads, row.fields[column]) != NO_STRING ||
                 (is_numeric && parse_real(row.fields[column], &value));
  }
  return SPATE_OK;
}

spate_status choose_neighbour_separator(struct sample *sample) {
  char best = 0;
  uint64_t most = 0;
  for (size_t i = 0; i < COUNT_OF(SEPARATORS); i++) {
    uint64_t likely = 0;
    bool cuts = false;
    sample->separator = SEPARATORS[i].separator;
    TRY(count_likely_neighbours(sample, &likely, &cuts));
    if (cuts && (!best || likely > most) &&
        !(sample->separator == BLANKS && blanks_are_padding(sample))) {
      best = sample->separator;
      most = likely;
    }
  }
  sample->separator = (char)(best ? best : BLANKS);
  return SPATE_OK;
}

spate_status parse_separator(const char *given, char *separator) {
  struct text name = whole_text(given);
  *separator = (char)(name.length == 1 ? *given : 0);
  if (text_is_any(name, "\\t|space|spaces"))
    *separator = *given == '\\' ? '\t' : BLANKS;
  name.length -= name.length > 1 && given[name.length - 1] == 's';
  for (size_t i = 0; i < COUNT_OF(SEPARATORS); i++)
    if (text_is(name, SEPARATORS[i].name))
      *separator = SEPARATORS[i].separator;
  if (!*separator || is_digit(*separator) || strchr("\".\r\n", *separator))
    return FAIL(SPATE_ERROR_INPUT,
                "--separator is '%s'; give tab, comma, semicolon, bar, blank, or one character "
                "that is no digit, point or quote",
                given);
  return SPATE_OK;
}

const char *separator_name(char separator) {
  for (size_t i = 0; i < COUNT_OF(SEPARATORS); i++)
    if (SEPARATORS[i].separator == separator)
      return SEPARATORS[i].name;
  return NULL;
}

const char *separator_words(char separator, char words[SEPARATOR_WORDS_BYTES]) {
  const char *name = separator_name(separator);
  *words = '\0';
  if (name)
    text_append(words, SEPARATOR_WORDS_BYTES, "%ss", name);
  else
    text_append(words, SEPARATOR_WORDS_BYTES, "'%c'", separator);
  return words;
}
