#include "io/tsv.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

enum { PRINTED_BYTES = 48 };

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
  char printed[2 * TSV_INTEGER_BYTES];
  char *point = tsv_put_integer(printed, scaled / unit);
  char *end = tsv_put_integer(point, unit + scaled % unit);
  *point = '.';
  return mempcpy(to, printed, (size_t)(end - printed));
}

char *tsv_put_real(char *to, double value, int digits) {
  char printed[PRINTED_BYTES];
  (void)snprintf(printed, sizeof printed, "%.*g", digits, value);
  return put_printed(to, printed);
}

/* Copies eight bytes, and gives zero unless one may need quotes: those are all below '#'. */
static uint64_t copy_word(char *to, const char *text) {
  const uint64_t ones = UINT64_MAX / 255;
  uint64_t word;
  memcpy(&word, text, sizeof word);
  memcpy(to, &word, sizeof word);
  return (word - ones * '#') & ~word & ones << 7;
}

/* Both copy the text, and say whether it is surely plain. The last word overlaps the one before. */
static bool copy_words(char *to, const char *text, size_t length) {
  if (length < 8)
    return false;
  uint64_t doubt = copy_word(to, text) | copy_word(to + length - 8, text + length - 8);
  for (size_t done = 8; done + 8 < length; done += 8)
    doubt |= copy_word(to + done, text + done);
  return !doubt;
}

static bool copy_bytes(char *to, const char *text, size_t length) {
  static const bool NEEDS_QUOTES[256] = {['\t'] = true, ['\n'] = true, ['\r'] = true, ['"'] = true};
  bool needs_quotes = false;
  for (size_t i = 0; i < length; i++)
    needs_quotes |= NEEDS_QUOTES[(unsigned char)(to[i] = text[i])];
  return !needs_quotes;
}

char *tsv_put_text(char *to, const char *text, size_t length) {
  bool has_odd_end =
      length > 0 && (text[0] == '#' || text[0] == '%' || text[0] == ' ' || text[length - 1] == ' ');
  has_odd_end |= length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0; /* a byte order mark */
  if (!has_odd_end && (copy_words(to, text, length) || copy_bytes(to, text, length)))
    return to + length;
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
