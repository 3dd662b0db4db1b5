/* Fields of the tables that we write. Each call returns the end of what it wrote, and adds no
 * terminator. */
#pragma once

#include <endian.h>
#include <string.h>

#include "base/portable.h"

enum { TSV_INTEGER_BYTES = 20, TSV_REAL_BYTES = 24 };

/* The eight digits of a number below 10^8, as values from 0 to 9, the first in the lowest byte.
 * Each step halves all parts at once, and divides by multiplying. */
static inline uint64_t eight_digits(uint64_t value) {
  uint64_t fours = value / 10000 | value % 10000 << 32;
  uint64_t upper = fours * 10486 >> 20 & 0x0000007f0000007f;
  uint64_t twos = upper | (fours - 100 * upper) << 16;
  upper = twos * 103 >> 10 & 0x000f000f000f000f;
  return upper | (twos - 10 * upper) << 8;
}

static inline char *put_digits(char *to, uint64_t value, bool keeps_zeros) {
  uint64_t digits = eight_digits(value);
  int skipped = keeps_zeros ? 0 : __builtin_ctzll(digits | 1ULL << 56) / 8;
  uint64_t text = htole64((digits | UINT64_MAX / 255 * '0') >> 8 * skipped);
  memcpy(to, &text, sizeof text);
  return to + 8 - skipped;
}

/* Both need room for TSV_INTEGER_BYTES, and may write beyond the end that they return. */
static inline char *tsv_put_count(char *to, uint64_t value) {
  const uint64_t group = 100000000;
  if (value < group)
    return put_digits(to, value, false);
  uint64_t upper = value / group;
  to = upper < group ? put_digits(to, upper, false)
                     : put_digits(put_digits(to, upper / group, false), upper % group, true);
  return put_digits(to, value % group, true);
}

static inline char *tsv_put_integer(char *to, int64_t value) {
  *to = '-';
  return tsv_put_count(to + (value < 0), value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

/* With up to 17 significant digits, and a point in any locale. */
char *tsv_put_real(char *to, double value, int digits);

/* Rounded to a whole number of parts of 1, where `unit` is a power of ten. Not below zero. */
char *tsv_put_fixed(char *to, double value, int64_t unit);

/* Text with a tab, a line end or a quote is quoted, as CSV readers expect. So is text that
 * would be read back as a comment, or without the blanks around it. */
char *tsv_put_text(char *to, const char *text, size_t length);

/* Copies whole rows for a terminal: only the tabs and line ends between fields stay controls. */
char *tsv_put_printable(char *to, const char *rows, size_t length);

/* The most that tsv_put_text writes. */
static inline size_t tsv_text_bytes(size_t length) {
  return 2 * length + 2;
}
