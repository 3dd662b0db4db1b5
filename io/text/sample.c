#include "io/text/sample.h"

#include "io/text/numbers.h"

enum { SAMPLE_BYTES = 1 << 20 };

spate_status next_data_line(struct line_reader *reader, struct text *line) {
  do
    TRY(line_reader_next(reader, line));
  while (line->start && (starts_with_mark(*line, COMMENT_MARKS) || is_empty_row(*line)));
  return SPATE_OK;
}

/* As "1 2<tab>0.5", "1 2 0,5" and NetworkX's "a b {'x': 1, 'y': 2}" are, despite tab or comma. */
static bool is_spaced(struct text line) {
  struct text rest = text_trimmed(line);
  uint64_t id;
  double value;
  struct row row;
  split_row(line, BLANKS, false, &row);
  if (!memchr(line.start, '\t', line.length) && starts_with_mark(field_at(&row, 2), "{"))
    return true;
  if (!parse_count(text_take(&rest, ' '), &id))
    return false;
  for (uint32_t column = 2; column < row.count; column++)
    if (!parse_real(field_at(&row, column), &value))
      return false;
  return parse_count(field_at(&row, 1), &id);
}

static uint64_t rows_parted_by(const struct sample *sample, char separator) {
  uint64_t parted = 0;
  struct row row;
  for (uint64_t i = 0; i < sample->rows.count; i++) {
    split_row(string_table_get(&sample->rows, i), separator, false, &row);
    parted += row.filled >= 2;
  }
  return parted;
}

/* The rarer a character is within names, the earlier it is tried. */
static char choose_separator(const struct sample *sample) {
  uint64_t count = sample->rows.count;
  uint64_t spaced = 0;
  for (uint64_t i = 0; i < count; i++)
    spaced += is_spaced(string_table_get(&sample->rows, i));
  uint64_t best = divide_up(count, 2);
  if (spaced > 0 && spaced + rows_parted_by(sample, '\t') >= best)
    return BLANKS;
  char chosen = BLANKS;
  for (const char *candidate = "\t;,|"; *candidate; candidate++) {
    uint64_t parted = rows_parted_by(sample, *candidate);
    /* Titles may be half of a short file. */
    if (parted > 0 && (chosen == BLANKS ? parted >= best : parted > best + count / 10 + 1)) {
      best = parted;
      chosen = *candidate;
    }
  }
  /* Ids such as "sp|P12345" hold bars. */
  if (chosen == '|' && rows_parted_by(sample, BLANKS) >= best &&
      !memmem(sample->rows.bytes, string_table_bytes(&sample->rows), " | ", 3))
    return BLANKS;
  return chosen;
}

spate_status sample_take(struct line_reader *reader, struct pool *pool, struct sample *sample) {
  struct string_table *rows = &sample->rows;
  *rows = (struct string_table){0};
  line_reader_mark(reader);
  while (rows->count < SAMPLE_ROWS && string_table_bytes(rows) < SAMPLE_BYTES) {
    struct text line;
    TRY(next_data_line(reader, &line));
    if (!line.start)
      break;
    if (memchr(line.start, '\0', line.length))
      return LINE_FAIL(reader, "there is a zero byte, so this is binary data or UTF-16 and not "
                               "UTF-8 text");
    sample->lines[rows->count] = reader->line;
    TRY(string_table_add(rows, pool, line));
  }
  line_reader_rewind(reader);
  sample->separator = choose_separator(sample);
  return SPATE_OK;
}
