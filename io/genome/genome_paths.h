/* The sequence files that a user's paths, folders and list stand for. */
#pragma once

#include "io/string_table.h"

/* Tells a changed file from the same one. All zeros for what is not a regular file. */
struct file_stamp {
  uint64_t bytes;
  uint64_t modified; /* in nanoseconds */
};

struct genome_paths {
  struct string_table paths;
  struct found_file {
    struct file_stamp stamp;
    uint64_t mark; /* its identity_mark on rank 0 */
  } * files;
};

struct genome_sources {
  const char *const *paths;
  uint64_t path_count;
  const char *list;   /* optional */
  const char *output; /* optional: a file that must not be among them */
  bool keep_missing;  /* so that reading fails, and not listing */
};

/* Collective. Rank 0 looks, and all get the result. */
spate_status genome_paths_find(struct team *team, const struct genome_sources *sources,
                               struct pool *pool, struct genome_paths *found);

/* Collective. Refuses a file of this rank's share that differs from rank 0's copy. */
spate_status genome_paths_compare_copies(struct team *team, const struct genome_paths *found,
                                         struct share own);

/* Both say whether the name had such an ending. */
bool cut_packed_ending(struct text *name);
bool cut_sequence_ending(struct text *name);
