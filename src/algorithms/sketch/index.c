/* Builds the index of equal scores, by sorting some buckets at a time. */
#include "src/algorithms/sketch/comparison.h"

enum { GPU_SLICE_KEYS = 1 << 25, CPU_SLICE_KEYS = 1 << 20, SCORE_BITS = 16 };

static uint32_t slice_buckets(const struct comparison *comparison) {
  uint32_t keys = comparison->context->device.is_gpu ? GPU_SLICE_KEYS : CPU_SLICE_KEYS;
  return min_u32(max_u32(keys / max_u32(comparison->store.sketches, 1), 1),
                 comparison->widest_shard);
}

uint64_t index_bytes(const struct comparison *comparison) {
  uint64_t sketches = comparison->store.sketches;
  return (sketches + comparison->queries) * comparison->widest_shard * sizeof(uint32_t) +
         3 * sketches * slice_buckets(comparison) * sizeof(uint64_t);
}

spate_status index_build(const struct comparison *comparison, struct pool *pool,
                         struct score_index *index) {
  SCOPED_POOL(scratch);
  struct device *device = &comparison->context->device;
  const struct select_operations *select = device->genome->select;
  const struct score_store *store = &comparison->store;
  uint64_t sketches = store->sketches;
  uint32_t most = slice_buckets(comparison);
  struct sort_arrays sorting = {0};
  *index = (struct score_index){comparison->queries, comparison->first_reference};
  TRY(DEVICE_ARRAY(device, pool, index->postings, sketches * store->buckets + POSTING_SLACK));
  TRY(DEVICE_ARRAY(device, pool, index->partners, (uint64_t)index->queries * store->buckets));
  TRY(DEVICE_ARRAY(device, &scratch, sorting.keys, sketches * most));
  TRY(DEVICE_ARRAY(device, &scratch, sorting.spare_keys, sketches * most));
  for (uint32_t first = 0; first < store->buckets; first += most) {
    struct index_slice slice = {first, min_u32(most, store->buckets - first), sorting.keys};
    select->write_keys(device, store, &slice);
    TRY(device->sort->sort(device, &sorting, sketches * slice.buckets,
                           SCORE_BITS + bit_width(slice.buckets - 1)));
    slice.keys = sorting.keys;
    select->write_postings(device, store, &slice, index);
  }
  return device_wait(device);
}
