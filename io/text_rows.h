/* Writes a text file whose rows are printed independently. The threads print a piece of them while
 * one writes the piece before, so the text is never held whole. */
#pragma once

#include "io/output_file.h"
#include "io/tsv.h"

struct text_rows {
  const char *header;
  uint64_t count;                                             /* on this rank */
  uint64_t row_bytes;                                         /* at most */
  char *(*put_row)(char *to, const void *user, uint64_t row); /* returns the end */
  const void *user;
};

/* Collective. The rows follow in rank order. */
spate_status text_rows_write(struct team *team, const char *path, const struct text_rows *rows);

/* For a writer that has only a piece of its rows at a time. It sets the first two fields. */
struct row_printer {
  struct output_file *output;
  struct pool *pool;
  char *room;
  char *text; /* of the piece that is not yet written */
  uint64_t bytes;
  uint64_t capacity;
};

/* Collective. Prints a piece of the rows, which may be empty, and appends each rank's last. */
spate_status row_printer_step(struct row_printer *printer, const struct text_rows *rows,
                              struct share piece);
spate_status row_printer_finish(struct row_printer *printer);

/* Each field is followed by a tab, and a row's last becomes its end. */
static inline char *end_field(char *end) {
  *end = '\t';
  return end + 1;
}

static inline char *end_row(char *end) {
  end[-1] = '\n';
  return end;
}

static inline char *put_text(char *to, struct text text) {
  return end_field(tsv_put_text(to, text.start, text.length));
}

static inline char *put_ani(char *to, double ani) {
  return end_field(tsv_put_fixed(to, ani, 10000));
}
