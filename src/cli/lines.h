/* The lines of QUERIES, on all ranks. Rank 0 reads them, and passes each on as soon as it is whole,
 * where a line_reader would wait to fill its buffer. Any line end will do. */
#pragma once

#include "base/team.h"
#include "io/input_identity.h"
#include "io/piped_inputs.h"
#include "io/text.h"

struct lines {
  struct pool pool;
  struct team *team;
  const char *path;
  uint64_t number; /* of the latest, from 1 */
  char *buffer;

  /* On rank 0. */
  struct input_file file;
  size_t capacity;
  size_t filled;
  size_t taken;
  bool follows_return; /* so that a line feed ends no line */
  bool ended;
  struct fingerprint read;
};

/* Collective. "-" is standard input. A named pipe need have no writer yet. Close them even if it
 * fails. */
spate_status lines_open(struct lines *lines, struct team *team, const char *path);
void lines_close(struct lines *lines);

/* Collective. Waits for any time. `start` is NULL after the last, and valid until the next. */
spate_status lines_next(struct lines *lines, struct text *line);

/* On rank 0. Whether that file is theirs, or seems to feed their pipe. */
bool lines_come_from(const struct lines *lines, const char *path);
