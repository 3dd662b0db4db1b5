#include "base/hooks.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#define UNSET(name, least, most) NO_HOOK,
struct hooks hooks = {HOOKS(UNSET)};

spate_status environment_number(const char *name, uint64_t least, uint64_t most, uint64_t *value) {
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

spate_status hooks_read(void) {
#define ROW(name, least, most) {"SPATE_" #name, least, most, &hooks.name},
  static struct {
    char variable[32];
    uint32_t least, most, *field;
  } rows[] = {HOOKS(ROW)};
  static size_t done;
  for (; done < COUNT_OF(rows); done++) {
    uint64_t value = *rows[done].field;
    for (char *c = rows[done].variable; *c; c++)
      *c = (char)toupper(*c);
    TRY(environment_number(rows[done].variable, rows[done].least, rows[done].most, &value));
    *rows[done].field = (uint32_t)value;
  }
  return SPATE_OK;
}
