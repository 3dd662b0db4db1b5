#include "io/piped_inputs.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

enum { REMEMBERED = 64 };

static _Atomic uint64_t digests[REMEMBERED];
static _Atomic uint64_t pipes_read;

static uint64_t digest_of(const struct fingerprint *print) {
  return XXH3_64bits(print, sizeof *print);
}

void fingerprint_add(struct fingerprint *print, const void *data, uint64_t bytes) {
  if (print->bytes < sizeof print->start)
    memcpy(print->start + print->bytes, data, min_u64(bytes, sizeof print->start - print->bytes));
  print->bytes += bytes;
}

void remember_piped_input(const struct fingerprint *print) {
  if (print->bytes)
    digests[pipes_read++ % REMEMBERED] = digest_of(print);
}

bool came_through_pipe(const char *path, uint64_t bytes) {
  FILE *file = pipes_read ? fopen(path, "re") : NULL;
  if (!file)
    return false;
  struct fingerprint print = {bytes};
  bool has_start = fread(print.start, 1, sizeof print.start, file) > 0;
  (void)fclose(file);
  uint64_t digest = digest_of(&print);
  for (int i = 0; has_start && i < REMEMBERED; i++)
    if (digests[i] == digest)
      return true;
  return false;
}
