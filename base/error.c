#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[ERROR_MESSAGE_BYTES];

void make_printable(char *line) {
  for (char *c = line; *c; c++)
    if ((unsigned char)*c < ' ' || *c == 0x7f)
      *c = '?';
}

void error_set(const char *format, ...) {
  char line[ERROR_MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  make_printable(line);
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
  if (their_size < sizeof their_size || their_size > 4096)
    return FAIL(SPATE_ERROR_INPUT, "an option struct has no valid size; use its _INIT macro");
  for (size_t i = our_size; i < their_size; i++)
    if (((const char *)theirs)[i])
      return FAIL(SPATE_ERROR_INPUT, "an option is set that Spate %s does not have", SPATE_VERSION);
  memcpy(ours, theirs, min_u64(our_size, their_size));
  return SPATE_OK;
}
