#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[ERROR_MESSAGE_BYTES];

/* Of the UTF-8 character that the text starts with; 1 for a byte that starts none. */
static size_t character_bytes(const unsigned char *text, size_t left) {
  size_t bytes = *text < 0xc2 || *text > 0xf4 ? 1 : *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
  for (size_t i = 1; i < bytes; i++)
    if (i >= left || (text[i] & 0xc0) != 0x80)
      return 1;
  bool is_overlong = (*text == 0xe0 && text[1] < 0xa0) || (*text == 0xf0 && text[1] < 0x90);
  return is_overlong ? 1 : bytes;
}

void make_printable(char *text, size_t length) {
  for (size_t at = 0, bytes; at < length; at += bytes) {
    unsigned char *start = (unsigned char *)text + at;
    bytes = character_bytes(start, length - at);
    unsigned code = *start == 0xc2 && bytes == 2 ? start[1] : *start;
    if (code < ' ' || (code >= 0x7f && code < 0xa0))
      memset(start, '?', bytes);
  }
}

void error_set(const char *format, ...) {
  char line[ERROR_MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  make_printable(line, strlen(line));
  memcpy(message, line, strlen(line) + 1);
}

const char *spate_error_message(void) {
  return message;
}

const char *spate_version(void) {
  return SPATE_VERSION;
}

spate_status options_adopt(void *ours, size_t our_size, const void *theirs) {
  memset(ours, 0, our_size);
  if (!theirs)
    return SPATE_OK;
  size_t their_size;
  memcpy(&their_size, theirs, sizeof their_size);
  if (their_size != our_size)
    return FAIL(
        SPATE_ERROR_INPUT,
        "an option struct has no valid size; use its _INIT macro, and compile against Spate %s",
        SPATE_VERSION);
  memcpy(ours, theirs, our_size);
  return SPATE_OK;
}
