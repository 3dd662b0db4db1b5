/* What the host does with arrays in device memory. All is local. */
#pragma once

#include "base/team.h"
#include "kernels/device/operations.h"

static inline spate_status device_read_u64(struct device *device, const uint64_t *at,
                                           uint64_t *value) {
  return device_download(device, value, at, sizeof *value);
}

/* Turns `count` counts, and one more place after them, into their offsets and their total. */
static inline spate_status device_scan(struct device *device, uint64_t *counts, uint64_t count,
                                       uint64_t *total) {
  TRY(device->sort->scan(device, counts, count + 1));
  return device_read_u64(device, counts + count, total);
}

/* The first index whose value is `key` or more, in an ascending array. */
spate_status device_lower_bound(struct device *device, const uint64_t *values, uint64_t count,
                                uint64_t key, uint64_t *index);

/* Adds up SUM_SLOTS slots. */
spate_status device_read_sum(struct device *device, const uint64_t *slots, uint64_t *sum);

/* Leaves a host copy in place of a device array of the pool. `pointer` is its address. */
spate_status device_bring_to_host(struct device *device, struct pool *pool, void *pointer,
                                  uint64_t bytes);

#define BRING_TO_HOST(device, pool, array, count)                                                  \
  device_bring_to_host(device, pool, (void *)&(array), (count) * sizeof *(array))

/* The reverse: points `array` at a copy on the device. */
spate_status device_copy_new(struct device *device, struct pool *pool, void *pointer,
                             const void *from, uint64_t bytes, const char *what);

#define DEVICE_COPY(device, pool, array, from, count)                                              \
  device_copy_new(device, pool, (void *)&(array), from, (count) * sizeof *(array), #array)
