/* Ranks that open one path may find different files there, such as each node's own copy. */
#pragma once

#include "base/team.h"
#include "io/input_identity.h"

#define COPIES_DIFFER                                                                              \
  "%s is not the same on rank %d as on rank %d; copy it to every node again, or use a shared "     \
  "folder"

/* Runs of bytes that need no comparing, as the rest of the file holds their checksums. */
struct guarded_bytes {
  struct share *runs;
  uint64_t count;
};

/* Collective. Refuses copies that differ. It reads nothing if all ranks have one file, and
 * otherwise each copy once, shared among its ranks. */
spate_status input_compare_copies(struct team *team, const struct input_file *file,
                                  struct guarded_bytes guarded);

/* Local. Of the whole contents of a regular file, or 0 if it is none or cannot be read. */
uint64_t input_hash_at(const char *path);
