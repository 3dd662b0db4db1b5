/* The processor's loop over an operation's items. See operations.h. */
#pragma once

#include "kernels/device/operations.h"

enum { ITEMS_PER_TASK = 1024 };

#define PARALLEL_TASKS _Pragma("omp parallel for schedule(dynamic) if (count > ITEMS_PER_TASK)")

#define DEFINE_OPERATION(name)                                                                     \
  void cpu_##name(struct device *device, const struct name##_args *args, uint64_t count) {         \
    (void)device;                                                                                  \
    PARALLEL_TASKS for (uint64_t first = 0; first < count; first += ITEMS_PER_TASK) {              \
      const struct name##_args own = *args; /* no store can alias a local copy */                  \
      uint64_t end = min_u64(first + ITEMS_PER_TASK, count);                                       \
      for (uint64_t i = first; i < end; i++)                                                       \
        name##_at(&own, i);                                                                        \
    }                                                                                              \
  }
