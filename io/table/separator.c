/* Each separator that cuts most rows gives a reading. The best evidence of two ends wins, then the
 * fewest rows left unexplained, then the earlier separator. */
#include "io/table/separator.h"

#include "io/table/numbers.h"

/* The rarer a character is within ids, the earlier it stands. */
static const struct {
  char separator;
  const char *name;
} SEPARATORS[] = {
    {'\t', "tab"}, {';', "semicolon"}, {',', "comma"}, {BLANKS, "blank"}, {'|', "bar"}};

enum evidence { UNFIT, NO_EVIDENCE, NUMBERS, SHARED_IDS, SHARED_NUMBERS, NAMED_ENDS };

struct reading {
  char separator;
  enum evidence evidence;
  uint64_t titles;
  uint64_t misfits;
  bool is_numeric;
};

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

static spate_status weigh(const struct sample *sample, const char *columns, bool is_ragged,
                          struct reading *reading) {
  struct row_profile profile;
  TRY(sample_profile(sample, 0, &profile));
  uint64_t rows = sample->rows.count;
  bool is_blank = sample->separator == BLANKS;
  /* An address may start with two numbers. */
  bool is_numeric = holds_numbers(&profile, 0) && holds_numbers(&profile, 1) &&
                    (!is_blank || holds_numbers(&profile, profile.width - 1));
  *reading = (struct reading){sample->separator, UNFIT, profile.titles,
                              is_ragged ? 2 * profile.cut < rows && sample->separator != '\t'
                                        : profile.misfits,
                              is_numeric};
  if (profile.cut == 0 || 2 * profile.padded > rows)
    return SPATE_OK;
  if (profile.cut + profile.titles >= rows && profile.cut > 1 &&
      has_telling_header(sample, profile.width, columns))
    reading->evidence = NAMED_ENDS;
  else if (!is_ragged && 2 * profile.cut < rows)
    reading->evidence = UNFIT;
  /* Cut at its commas, "1,1 2,1" would pass for a head, a relation and a tail. */
  else if (are_linked(&profile, 0, 1) || (profile.width == 3 && are_linked(&profile, 0, 2) &&
                                          !profile.columns[1].holds_separator))
    reading->evidence = is_ragged && is_numeric ? SHARED_NUMBERS : SHARED_IDS;
  /* Semicolons go with decimal commas. */
  else if (is_numeric ||
           (sample->separator == ';' && (holds_numbers(&profile, 2) || holds_numbers(&profile, 3))))
    reading->evidence = NUMBERS;
  else
    reading->evidence = NO_EVIDENCE;
  return SPATE_OK;
}

static bool beats(const struct reading *later, const struct reading *best) {
  /* No id holds a tab, so tabs give way only to blanks between numbers, as in "1 2<tab>0.5". */
  if (later->evidence == UNFIT)
    return false;
  if (best->separator == '\t' && best->misfits == 0 &&
      (later->separator != BLANKS || !later->is_numeric || later->titles > best->titles))
    return false;
  return later->evidence != best->evidence ? later->evidence > best->evidence
                                           : later->misfits < best->misfits;
}

spate_status choose_separator(struct sample *sample, const char *columns, bool is_ragged,
                              struct rival_separator *rival) {
  struct reading readings[COUNT_OF(SEPARATORS)];
  struct reading best = {BLANKS, UNFIT};
  for (size_t i = 0; i < COUNT_OF(SEPARATORS); i++) {
    sample->separator = SEPARATORS[i].separator;
    readings[i] = (struct reading){sample->separator, UNFIT};
    if (sample_holds(sample, (char[]){sample->separator, '\0'}) ||
        (sample->separator == BLANKS && sample_holds(sample, "\t")))
      TRY(weigh(sample, columns, is_ragged, &readings[i]));
    if (beats(&readings[i], &best))
      best = readings[i];
  }
  sample->separator = best.separator;
  *rival = (struct rival_separator){0};
  for (size_t i = 0; i < COUNT_OF(SEPARATORS) && !rival->fits_as_well; i++) {
    const struct reading *other = &readings[i];
    if (other->separator == best.separator || other->evidence == UNFIT ||
        other->evidence < best.evidence + (best.separator == '\t') ||
        other->misfits > best.misfits || other->titles > best.titles)
      continue;
    /* Names often hold blanks, bars and ", ", so those need evidence to be as good. */
    bool is_bare_comma = other->separator == ',' && !sample_holds(sample, ", ");
    *rival = (struct rival_separator){other->separator,
                                      best.separator != '\t' &&
                                          (is_bare_comma || other->evidence > NO_EVIDENCE)};
  }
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
