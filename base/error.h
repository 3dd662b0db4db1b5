/* Failures travel up as a status, with their message kept per thread. */
#pragma once

#include "base/portable.h"
#include "spate/status.h"

enum { ERROR_MESSAGE_BYTES = 2048 };

/* Users' text must not break a line or steer a terminal. Turns C0, DEL and C1 into '?'. */
C_LINKAGE void make_printable(char *text, size_t length);

/* The arguments may include spate_error_message(), to put context around it. */
C_LINKAGE void error_set(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Records the message and gives the status: `return FAIL(SPATE_ERROR_INPUT, "...")`. */
#define FAIL(status, ...) (error_set(__VA_ARGS__), (status))

#define TRY(call)                                                                                  \
  do {                                                                                             \
    spate_status tried_ = (call);                                                                  \
    if (tried_ != SPATE_OK)                                                                        \
      return tried_;                                                                               \
  } while (0)

/* Copies a caller's option struct, which opens with its size. NULL gives zeros. */
C_LINKAGE spate_status options_adopt(void *ours, size_t our_size, const void *theirs);
