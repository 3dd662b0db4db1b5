/* Which file an input is, and in which state, so that we can tell when it has changed. */
#pragma once

#include <sys/stat.h>

#include "base/error.h"

#define INPUT_CHANGED "%s changed while it was being read"

/* All zeros for what is missing, or is no regular file. Times are in nanoseconds. */
struct file_identity {
  uint64_t device;
  uint64_t inode;
  uint64_t bytes;
  uint64_t modified;
  uint64_t status_changed;
  uint64_t status; /* a hash of the links, the mode and the owners; never 0 for a file */
};

struct file_identity identity_of_stat(const struct stat *facts);
struct file_identity identity_of_descriptor(int descriptor);
struct file_identity identity_at(const char *path); /* "-" is standard input */

static inline bool is_same_file(const struct file_identity *a, const struct file_identity *b) {
  return a->status && b->status && a->device == b->device && a->inode == b->inode;
}

/* The same file, and not written in between. */
static inline bool is_same_version(const struct file_identity *a, const struct file_identity *b) {
  return is_same_file(a, b) && a->bytes == b->bytes && a->modified == b->modified;
}

/* The same on all hosts that share the file, which leaves out the device, but not for a copy. */
uint64_t identity_mark(const struct file_identity *identity);

/* A file that is open for reading. Whoever opened it closes it. */
struct input_file {
  const char *name;
  int descriptor;
  struct file_identity identity; /* when it was opened */
  uint64_t sample;               /* a hash of some of its bytes then, or of all if they are few */
  bool is_verified;              /* its reader checks all that it reads by checksums */
};

/* Call it before the first read. */
struct input_file input_file_of(const char *name, int descriptor);

/* Sets the message for an errno, and gives the status. */
spate_status fail_to_read(const char *name, int cause);

/* Gives 0, an errno, or -1 if the file ends too soon. */
int input_file_read(const struct input_file *file, char *to, uint64_t bytes, uint64_t offset);

/* Fails if the file has been written since then. To rename, replace or delete it is no change. */
spate_status input_file_check(const struct input_file *file);

/* Fails also if its name now leads elsewhere. Call it once others, such as HDF5 or the other ranks,
 * have opened that name, to be sure that they have the same file. */
spate_status input_file_check_name(const struct input_file *file);
