#include "io/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <strings.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fault.h"
#include "base/launcher.h"
#include "io/tsv.h"

enum { PIECE_BYTES = 8 << 20 };

static _Atomic(const char *) pending_temporary;
static int standard_output = STDOUT_FILENO;

void output_move_standard(int descriptor) {
  standard_output = descriptor;
}

void spate_abandon_outputs(void) {
  const char *temporary = pending_temporary;
  if (temporary)
    unlink(temporary);
}

bool path_ends_with(const char *path, const char *ending) {
  size_t length = strlen(path);
  return length >= strlen(ending) && strcasecmp(path + length - strlen(ending), ending) == 0;
}

bool output_would_replace(const char *path, const char *input) {
  struct stat ours;
  struct stat theirs;
  return (is_standard_output(path) ? fstat(standard_output, &ours) == 0 && S_ISREG(ours.st_mode)
                                   : stat(path, &ours) == 0) &&
         (strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &theirs) : stat(input, &theirs)) == 0 &&
         ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
}

spate_status output_check(const char *path) {
  struct output_place place;
  if (is_standard_output(path))
    return inputs_check_output("the file behind standard output", NULL,
                               identity_of_descriptor(standard_output), &place.is_update);
  struct output_file probe;
  TRY(output_place_find(path, &place));
  TRY(output_place_create(&place, probe.temporary, &probe.descriptor));
  close(probe.descriptor);
  unlink(probe.temporary);
  return SPATE_OK;
}

/* Every rank learns the name, so that any survivor can remove the file. */
static spate_status begin(struct output_file *output, struct output_place *place) {
  if (output->team->rank == 0) {
    TRY(output_place_find(output->path, place));
    TRY(output_place_create(place, output->temporary, &output->descriptor));
    pending_temporary = output->temporary;
  }
  TRY(team_broadcast(output->team, output->temporary, PATH_MAX, 0));
  pending_temporary = output->temporary;
  return SPATE_OK;
}

spate_status output_write(struct team *team, const char *path, output_writer writer, void *user) {
  struct output_file output = {.team = team, .path = path, .descriptor = -1};
  if (is_standard_output(path)) {
    output.descriptor = team->rank == 0 ? standard_output : -1;
    TRY(team_agree(team, team->rank == 0 ? output_check(path) : SPATE_OK));
    return team_agree(team, writer(&output, user));
  }
  struct output_place place;
  spate_status status = team_agree(team, begin(&output, &place));
  if (status == SPATE_OK)
    status = team_agree(team, writer(&output, user));
  if (status == SPATE_OK && team->rank == 0)
    status = output_place_take(&place, output.temporary, output.descriptor);
  if (output.descriptor >= 0)
    close(output.descriptor);
  status = team_agree(team, status);
  if (status != SPATE_OK && *output.temporary)
    unlink(output.temporary);
  pending_temporary = NULL;
  return status;
}

spate_status output_may_write(const struct output_file *output) {
  return fault_strikes("write") ? fail_to_write(SPATE_ERROR_IO, output->path, ENOSPC) : SPATE_OK;
}

/* mpirun gives a rank a terminal even if its own output goes to a file. */
static bool goes_to_terminal(const struct output_file *output) {
  return output->team->size == 1 && is_standard_output(output->path) && launcher_local_rank() < 0 &&
         isatty(output->descriptor);
}

static spate_status put(const struct output_file *output, const char *data, uint64_t bytes) {
  SCOPED_POOL(scratch);
  if (bytes && goes_to_terminal(output)) {
    char *shown;
    TRY(HOST_ARRAY(&scratch, shown, bytes));
    tsv_put_printable(shown, data, bytes);
    data = shown;
  }
  for (uint64_t done = 0; done < bytes;) {
    TRY(output_may_write(output));
    ssize_t written = write(output->descriptor, data + done, bytes - done);
    if (written < 0 && errno == EAGAIN) /* whoever made a pipe may have left it so */
      (void)poll(&(struct pollfd){output->descriptor, POLLOUT}, 1, -1);
    else if (written < 0 && errno != EINTR)
      return fail_to_write(SPATE_ERROR_IO, output->path, errno);
    done += written > 0 ? (uint64_t)written : 0;
  }
  return SPATE_OK;
}

static spate_status append_piece(struct output_file *output, const char *data, uint64_t bytes) {
  SCOPED_POOL(scratch);
  uint64_t *counts;
  char *piece;
  uint64_t piece_bytes;
  TRY(HOST_ARRAY(&scratch, counts, (uint64_t)output->team->size));
  counts[0] = bytes;
  if (bytes && output->team->rank != 0)
    TRY(output_may_write(output));
  TRY(team_route(output->team, data, 1, counts, &scratch, (void **)&piece, &piece_bytes));
  return put(output, piece, piece_bytes);
}

spate_status output_append(struct output_file *output, const void *data, uint64_t bytes) {
  if (output->team->size == 1)
    return put(output, data, bytes);
  uint64_t first;
  uint64_t total;
  TRY(team_prefix(output->team, bytes, &first, &total));
  for (uint64_t start = 0; start < total; start += PIECE_BYTES) {
    uint64_t from = max_u64(start, first);
    uint64_t to = min_u64(start + PIECE_BYTES, first + bytes);
    TRY(from < to ? append_piece(output, (const char *)data + (from - first), to - from)
                  : append_piece(output, NULL, 0));
  }
  return SPATE_OK;
}

spate_status output_open_shared(const struct output_file *output, int *descriptor) {
  *descriptor = open(output->temporary, O_WRONLY | O_CLOEXEC);
  if (*descriptor < 0)
    return FAIL(SPATE_ERROR_IO, "cannot write %s: %s; all ranks must see the same folder",
                output->path, strerror(errno));
  return SPATE_OK;
}

spate_status output_reserve(const struct output_file *output, uint64_t bytes) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > limit.rlim_cur)
    return fail_to_write(SPATE_ERROR_IO, output->path, EFBIG);
  if (fallocate(output->descriptor, FALLOC_FL_KEEP_SIZE, 0, (off_t)bytes) != 0 &&
      (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
    return fail_to_write(SPATE_ERROR_IO, output->path, errno);
  return SPATE_OK;
}

/* A rank's cache may hold an old size, but not that of the rank that wrote the last byte. */
spate_status output_trim(const struct output_file *output) {
  struct stat found;
  if (stat(output->temporary, &found) != 0)
    return fail_to_write(SPATE_ERROR_IO, output->path, errno);
  uint64_t size = (uint64_t)found.st_size;
  TRY(team_max(output->team, &size));
  bool has_spare = output->team->rank == 0 && (uint64_t)found.st_blocks * 512 > size;
  if (has_spare && ftruncate(output->descriptor, (off_t)size) != 0)
    return fail_to_write(SPATE_ERROR_IO, output->path, errno);
  return SPATE_OK;
}
