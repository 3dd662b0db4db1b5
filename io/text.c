#include "io/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

bool text_equals_any_case(struct text a, struct text b) {
  return a.length == b.length && (a.length == 0 || strncasecmp(a.start, b.start, a.length) == 0);
}

bool text_is(struct text text, const char *word) {
  return text_equals_any_case(text, whole_text(word));
}

bool text_is_any(struct text text, const char *words) {
  for (struct text rest = whole_text(words); rest.start;)
    if (text_equals_any_case(text, text_take(&rest, '|')))
      return true;
  return false;
}

struct text text_take(struct text *rest, char separator) {
  struct text piece = *rest;
  const char *end = piece.start ? memchr(piece.start, separator, piece.length) : NULL;
  if (end)
    piece.length = (size_t)(end - piece.start);
  *rest = end ? (struct text){end + 1, rest->length - piece.length - 1} : (struct text){NULL, 0};
  return piece;
}

struct text text_trimmed(struct text text) {
  while (text.length > 0 && is_blank(text.start[text.length - 1]))
    text.length--;
  for (; text.length > 0 && is_blank(*text.start); text.length--)
    text.start++;
  return text;
}

spate_status text_copy(struct pool *pool, struct text text, const char **copy) {
  char *bytes;
  TRY(HOST_ARRAY(pool, bytes, text.length + 1));
  memcpy(bytes, text.start, text.length);
  *copy = bytes;
  return SPATE_OK;
}

void text_append(char *buffer, size_t size, const char *format, ...) {
  size_t used = strlen(buffer);
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(buffer + used, size - used, format, arguments);
  va_end(arguments);
}
