#include "base/tuning.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

spate_status tuning_read(const char *name, uint64_t least, uint64_t most, uint64_t *value) {
  const char *text = getenv(name);
  if (!text || !*text)
    return SPATE_OK;
  char *end;
  errno = 0;
  uint64_t number = strtoull(text, &end, 10);
  if (!isdigit((unsigned char)*text) || *end || errno || number < least || number > most)
    return FAIL(SPATE_ERROR_INPUT, "%s is '%s', not a whole number from %" PRIu64 " to %" PRIu64,
                name, text, least, most);
  *value = number;
  return SPATE_OK;
}

spate_status tuning_read_u32(const char *name, uint32_t least, uint32_t most, uint32_t *value) {
  uint64_t wide = *value;
  TRY(tuning_read(name, least, most, &wide));
  *value = (uint32_t)wide;
  return SPATE_OK;
}
