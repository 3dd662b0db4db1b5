/* Every output is written under a temporary name beside its place, and renamed once it is whole
 * on all ranks. A failure removes it, and leaves any previous output as it was. */
#ifndef IO_OUTPUT_FILE_H
#define IO_OUTPUT_FILE_H

#include <limits.h>

#include "base/team.h"

struct output_file {
  struct team *team;
  const char *path; /* as the user gave it, for messages */
  char temporary[PATH_MAX];
  int descriptor;
  uint64_t size; /* bytes that output_claim has handed out */
};

/* Collective. It may fail on any one rank, as the caller votes on its status. */
typedef spate_status (*output_writer)(struct output_file *output, void *user);

/* Local. Whether the path ends so, in any letter case. */
bool path_ends_with(const char *path, const char *ending);

/* Local. Refuses a path that cannot be written, so that it can be done before hours of work. */
spate_status output_check(const char *path);

/* Collective. Makes the file, runs the writer, and gives the file its name. */
spate_status output_write(struct team *team, const char *path, output_writer writer, void *user);

/* Collective. Gives each rank the place of its next `bytes`, in rank order. */
spate_status output_claim(struct output_file *output, uint64_t bytes, uint64_t *offset);

/* Local, and safe in threads. */
spate_status output_put(const struct output_file *output, uint64_t offset, const void *data,
                        uint64_t bytes);

/* Collective. Appends every rank's bytes, in rank order. */
spate_status output_append(struct output_file *output, const void *data, uint64_t bytes);

/* Local. Makes sure, where the file system can, that the file may grow to `bytes`. */
spate_status output_reserve(const struct output_file *output, uint64_t bytes);

/* Local. Call before each write by other means: it is the fault site "write". */
spate_status output_may_write(const struct output_file *output);

#endif
