/* Every output is written under a temporary name beside its place, and renamed once it is whole
 * on all ranks, and on disk. A failure removes it, and leaves any previous output as it was. No
 * output replaces a file of the list that is being tracked (input_list.h).
 *
 * Rank 0 writes all text. Clients of a network file system write whole pages back, so ranks that
 * wrote neighbouring bytes would undo each other, and locks are not to be had everywhere.
 *
 * The path "-" is rank 0's standard output, where what was written stays after a failure. */
#pragma once

#include "base/team.h"
#include "io/output_place.h"
#include "io/text.h"

struct output_file {
  struct team *team;
  const char *path; /* as the user gave it, for messages */
  char temporary[PATH_MAX];
  int descriptor; /* on rank 0 */
};

/* Collective. It may fail on any one rank, as the caller votes on its status. */
typedef spate_status (*output_writer)(struct output_file *output, void *user);

/* Local. Whether the path ends so, in any letter case. */
bool path_ends_with(const char *path, const char *ending);

static inline bool is_standard_output(const char *path) {
  return strcmp(path, "-") == 0;
}

/* Local. Whether a table at this path is TSV, and not HDF5. */
static inline bool is_text_table(const char *path) {
  return is_standard_output(path) || path_ends_with(path, ".tsv");
}

/* For a program that has moved its standard output to another descriptor. */
void output_move_standard(int descriptor);

/* Local. Whether both name one file that exists. An `input` of "-" is standard input. */
bool output_would_replace(const char *path, const char *input);

/* Local. Refuses a path that cannot be written, so that it can be done before hours of work. */
spate_status output_check(const char *path);

/* Collective. Makes the file, runs the writer, and gives the file its name. */
spate_status output_write(struct team *team, const char *path, output_writer writer, void *user);

/* Collective. Appends every rank's bytes, in rank order. They reach rank 0 in bounded pieces with a
 * vote between, so the time-out applies to each piece and not to the whole. */
spate_status output_append(struct output_file *output, const void *data, uint64_t bytes);

/* The rest is for a library that opens the temporary file itself, on every rank. */

/* Local. Refuses a folder that this rank does not share with rank 0. The caller syncs the file
 * (output_sync) and closes it. */
spate_status output_open_shared(const struct output_file *output, int *descriptor);

/* On rank 0. Makes sure, where the file system can, that the file may grow to `bytes`. */
spate_status output_reserve(const struct output_file *output, uint64_t bytes);

/* Collective, once all ranks have closed the file. Gives back what was reserved beyond its end. */
spate_status output_trim(const struct output_file *output);

/* Local. Call before each write: it is the fault site "write". */
spate_status output_may_write(const struct output_file *output);
