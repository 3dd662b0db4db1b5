#include "io/tsv.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

enum { PRINTED_BYTES = 48 };

char *tsv_put_count(char *to, uint64_t value) {
  char *end = to + 1;
  for (uint64_t power = 1; power <= value / 10; power *= 10)
    end++;
  for (char *digit = end; digit > to; value /= 10)
    *--digit = (char)('0' + value % 10);
  return end;
}

char *tsv_put_integer(char *to, int64_t value) {
  if (value < 0)
    *to++ = '-';
  return tsv_put_count(to, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

/* The caller's locale may have another decimal mark, of any length. */
static char *put_printed(char *to, const char *printed) {
  size_t whole = strspn(printed, "-0123456789infa");
  size_t mark = strcspn(printed + whole, "0123456789e");
  to = mempcpy(to, printed, whole);
  if (mark > 0)
    *to++ = '.';
  return mempcpy(to, printed + whole + mark, strlen(printed + whole + mark));
}

char *tsv_put_fixed(char *to, double value, int64_t unit) {
  int64_t scaled = llround(value * (double)unit);
  char *point = tsv_put_integer(to, scaled / unit);
  char *end = tsv_put_integer(point, unit + scaled % unit);
  *point = '.';
  return end;
}

char *tsv_put_real(char *to, double value, int digits) {
  char printed[PRINTED_BYTES];
  (void)snprintf(printed, sizeof printed, "%.*g", digits, value);
  return put_printed(to, printed);
}

char *tsv_put_double(char *to, double value) {
  if (fabs(value) < 1e15 && value == trunc(value))
    return tsv_put_integer(to, (int64_t)value);
  char printed[PRINTED_BYTES];
  for (int digits = DBL_DIG;; digits++) {
    (void)snprintf(printed, sizeof printed, "%.*g", digits, value);
    if (digits == DBL_DECIMAL_DIG || strtod(printed, NULL) == value)
      return put_printed(to, printed);
  }
}

static bool needs_quotes(const char *text, size_t length) {
  if (length > 0 && (text[0] == '#' || text[0] == '%' || text[0] == ' ' || text[length - 1] == ' '))
    return true;
  for (size_t i = 0; i < length; i++)
    if (text[i] == '\t' || text[i] == '\n' || text[i] == '\r' || text[i] == '"')
      return true;
  return false;
}

char *tsv_put_text(char *to, const char *text, size_t length) {
  if (!needs_quotes(text, length))
    return mempcpy(to, text, length);
  *to++ = '"';
  for (size_t i = 0; i < length; i++) {
    if (text[i] == '"')
      *to++ = '"';
    *to++ = text[i];
  }
  *to++ = '"';
  return to;
}

char *tsv_put_printable(char *to, const char *rows, size_t length) {
  make_printable(memcpy(to, rows, length), length);
  bool is_quoted = false;
  for (size_t i = 0; i < length; i++) {
    if (rows[i] == '"')
      is_quoted = !is_quoted && (i == 0 || strchr("\t\n\"", to[i - 1]));
    else if (!is_quoted && (rows[i] == '\t' || rows[i] == '\n'))
      to[i] = rows[i];
  }
  return to + length;
}
