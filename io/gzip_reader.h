/* The bytes of an open file, inflated if they are gzip. All members are read and verified. */
#pragma once

#include <isa-l/igzip_lib.h>

#include "io/input_identity.h"
#include "io/piped_inputs.h"

/* Starts as all zeros, but for the first two fields. */
struct gzip_reader {
  const char *name;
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
spate_status gzip_read(struct gzip_reader *reader, void *buffer, uint32_t capacity, size_t *count);
