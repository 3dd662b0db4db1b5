#include "io/input_identity.h"

#include <time.h>
#include <unistd.h>

#include "base/team.h"

/* The kernel's clock for files ticks every 10 ms at the slowest. */
enum { MOST_TICK_MILLISECONDS = 10 };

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
  return file;
}

static bool has_kept_its_name(const struct input_file *file) {
  struct file_identity named = identity_at(file->name);
  return is_same_file(&named, &file->identity);
}

spate_status input_file_check(const struct input_file *file) {
  const struct file_identity *then = &file->identity;
  if (!then->status)
    return SPATE_OK;
  struct file_identity now = identity_of_descriptor(file->descriptor);
  /* A writer can set the time of modification back, as cp -p does, but not that of the status. */
  bool is_unexplained = now.status_changed != then->status_changed && now.status == then->status &&
                        has_kept_its_name(file);
  if (is_unexplained || !is_same_version(&now, then))
    return FAIL(SPATE_ERROR_INPUT, INPUT_CHANGED, file->name);
  return SPATE_OK;
}

spate_status input_file_check_name(const struct input_file *file) {
  if (!has_kept_its_name(file))
    return FAIL(SPATE_ERROR_INPUT, "%s was moved or replaced just as it was opened; try again",
                file->name);
  return input_file_check(file);
}
