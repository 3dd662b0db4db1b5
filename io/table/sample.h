/* The first rows of a table, and what they hold when cut by a separator. */
#pragma once

#include "io/string_table.h"
#include "io/table/headings.h"
#include "io/table/line_reader.h"

enum {
  SAMPLE_ROWS = 1000,
  MOST_HEAD_ROWS = 12, /* titles and the header */
  LINKED_COLUMNS = 8,
};

struct sample {
  struct string_table rows; /* without comments, empty rows and repeats of the head */
  uint64_t lines[SAMPLE_ROWS];
  bool is_whole;       /* the file has no more rows */
  struct text comment; /* the last above the rows, without its mark */
  uint64_t comment_line;
  char separator;
};

/* Both look ahead, and leave the reader where it was. The second takes # and % for comments, and
 * chooses the separator too. */
spate_status sample_read(struct line_reader *reader, struct pool *pool,
                         const struct comment_rule *comments, struct sample *sample);
spate_status sample_take(struct line_reader *reader, struct pool *pool, struct sample *sample);

static inline bool sample_holds(const struct sample *sample, const char *text) {
  return sample->rows.count > 0 &&
         memmem(sample->rows.bytes, string_table_bytes(&sample->rows), text, strlen(text));
}

/* Past the last, a row without fields. */
void sample_row(const struct sample *sample, uint64_t index, struct row *row);

/* The next line that is neither a comment nor an empty row; `start` is NULL after the last. */
spate_status next_data_line(struct line_reader *reader, struct text *line);

struct row_profile {
  uint32_t rows;
  uint32_t width;   /* in fields */
  uint32_t cut;     /* rows with two fields or more */
  uint32_t padded;  /* rows such as "a, b" and "a | b", if cut at their blanks */
  uint32_t titles;  /* rows of another width above all that have this one, if they hold words */
  uint32_t misfits; /* the other rows of another width */
  struct column_profile {
    uint32_t numbers;    /* NetworkX's dictionary counts as its weight */
    uint32_t words;      /* a missing value is neither */
    uint32_t below_word; /* the first row with no word at or below it */
    uint32_t distinct;   /* this and the next only for the first LINKED_COLUMNS */
    uint32_t shares;     /* a bit for each column that has one of its values */
    bool holds_separator;
    double largest;
  } columns[MOST_FIELDS];
  bool branches;         /* some id of the first column comes with two of the second */
  bool shares_marked_id; /* the first column and a later one have an id such as #tag */
};

/* Of the rows from `first` on. */
spate_status sample_profile(const struct sample *sample, uint64_t first,
                            struct row_profile *profile);

/* Nearly all, so that a slip among them is reported as such. */
static inline bool holds_numbers(const struct row_profile *profile, uint32_t column) {
  return column < MOST_FIELDS && profile->columns[column].numbers > 0 &&
         profile->columns[column].numbers >= profile->columns[column].words;
}

/* The mark of an edge's two ends: one's values come again in the other. */
static inline bool are_linked(const struct row_profile *profile, uint32_t one, uint32_t other) {
  return max_u32(one, other) < LINKED_COLUMNS && (profile->columns[one].shares >> other & 1);
}
