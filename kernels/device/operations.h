/* Operations with a twin on each back end. A family of them lists its names in its header:
 *
 *   struct scale_args { uint32_t *values; uint32_t factor; };
 *   PORTABLE void scale_at(const struct scale_args *args, uint64_t i) { ... }
 *   #define SCALE_OPERATIONS(X) X(scale)
 *   SCALE_OPERATIONS(DECLARE_OPERATION)
 *
 * and the folder's cpu/twins.c and cuda/twins.cu say SCALE_OPERATIONS(DEFINE_OPERATION).
 * That runs NAME_at for each item below a count, in any order and at
 * once. An operation that needs more defines cpu_NAME and cuda_NAME itself. */
#pragma once

#include "base/atomic.h"
#include "kernels/device/device.h"

#define DECLARE_OPERATION(name)                                                                    \
  C_LINKAGE void cpu_##name(struct device *device, const struct name##_args *args,                 \
                            uint64_t count);                                                       \
  C_LINKAGE void cuda_##name(struct device *device, const struct name##_args *args, uint64_t count);

#ifdef SPATE_HAVE_CUDA
#define TWIN(device, name) (*((device)->is_gpu ? &cuda_##name : &cpu_##name))
#else
#define TWIN(device, name) (*((void)(device), &cpu_##name))
#endif

/* FOR_EACH(device, NAME, count, .field = value, ...) */
#define FOR_EACH(device, name, count, ...)                                                         \
  TWIN(device, name)(device, &(struct name##_args){__VA_ARGS__}, count)

/* Some operations take a run of entries for an item, so that one atomic can serve them all. */
enum { ENTRIES_PER_RUN = 16 };

/* A sum is spread over this many slots, which the host adds up, to keep atomics apart. */
enum { SUM_SLOTS = 4096 };

PORTABLE void sum_add(uint64_t *slots, uint64_t item, uint64_t value) {
  if (value)
    atomic_add_u64(&slots[item % SUM_SLOTS], value);
}
