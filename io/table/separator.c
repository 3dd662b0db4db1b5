/* The separator is the first that gives the rows one width. Known headings under another, or fewer
 * rows left over, go before that order. */
#include "io/table/separator.h"

#include "io/table/numbers.h"
#include "io/table/table.h"

static const struct {
  char separator;
  const char *name;
} SEPARATORS[] = {
    {'\t', "tab"}, {',', "comma"}, {';', "semicolon"}, {'|', "bar"}, {BLANKS, "blank"}};

struct reading {
  char separator;
  uint32_t width;
  bool is_named;
  uint64_t misfits;
  /* The rest is of the last row that fits. */
  bool has_strays;     /* a quote or a separator is left at a field's edge */
  uint32_t numbers;    /* before the first word */
  bool has_bare_comma; /* within a field, and not as a decimal mark */
};

/* The commonest count of fields, less the columns at the end that are always empty. */
static uint32_t usual_width(const struct text_table *table) {
  char separator = table->shape.separator;
  uint32_t needed = table->request.needed;
  uint32_t least = needed == 1 && strchr(" \n", separator) ? 1 : 2;
  uint32_t rows_of[MOST_FIELDS + 1] = {0};
  uint32_t filled[MOST_FIELDS + 1] = {0};
  uint32_t usual = 0;
  struct row row;
  for (uint64_t i = 0; i < table->sample.rows.count; i++) {
    table_row(table, i, &row);
    uint32_t count = min_u32(row.count, MOST_FIELDS);
    filled[count] = max_u32(filled[count], min_u32(row.filled, count));
    if (count >= least && ++rows_of[count] >= rows_of[usual])
      usual = count;
  }
  return max_u32(filled[usual], min_u32(needed, 2));
}

static void describe_row(const struct row *row, struct reading *reading) {
  double value;
  for (uint32_t column = 0; column < min_u32(row->filled, MOST_FIELDS); column++) {
    struct text field = row->fields[column];
    if (field.length == 0)
      continue;
    char last = field.start[field.length - 1];
    bool is_number = is_digit(last) && parse_real(field, &value);
    reading->numbers += is_number && reading->numbers == column;
    reading->has_strays |= *field.start == '"' || (column < 2 && strchr(",;|\"", last));
    reading->has_bare_comma |= !is_number && memchr(field.start, ',', field.length);
  }
}

static struct reading measure(struct text_table *table, char separator) {
  table->shape.separator = separator;
  table->width = usual_width(table);
  struct reading reading = {separator, table->width};
  uint64_t rows = table->sample.rows.count;
  uint64_t named = find_named_header(table);
  uint64_t misfits_below = 0;
  struct row row;
  for (uint64_t i = rows, fits = 0; i-- > 0;) {
    table_row(table, i, &row);
    struct text line = sample_line(&table->sample, i);
    if (row_fits(&row, table->width) &&
        (separator != WHOLE_LINES || !memchr(line.start, '\t', line.length))) {
      if (fits++ == 0)
        describe_row(&row, &reading);
    } else {
      reading.misfits++;
      misfits_below += i > named;
    }
  }
  reading.is_named = named < MOST_HEAD_ROWS && 2 * misfits_below < rows - named;
  /* Any lines are one column, so that says little, unless whole lines are expected. */
  if (table->width == 1 && strchr(" \n", separator) && separator != *table->request.separators)
    reading.misfits += rows / 2;
  return reading;
}

/* Above zero if the later is better, and zero for a tie. */
static int compare(const struct reading *later, const struct reading *best) {
  if (later->is_named != best->is_named)
    return later->is_named - best->is_named;
  if (later->misfits != best->misfits)
    return later->misfits < best->misfits ? 1 : -1;
  if (later->has_strays != best->has_strays)
    return best->has_strays - later->has_strays;
  /* A list whose rows end in a separator. */
  if (best->separator == WHOLE_LINES)
    return later->width == 1 && later->separator != BLANKS ? 1 : -1;
  /* "1 2<tab>0.5" is three numbers, and the comma of "a;b;0,5" is a decimal mark. */
  if (later->width > 1 && best->numbers < best->width &&
      (later->numbers == later->width || (best->separator == ',' && !later->has_bare_comma)))
    return 1;
  return 0;
}

/* No id holds a tab, and many hold blanks. */
static bool is_rival(const struct text_table *table, const struct reading *later,
                     const struct reading *best) {
  uint32_t most = table->request.roles[2] ? HEADED_ROLES : table->request.needed;
  return !best->is_named && best->separator != '\t' && best->numbers < 2 && later->width > 1 &&
         later->misfits < table->sample.rows.count && later->separator != ALIGNED &&
         (later->separator == BLANKS ? later->width < best->width : later->width <= most);
}

spate_status choose_separator(struct text_table *table) {
  const struct table_request *request = &table->request;
  const struct sample *sample = &table->sample;
  struct reading best = {0};
  char rival = 0;
  for (const char *next = request->separator ? (char[]){request->separator, 0}
                                             : request->separators;
       *next; next++) {
    if (!sample_holds(sample, *next) && !strchr((char[]){WHOLE_LINES, ALIGNED, BLANKS, 0}, *next) &&
        (next[1] || best.separator))
      continue;
    struct reading later = measure(table, *next);
    int order = best.separator ? compare(&later, &best) : 1;
    if (order > 0) {
      best = later;
      rival = 0;
    } else if (order == 0 && !rival && is_rival(table, &later, &best)) {
      rival = later.separator;
    }
  }
  table->shape.separator = best.separator;
  table->width = best.width;
  if (!rival || !separator_name(best.separator))
    return SPATE_OK;
  uint64_t last = sample->rows.count - 1;
  const char *flag = request->has_flags ? "--separator " : "a first line of sep=";
  return TABLE_FAIL(table, sample->lines[last],
                    "rows such as '%.*s' may be parted by %ss or by %ss; choose with %s%s or %s%s",
                    QUOTED(sample_line(sample, last)), separator_name(best.separator),
                    separator_name(rival), flag, separator_name(best.separator), flag,
                    separator_name(rival));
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
  const char *name = separator == ALIGNED ? "blank" : separator_name(separator);
  *words = '\0';
  if (name)
    text_append(words, SEPARATOR_WORDS_BYTES, "%ss", name);
  else
    text_append(words, SEPARATOR_WORDS_BYTES, "'%c'", separator);
  return words;
}
