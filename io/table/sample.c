#include "io/table/sample.h"

#include <math.h>

#include "io/table/numbers.h"
#include "io/table/separator.h"

enum { SAMPLE_BYTES = 1 << 20 };

spate_status next_data_line(struct line_reader *reader, struct text *line) {
  do
    TRY(line_reader_next(reader, line));
  while (line->start && (starts_with_mark(*line, COMMENT_MARKS) || is_empty_row(*line)));
  return SPATE_OK;
}

static bool has_word(struct text line) {
  struct field_cursor cursor = {line, BLANKS};
  double value;
  for (struct text field; next_field(&cursor, &field);)
    if (!parse_real(field, &value))
      return true;
  return false;
}

/* In files that were joined, the header would pass for ids by coming again. */
static bool repeats_head(const struct string_table *rows, struct text line) {
  line = without_byte_order_mark(line);
  if (!has_word(line) || (is_digit(line.start[0]) && is_digit(line.start[line.length - 1])))
    return false;
  for (uint64_t head = 0; head < min_u64(rows->count, MOST_HEAD_ROWS); head++)
    if (text_equals_any_case(line, string_table_get(rows, head)))
      return true;
  return false;
}

static spate_status keep_comment(struct sample *sample, struct pool *pool, struct text line) {
  pool_free(pool, sample->comment.start);
  sample->comment.length = line.length;
  return text_copy(pool, line, &sample->comment.start);
}

spate_status sample_read(struct line_reader *reader, struct pool *pool,
                         const struct comment_rule *comments, struct sample *sample) {
  *sample = (struct sample){.separator = BLANKS};
  struct string_table *rows = &sample->rows;
  line_reader_mark(reader);
  for (uint64_t seen = 0, bytes = 0; seen < SAMPLE_ROWS && bytes < SAMPLE_BYTES;) {
    struct text line;
    TRY(line_reader_next(reader, &line));
    sample->is_whole = !line.start;
    if (sample->is_whole)
      break;
    if (is_comment(comments, line)) {
      if (rows->count == 0) {
        TRY(keep_comment(sample, pool, after_mark(line, comments->marks)));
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
    }
  }
  line_reader_rewind(reader);
  return SPATE_OK;
}

spate_status sample_take(struct line_reader *reader, struct pool *pool, struct sample *sample) {
  TRY(sample_read(reader, pool, &(struct comment_rule){COMMENT_MARKS}, sample));
  struct rival_separator rival;
  return choose_separator(sample, NULL, false, &rival);
}

void sample_row(const struct sample *sample, uint64_t index, struct row *row) {
  struct text none = {NULL, 0};
  split_row(index < sample->rows.count ? string_table_get(&sample->rows, index) : none,
            sample->separator, false, row);
}

/* Of the lower half, as titles may be half of a short file. */
static uint32_t widest_row(const struct sample *sample, uint64_t first) {
  uint32_t width = 2;
  struct row row;
  for (uint64_t i = (first + sample->rows.count) / 2; i < sample->rows.count; i++) {
    sample_row(sample, i, &row);
    width = max_u32(width, min_u32(row.filled, MOST_FIELDS));
  }
  return width;
}

static bool ends_in_separator(const struct row *row, uint32_t column) {
  struct text field = field_at(row, column);
  const char *end = field.start + field.length;
  return column + 1 < row->count && field.length > 0 && is_blank(*end) && strchr(",;|", end[-1]);
}

static void profile_row(struct row_profile *profile, const struct row *row, uint64_t index,
                        bool may_be_title) {
  for (uint32_t at = 0; at < min_u32(row->filled, MOST_FIELDS); at++) {
    struct column_profile *column = &profile->columns[at];
    struct text field = row->fields[at];
    double value;
    if (!parse_weight(field, &value)) {
      column->words++;
      column->below_word = (uint32_t)index + 1;
      for (const char *other = " ,;|"; *other; other++)
        column->holds_separator |= memchr(field.start, *other, field.length) != NULL;
    } else if (!isnan(value)) {
      column->numbers++;
      column->largest = fmax(column->largest, value);
    }
  }
  profile->rows++;
  profile->padded += ends_in_separator(row, 0) || ends_in_separator(row, 1);
  profile->cut += row->filled >= 2;
  if (!row_fits(row, profile->width))
    ++*(may_be_title ? &profile->titles : &profile->misfits);
}

spate_status sample_profile(const struct sample *sample, uint64_t first,
                            struct row_profile *profile) {
  SCOPED_POOL(scratch);
  struct string_table values = {0};
  struct string_index index = {0};
  uint8_t columns_of[SAMPLE_ROWS * LINKED_COLUMNS] = {0};
  uint16_t follower_of[SAMPLE_ROWS * LINKED_COLUMNS] = {0};
  *profile = (struct row_profile){.width = widest_row(sample, first)};
  struct row row;
  for (uint64_t i = first; i < sample->rows.count; i++) {
    sample_row(sample, i, &row);
    profile_row(profile, &row, i,
                i < MOST_HEAD_ROWS && i == first + profile->titles &&
                    has_word(string_table_get(&sample->rows, i)));
    for (uint32_t column = 0, place, leader = 0; column < min_u32(row.filled, LINKED_COLUMNS);
         column++) {
      struct text value = row.fields[column];
      /* A rule such as "#--- #---" links nothing. */
      bool is_marked = has_marked_id(value, BLANKS);
      if (is_missing(value) || (is_marked && column > 0 && text_equals(value, row.fields[0])))
        continue;
      TRY(string_index_intern(&index, &values, &scratch, value, &place));
      profile->columns[column].distinct += !(columns_of[place] >> column & 1);
      columns_of[place] |= (uint8_t)(1U << column);
      leader = column == 0 ? place : leader;
      if (column == 1) {
        profile->branches |= follower_of[leader] && follower_of[leader] != place + 1;
        follower_of[leader] = (uint16_t)(place + 1);
      }
      profile->shares_marked_id |= is_marked && (columns_of[place] & 1) && columns_of[place] > 1;
    }
  }
  for (uint64_t place = 0; place < values.count; place++)
    for (uint32_t column = 0; column < LINKED_COLUMNS; column++)
      profile->columns[column].shares |= columns_of[place] >> column & 1 ? columns_of[place] : 0;
  return SPATE_OK;
}
