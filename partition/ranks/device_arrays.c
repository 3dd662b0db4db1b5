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

spate_status device_balanced_cut(struct device *device, const uint64_t *before, uint64_t count,
                                 uint32_t index, uint32_t parts, uint64_t *cut) {
  *cut = count;
  if (index == parts)
    return SPATE_OK;
  uint64_t total;
  TRY(device_read_u64(device, before + count, &total));
  return device_lower_bound(device, before, count, share_start(total, index, parts), cut);
}

spate_status device_reduce(struct team *team, struct device *device, void *values, uint64_t count,
                           MPI_Datatype type, MPI_Op operation) {
  if (team->size == 1)
    return SPATE_OK;
  SCOPED_POOL(scratch);
  int size;
  MPI_Type_size(type, &size);
  uint64_t item_size = (uint64_t)size;
  uint64_t most = min_u64(count, min_u64(team->round_bytes, 32U << 20) / item_size);
  char *piece;
  TRY(HOST_ARRAY(&scratch, piece, most * item_size));
  for (uint64_t done = 0; done < count; done += most) {
    uint64_t items = min_u64(most, count - done);
    char *place = (char *)values + done * item_size;
    TRY(device_download(device, piece, place, items * item_size));
    TRY(team_reduce(team, piece, items, type, operation));
    device_copy(device, place, piece, items * item_size);
  }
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
