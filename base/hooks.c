#include "base/hooks.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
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

static spate_status read_hook(const char *name, uint32_t least, uint32_t most, uint32_t *hook) {
  char variable[32] = "SPATE_";
  for (char *next = variable + strlen(variable); *name; name++)
    *next++ = (char)toupper(*name);
  uint64_t value = *hook;
  TRY(environment_number(variable, least, most, &value));
  *hook = (uint32_t)value;
  return SPATE_OK;
}

/* Threads may open their first teams at once. */
spate_status hooks_read(void) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static size_t done;
#define ROW(name, least, most) {#name, least, most, &hooks.name},
  static const struct {
    const char *name;
    uint32_t least, most, *hook;
  } rows[] = {HOOKS(ROW)};
  spate_status status = SPATE_OK;
  pthread_mutex_lock(&lock);
  for (; status == SPATE_OK && done < COUNT_OF(rows); done += status == SPATE_OK)
    status = read_hook(rows[done].name, rows[done].least, rows[done].most, rows[done].hook);
  pthread_mutex_unlock(&lock);
  return status;
}
