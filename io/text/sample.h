/* The first rows of a table, from which its form is told. */
#ifndef IO_TEXT_SAMPLE_H
#define IO_TEXT_SAMPLE_H

#include "io/string_table.h"
#include "io/text/headings.h"
#include "io/text/line_reader.h"

enum { SAMPLE_ROWS = 1000 };

#define COMMENT_MARKS "#%"

struct sample {
  struct string_table rows; /* without comments and empty rows */
  uint64_t lines[SAMPLE_ROWS];
  char separator;
};

/* Looks ahead, and leaves the reader where it was. */
spate_status sample_take(struct line_reader *reader, struct pool *pool, struct sample *sample);

static inline void sample_row(const struct sample *sample, uint64_t index, struct row *row) {
  split_row(string_table_get(&sample->rows, index), sample->separator, false, row);
}

/* The next line that is neither a comment nor an empty row; `start` is NULL after the last. */
spate_status next_data_line(struct line_reader *reader, struct text *line);

#endif
