#include "io/table/sample.h"

#include "io/table/numbers.h"

enum { SAMPLE_BYTES = 1 << 20 };

spate_status next_data_line(struct line_reader *reader, struct text *line) {
  do
    TRY(line_reader_next(reader, line));
  while (line->start && (starts_with_mark(*line, COMMENT_MARKS) || is_empty_row(*line)));
  return SPATE_OK;
}

bool has_word(struct text line) {
  for (size_t i = 0; i < line.length; i++)
    if (!is_digit(line.start[i]) && !strchr(" \t,;|\".+-", line.start[i]) &&
        !((line.start[i] | 0x20) == 'e' && i > 0 && is_digit(line.start[i - 1])))
      return true;
  return false;
}

/* In files that were joined, the header would pass for ids by coming again. */
static bool repeats_head(const struct string_table *rows, struct text line) {
  for (uint64_t head = 0; head < min_u64(rows->count, MOST_HEAD_ROWS); head++)
    if (text_equals_any_case(line, string_table_get(rows, head)))
      return has_word(line);
  return false;
}

static spate_status keep_comment(struct sample *sample, struct pool *pool, struct text line) {
  pool_free(pool, sample->comment.start);
  sample->comment.length = line.length;
  return text_copy(pool, line, &sample->comment.start);
}

spate_status sample_read(struct line_reader *reader, struct pool *pool, const char *marks,
                         struct sample *sample) {
  *sample = (struct sample){0};
  struct string_table *rows = &sample->rows;
  line_reader_mark(reader);
  for (uint64_t seen = 0, bytes = 0; seen < SAMPLE_ROWS && bytes < SAMPLE_BYTES;) {
    struct text line;
    TRY(line_reader_next(reader, &line));
    sample->is_whole = !line.start;
    if (sample->is_whole)
      break;
    line = without_byte_order_mark(line);
    if (starts_with_mark(line, marks)) {
      if (rows->count == 0) {
        TRY(keep_comment(sample, pool, after_mark(line, marks)));
        sample->comment_line = reader->line;
      }
    } else if (memchr(line.start, '\0', line.length)) {
      return LINE_FAIL(reader, HAS_ZERO_BYTE);
    } else if (!is_empty_row(line)) {
      seen++;
      bytes += line.length;
      sample->lines[rows->count] = reader->line;
      if (!repeats_head(rows, line))
        TRY(string_table_add(rows, pool, line));
    } else if (rows->count > 0) {
      sample->is_set_off[rows->count - 1] = true;
    }
  }
  line_reader_rewind(reader);
  return SPATE_OK;
}
