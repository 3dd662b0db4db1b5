#include "io/tsv.h"

#include <string.h>

char *tsv_put_integer(char *to, int64_t value) {
  uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
  if (value < 0)
    *to++ = '-';
  char *end = to + 1;
  for (uint64_t power = 10; power <= rest; power *= 10)
    end++;
  for (char *digit = end; digit > to; rest /= 10)
    *--digit = (char)('0' + rest % 10);
  return end;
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
