/* Tuning values that experiments and tests can switch. None of them changes a result. */
#pragma once

#include "base/error.h"

/* Leaves `*value` alone unless the environment variable `name` is set, to a whole number from
 * `least` to `most`. Anything else in it is an error. */
C_LINKAGE spate_status tuning_read(const char *name, uint64_t least, uint64_t most,
                                   uint64_t *value);
C_LINKAGE spate_status tuning_read_u32(const char *name, uint32_t least, uint32_t most,
                                       uint32_t *value);
