/* Reads a column in Arrow's memory format as ids, names or weights. All is local. The readers use
 * all threads, and may also be called from several at once. */
#pragma once

#include "io/text.h"
#include "io/tsv.h"
#include "spate/frames.h"

struct arrow_column {
  const char *name; /* NULL if there is no such column */
  uint64_t rows;
  const char *path;   /* for messages: optionally, the file that it came from */
  uint64_t first_row; /* and where in that */

  enum {
    ARROW_NULLS,
    ARROW_BOOLEANS,
    ARROW_NUMBERS,
    ARROW_DECIMALS,
    ARROW_STRINGS,
    ARROW_STRING_VIEWS
  } layout;
  spate_type type;       /* of the numbers, or of the strings' offsets */
  spate_type index_type; /* if the values lie in a dictionary */
  int scale;             /* of decimals */
  int item_bytes;
  const struct ArrowArray *chunks;
  uint64_t chunk_count;
  uint64_t *chunk_ends; /* in rows */
};

/* Refuses a type that cannot be read, unless the column is empty. `path` may be NULL. */
spate_status arrow_column_open(struct arrow_column *column, const spate_frame_column *given,
                               const char *path, struct pool *pool);

static inline bool holds_strings(const struct arrow_column *column) {
  return column->layout == ARROW_STRINGS || column->layout == ARROW_STRING_VIEWS;
}

/* For a column without strings. Refuses a null, and a number that is no 64-bit id. */
spate_status arrow_read_ids(const struct arrow_column *column, uint64_t first, uint64_t count,
                            int64_t *ids);

/* Fills every `step`-th text, and refuses a null. The texts point into the column if it holds
 * strings, and else into the like places of `spellings`. */
typedef char arrow_spelling[TSV_REAL_BYTES];
spate_status arrow_read_texts(const struct arrow_column *column, uint64_t first, uint64_t count,
                              uint64_t step, struct text *texts, arrow_spelling *spellings);

/* A null is refused, or gives NAN if the column came from a file. Adds the integers that no double
 * holds to `rounded`. */
spate_status arrow_read_weights(const struct arrow_column *column, uint64_t first, uint64_t count,
                                double *weights, uint64_t *rounded);
