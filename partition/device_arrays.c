#include "partition/device_arrays.h"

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

spate_status device_read_tally(struct device *device, const uint64_t *slots, uint64_t *sum) {
  uint64_t values[TALLY_SLOTS];
  TRY(device_download(device, values, slots, sizeof values));
  *sum = 0;
  for (size_t slot = 0; slot < TALLY_SLOTS; slot++)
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
