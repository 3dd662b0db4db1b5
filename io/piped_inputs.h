/* A pipe, such as mpirun makes of standard input, does not say which file feeds it. So what came
 * through the latest ones is remembered, by its size and its start, to keep outputs off that file.
 */
#pragma once

#include "base/portable.h"

/* Starts as all zeros. */
struct fingerprint {
  uint64_t bytes;
  char start[4096];
};

void fingerprint_add(struct fingerprint *print, const void *data, uint64_t bytes);

/* Both are safe in threads. */
void remember_piped_input(const struct fingerprint *print);
bool came_through_pipe(const char *path, uint64_t bytes);
