#include "src/algorithms/multi_source/chunk.h"

spate_status distance_counts_extend(struct distance_counts *distances, uint64_t depth) {
  if (depth < distances->capacity)
    return SPATE_OK;
  uint64_t capacity = 2 * depth + 1;
  TRY(HOST_RESIZE(distances->pool, distances->counts, capacity));
  memset(distances->counts + distances->capacity, 0,
         (capacity - distances->capacity) * sizeof *distances->counts);
  distances->capacity = capacity;
  return SPATE_OK;
}
