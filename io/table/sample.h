/* The first rows of a text file, as a look ahead. */
#pragma once

#include "io/string_table.h"
#include "io/table/fields.h"
#include "io/table/line_reader.h"

enum {
  SAMPLE_ROWS = 1000,
  MOST_HEAD_ROWS = 30, /* titles and the header */
};

struct sample {
  struct string_table rows; /* without comments, empty rows and repeats of the head */
  uint64_t lines[SAMPLE_ROWS];
  bool is_set_off[SAMPLE_ROWS]; /* by an empty row below it */
  bool is_whole;                /* the file has no more rows */
  struct text comment;          /* the last above the rows, without its mark */
  uint64_t comment_line;
};

/* Leaves the reader where it was. Lines that start with one of the marks are comments. */
spate_status sample_read(struct line_reader *reader, struct pool *pool, const char *marks,
                         struct sample *sample);

/* Past the last, none. */
static inline struct text sample_line(const struct sample *sample, uint64_t index) {
  return index < sample->rows.count ? string_table_get(&sample->rows, index) : (struct text){0};
}

static inline bool sample_holds(const struct sample *sample, char character) {
  return sample->rows.count > 0 &&
         memchr(sample->rows.bytes, character, string_table_bytes(&sample->rows));
}

/* Whether it holds more than numbers and separators. */
bool has_word(struct text line);

/* The next line that is neither a comment nor an empty row; `start` is NULL after the last. */
spate_status next_data_line(struct line_reader *reader, struct text *line);
