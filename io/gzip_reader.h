/* The bytes of an open file, inflated if they are gzip. All members are read and verified. */
#pragma once

#include <isa-l/igzip_lib.h>

#include "io/piped_inputs.h"

enum gzip_result {
  GZIP_OK,
  GZIP_UNREADABLE /* see errno */,
  GZIP_TRUNCATED,
  GZIP_UNFINISHED /* BGZF that lacks its end marker */,
  GZIP_CORRUPT
};

/* Starts as all zeros, but for the descriptor. */
struct gzip_reader {
  int descriptor;
  bool started;
  bool is_gzip;
  bool in_member;
  bool owes_end_marker;
  struct fingerprint raw; /* of what has been read */
  struct inflate_state state;
  uint8_t packed[1 << 17];
};

/* `*count` is 0 only at the end. */
enum gzip_result gzip_read(struct gzip_reader *reader, void *buffer, uint32_t capacity,
                           size_t *count);
