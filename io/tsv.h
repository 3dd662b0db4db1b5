/* Fields of the tables that we write. Each call returns the end of what it wrote, and adds no
 * terminator. */
#pragma once

#include "base/portable.h"

enum { TSV_INTEGER_BYTES = 20, TSV_REAL_BYTES = 24 };

char *tsv_put_count(char *to, uint64_t value);
char *tsv_put_integer(char *to, int64_t value);

/* With up to 17 significant digits, and a point in any locale. */
char *tsv_put_real(char *to, double value, int digits);

/* Rounded to a whole number of parts of 1, where `unit` is a power of ten. Not below zero. */
char *tsv_put_fixed(char *to, double value, int64_t unit);

/* With as many digits as it takes to read the same value back. */
char *tsv_put_double(char *to, double value);

/* Text with a tab, a line end or a quote is quoted, as CSV readers expect. So is text that
 * would be read back as a comment, or without the blanks around it. */
char *tsv_put_text(char *to, const char *text, size_t length);

/* Copies whole rows for a terminal: only the tabs and line ends between fields stay controls. */
char *tsv_put_printable(char *to, const char *rows, size_t length);

/* The most that tsv_put_text writes. */
static inline size_t tsv_text_bytes(size_t length) {
  return 2 * length + 2;
}
