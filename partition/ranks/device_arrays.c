#include "partition/ranks/device_arrays.h"

#include <string.h>

spate_status device_lower_bound(struct device *device, const uint64_t *values, uint64_t count,
                                uint64_t key, uint64_t *index) {
  *index = 0;
  while (*index < count) {
    uint64_t middle = *index + (count - *index) / 2;
    uint64_t value;
    TRY(device_read_u64(device, values + middle, &value));
    if (value < key)
      *index = middle + 1;
    else
      count = middle;
  }
  return SPATE_OK;
}

spate_status device_read_sum(struct device *device, const uint64_t *slots, uint64_t *sum) {
  uint64_t values[SUM_SLOTS];
  TRY(device_download(device, values, slots, sizeof values));
  *sum = 0;
  for (size_t slot = 0; slot < SUM_SLOTS; slot++)
    *sum += values[slot];
  return SPATE_OK;
}

spate_status device_bring_to_host(struct device *device, struct pool *pool, void *pointer,
                                  uint64_t bytes) {
  void *on_device;
  char *on_host;
  memcpy(&on_device, pointer, sizeof on_device);
  if (!on_device || !device->is_gpu)
    return SPATE_OK;
  TRY(HOST_ARRAY(pool, on_host, bytes));
  TRY(device_download(device, on_host, on_device, bytes));
  pool_free(pool, on_device);
  memcpy(pointer, &on_host, sizeof on_host);
  return SPATE_OK;
}

spate_status device_copy_new(struct device *device, struct pool *pool, void *pointer,
                             const void *from, uint64_t bytes, const char *what) {
  void *on_device;
  TRY(device_allocate(device, pool, (void *)&on_device, bytes, 1, false, what));
  device_copy(device, on_device, from, bytes);
  memcpy(pointer, (void *)&on_device, sizeof on_device);
  return SPATE_OK;
}
