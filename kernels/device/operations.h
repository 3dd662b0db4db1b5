/* An operation is a kernel with a twin on each back end. Most do the same for each item below a
 * count, in any order and at once, and are written once for both:
 *
 *   struct scale_args { uint32_t *values; uint32_t factor; };
 *   OPERATION(scale, i) { args->values[i] *= args->factor; }
 *
 *   FOR_EACH(device, scale, count, .values = values, .factor = 3);
 *
 * The twins are made by the folder's cpu/twins.c and cuda/twins.cu, which include its headers. An
 * operation that needs more says DECLARE_OPERATION, and defines cpu_NAME and cuda_NAME itself. */
#pragma once

#include "base/atomic.h"
#include "kernels/device/device.h"

#define DECLARE_OPERATION(name)                                                                    \
  C_LINKAGE void cpu_##name(struct device *device, const struct name##_args *args,                 \
                            uint64_t count);                                                       \
  C_LINKAGE void cuda_##name(struct device *device, const struct name##_args *args, uint64_t count);

#define ITEM_FUNCTION(name, item)                                                                  \
  PORTABLE void name##_at(const struct name##_args *args, uint64_t item)

#define OPERATION(name, item)                                                                      \
  DECLARE_OPERATION(name)                                                                          \
  ITEM_FUNCTION(name, item)

#ifdef SPATE_HAVE_CUDA
#define TWIN(device, name) (*((device)->is_gpu ? &cuda_##name : &cpu_##name))
#else
#define TWIN(device, name) (*((void)(device), &cpu_##name))
#endif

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
