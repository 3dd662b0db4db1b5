/* Reals in full: with the fewest digits that read back as the same value, laid out as by %.15g. */
#pragma once

#include "io/tsv.h"

/* Returns the end, and may use all of TSV_REAL_BYTES. With `as_float`, the text need only read
 * back as the same float. */
char *put_shortest(char *to, double value, bool as_float);

struct real_text {
  char text[TSV_REAL_BYTES + 1];
};

static inline struct real_text real_text(double value, bool as_float) {
  struct real_text real;
  *put_shortest(real.text, value, as_float) = '\0';
  return real;
}

/* For %s. The text lasts until the end of the statement. */
#define IN_FULL(value) (real_text(value, false).text)
