#include "io/input_identity.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "base/team.h"

/* The kernel's clock for files ticks every 10 ms at the slowest. */
enum { MOST_TICK_MILLISECONDS = 10 };

enum { SAMPLE_PIECES = 16, PIECE_BYTES = 1 << 14 };

static uint64_t nanoseconds_of(struct timespec time) {
  return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

struct file_identity identity_of_stat(const struct stat *facts) {
  if (!S_ISREG(facts->st_mode))
    return (struct file_identity){0};
  return (struct file_identity){
      facts->st_dev,
      facts->st_ino,
      (uint64_t)facts->st_size,
      nanoseconds_of(facts->st_mtim),
      nanoseconds_of(facts->st_ctim),
      HASH_OF(facts->st_nlink, facts->st_mode, facts->st_uid, facts->st_gid) | 1};
}

struct file_identity identity_of_descriptor(int descriptor) {
  struct stat facts;
  return fstat(descriptor, &facts) == 0 ? identity_of_stat(&facts) : (struct file_identity){0};
}

struct file_identity identity_at(const char *path) {
  struct stat facts;
  if (strcmp(path, "-") == 0)
    return identity_of_descriptor(STDIN_FILENO);
  return stat(path, &facts) == 0 ? identity_of_stat(&facts) : (struct file_identity){0};
}

uint64_t identity_mark(const struct file_identity *identity) {
  return HASH_OF(identity->inode, identity->bytes, identity->modified, identity->status_changed);
}

spate_status fail_to_read(const char *name, int cause) {
  if (cause == EISDIR)
    return FAIL(SPATE_ERROR_INPUT, "%s is a folder, not a file", name);
  return FAIL(cause == ENOMEM ? SPATE_ERROR_MEMORY : SPATE_ERROR_IO, "cannot read %s: %s", name,
              strerror(cause));
}

int input_file_read(const struct input_file *file, char *to, uint64_t bytes, uint64_t offset) {
  for (uint64_t done = 0; done < bytes;) {
    ssize_t got = pread(file->descriptor, to + done, bytes - done, (off_t)(offset + done));
    if (got == 0 || (got < 0 && errno != EINTR))
      return got ? errno : -1;
    done += got > 0 ? (uint64_t)got : 0;
  }
  return 0;
}

/* Pieces that are spread evenly from the file's first byte to its last. */
static uint64_t take_sample(const struct input_file *file) {
  char piece[PIECE_BYTES];
  uint64_t bytes = min_u64(PIECE_BYTES, file->identity.bytes);
  uint64_t pieces = min_u64(SAMPLE_PIECES, divide_up(file->identity.bytes, PIECE_BYTES));
  uint64_t hash = 0;
  for (uint64_t i = 0; i < pieces; i++) {
    uint64_t at = (file->identity.bytes - bytes) * i / max_u64(pieces - 1, 1);
    if (input_file_read(file, piece, bytes, at) == 0)
      hash = XXH3_64bits_withSeed(piece, bytes, hash);
  }
  return hash;
}

static bool is_of_this_tick(uint64_t time) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return time == nanoseconds_of(now);
}

struct input_file input_file_of(const char *name, int descriptor) {
  struct input_file file = {name, descriptor, identity_of_descriptor(descriptor)};
  /* A second write within one tick would leave the times as they are, so read only after it. */
  for (int i = 0; i < MOST_TICK_MILLISECONDS && is_of_this_tick(file.identity.status_changed); i++)
    usleep(1000);
  file.sample = take_sample(&file);
  return file;
}

static bool has_kept_its_name(const struct input_file *file) {
  struct file_identity named = identity_at(file->name);
  return is_same_file(&named, &file->identity);
}

/* A writer can set the time of modification back, as cp -p does, but not that of the status. As a
 * new name, link or mode moves that too, the contents must decide. Where they are not all checked,
 * there must also be such a cause to be seen. */
static bool hides_a_write(const struct input_file *file, const struct file_identity *now) {
  bool is_all_checked = file->is_verified || now->bytes <= (uint64_t)SAMPLE_PIECES * PIECE_BYTES;
  return take_sample(file) != file->sample ||
         (!is_all_checked && now->status == file->identity.status && has_kept_its_name(file));
}

spate_status input_file_check(const struct input_file *file) {
  const struct file_identity *then = &file->identity;
  if (!then->status)
    return SPATE_OK;
  struct file_identity now = identity_of_descriptor(file->descriptor);
  if (!is_same_version(&now, then) ||
      (now.status_changed != then->status_changed && hides_a_write(file, &now)))
    return FAIL(SPATE_ERROR_INPUT, INPUT_CHANGED, file->name);
  return SPATE_OK;
}

spate_status input_file_check_name(const struct input_file *file) {
  if (!has_kept_its_name(file))
    return FAIL(SPATE_ERROR_INPUT, "%s was moved or replaced just as it was opened; try again",
                file->name);
  return input_file_check(file);
}
