#include "src/cli/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/output_file.h"
#include "io/table/line_reader.h"
#include "src/cli/frame.h"

enum { FIRST_CAPACITY = 1 << 16, MOST_LINE_MIB = 16 };

static spate_status open_file(struct lines *lines) {
  const char *name = input_name(lines->path);
  struct stat found;
  int descriptor = name == lines->path ? open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                                       : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
  if (descriptor < 0)
    return CLI_MISUSE("cannot open %s: %s", name, strerror(errno));
  lines->file = input_file_of(name, descriptor);
  if (fstat(descriptor, &found) == 0 && S_ISDIR(found.st_mode))
    return fail_to_read(name, EISDIR);
  lines->capacity = FIRST_CAPACITY;
  return HOST_ARRAY(&lines->pool, lines->buffer, lines->capacity);
}

spate_status lines_open(struct lines *lines, struct team *team, const char *path) {
  *lines = (struct lines){.team = team, .path = path, .file.descriptor = -1};
  return team_finish(team, team->rank == 0 ? open_file(lines) : SPATE_OK);
}

void lines_close(struct lines *lines) {
  if (lines->file.descriptor >= 0)
    close(lines->file.descriptor);
  pool_release(&lines->pool);
}

static spate_status make_room(struct lines *lines) {
  lines->filled -= lines->taken;
  memmove(lines->buffer, lines->buffer + lines->taken, lines->filled);
  lines->taken = 0;
  if (lines->filled < lines->capacity)
    return SPATE_OK;
  if (lines->capacity >= (size_t)MOST_LINE_MIB << 20) {
    ERROR_AT(lines->file.name, lines->number + 1,
             "the line is longer than %d MiB; give so many ids with --sources", MOST_LINE_MIB);
    return SPATE_ERROR_INPUT;
  }
  lines->capacity *= 2;
  return HOST_RESIZE(&lines->pool, lines->buffer, lines->capacity);
}

/* Takes what is there, or comes well within the time-out. */
static spate_status read_some(struct lines *lines) {
  int milliseconds = (int)ceil(1e3 * fmin(1, lines->team->timeout_seconds / 4));
  TRY(make_room(lines));
  if (poll(&(struct pollfd){lines->file.descriptor, POLLIN}, 1, milliseconds) <= 0)
    return SPATE_OK;
  char *fresh = lines->buffer + lines->filled;
  ssize_t got = read(lines->file.descriptor, fresh, lines->capacity - lines->filled);
  if (got < 0)
    return errno == EAGAIN || errno == EINTR ? SPATE_OK : fail_to_read(lines->file.name, errno);
  fingerprint_add(&lines->read, fresh, (uint64_t)got);
  lines->filled += (size_t)got;
  lines->ended = got == 0;
  return input_file_check(&lines->file);
}

/* Says whether the buffer had one. */
static bool take_line(struct lines *lines, struct text *line) {
  if (lines->follows_return && lines->taken < lines->filled) {
    lines->taken += lines->buffer[lines->taken] == '\n';
    lines->follows_return = false;
  }
  size_t end = lines->taken;
  while (end < lines->filled && lines->buffer[end] != '\n' && lines->buffer[end] != '\r')
    end++;
  bool has_end = end < lines->filled;
  if (!has_end && (!lines->ended || end == lines->taken))
    return false;
  *line = (struct text){lines->buffer + lines->taken, end - lines->taken};
  lines->follows_return = has_end && lines->buffer[end] == '\r';
  lines->taken = end + has_end;
  return true;
}

/* While no line comes, rank 0 tells its peers so now and then. They thus time out only if it is
 * stuck, and wait in the job's vote, which naps longer than the team's. */
static spate_status wait_for_line(struct lines *lines, struct text *line) {
  spate_status status = SPATE_OK;
  for (uint64_t is_idle = true; is_idle; job_and(&is_idle, 1)) {
    if (lines->team->rank > 0)
      continue;
    if (!take_line(lines, line) && !lines->ended)
      status = read_some(lines);
    is_idle = status == SPATE_OK && !line->start && !take_line(lines, line) && !lines->ended;
  }
  return status;
}

static spate_status share_line(struct lines *lines, struct text *line) {
  TRY(wait_for_line(lines, line));
  uint64_t size = line->start ? line->length + 1 : 0;
  TRY(team_broadcast(lines->team, &size, sizeof size, 0));
  if (size == 0)
    return SPATE_OK;
  if (lines->team->rank > 0) {
    TRY(HOST_RESIZE(&lines->pool, lines->buffer, size));
    *line = (struct text){lines->buffer, size - 1};
  }
  lines->number++;
  return team_broadcast(lines->team, (void *)line->start, line->length, 0);
}

spate_status lines_next(struct lines *lines, struct text *line) {
  *line = (struct text){0};
  TRY(team_finish(lines->team, share_line(lines, line)));
  /* Files that were joined by cat may have a byte-order mark on any line. */
  if (line->length >= 3 && memcmp(line->start, "\xEF\xBB\xBF", 3) == 0)
    *line = (struct text){line->start + 3, line->length - 3};
  return SPATE_OK;
}

bool lines_come_from(const struct lines *lines, const char *path) {
  if (output_would_replace(path, lines->path))
    return true;
  if (lines->file.identity.status || !identity_at(path).status)
    return false;
  char start[sizeof lines->read.start];
  uint64_t bytes = min_u64(lines->read.bytes, sizeof start);
  struct input_file file = {path, open(path, O_RDONLY | O_CLOEXEC)};
  if (file.descriptor < 0)
    return false;
  bool starts_alike =
      input_file_read(&file, start, bytes, 0) == 0 && memcmp(start, lines->read.start, bytes) == 0;
  close(file.descriptor);
  return starts_alike;
}
