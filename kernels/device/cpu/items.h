/* The processor's loop over an operation's items. See operations.h. */
#pragma once

#include "kernels/device/operations.h"

enum { ITEMS_PER_TASK = 1024 };

#define PARALLEL_TASKS _Pragma("omp parallel for schedule(dynamic) if (count > ITEMS_PER_TASK)")

/* Defines a twin from `name##_task`. Even a parallel loop that is not taken makes a system call. */
#define DEFINE_TASKS(name)                                                                         \
  void cpu_##name(struct device *device, const struct name##_args *args, uint64_t count) {         \
    (void)device;                                                                                  \
    if (count <= ITEMS_PER_TASK) {                                                                 \
      name##_task(args, 0, count);                                                                 \
      return;                                                                                      \
    }                                                                                              \
    PARALLEL_TASKS for (uint64_t first = 0; first < count; first += ITEMS_PER_TASK)                \
        name##_task(args, first, min_u64(first + ITEMS_PER_TASK, count));                          \
  }

#define DEFINE_OPERATION(name)                                                                     \
  __attribute__((noinline)) static void name##_task(const struct name##_args *args,                \
                                                    uint64_t first, uint64_t end) {                \
    const struct name##_args own = *args; /* no store can alias a local copy */                    \
    for (uint64_t i = first; i < end; i++)                                                         \
      name##_at(&own, i);                                                                          \
  }                                                                                                \
  DEFINE_TASKS(name)
