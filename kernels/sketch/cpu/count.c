/* Pair counts by vector comparison of two rows. */
#include "base/vectorised.h"
#include "kernels/sketch/genome.h"

/* A block's references stay in the first cache while its queries pass through the second. */
enum { BLOCK_QUERIES = 64, BLOCK_REFERENCES = 4 };

static uint64_t bucket_bytes(const struct score_store *store) {
  return store->sketches * sizeof *store->scores;
}

static spate_status create_store(struct device *device, struct pool *pool,
                                 struct score_store *store) {
  store->sketch_stride = store->buckets;
  store->group_stride = GROUP_BUCKETS;
  return DEVICE_ARRAY(device, pool, store->scores, (uint64_t)store->sketches * store->buckets);
}

static void load(struct device *device, const struct score_store *store, const uint16_t *rows,
                 uint32_t first, uint32_t count) {
  device_copy(device, score_at(store, first, 0), rows,
              (uint64_t)count * store->buckets * sizeof *rows);
}

VECTORISED static uint64_t count_pair(const struct score_store *store, uint32_t query,
                                      uint32_t reference) {
  return count_scores(score_at(store, query, 0), score_at(store, reference, 0), store->buckets);
}

static void count_block(const struct score_store *store, const struct tile *tile, uint32_t top,
                        uint32_t left, uint64_t *counts) {
  uint32_t right = min_u32(left + BLOCK_REFERENCES, tile->references);
  for (uint32_t row = top; row < min_u32(top + BLOCK_QUERIES, tile->queries); row++) {
    for (uint32_t column = left; column < right; column++) {
      uint32_t query = tile->first_query + row;
      uint32_t reference = tile->first_reference + column;
      if (reference > query)
        counts[row * tile->pitch + column] = count_pair(store, query, reference);
    }
  }
}

static void count_tile(struct device *device, const struct score_store *store,
                       const struct tile *tile, uint64_t *counts) {
  (void)device;
#pragma omp parallel for collapse(2) schedule(dynamic, 8)
  for (uint32_t top = 0; top < tile->queries; top += BLOCK_QUERIES) {
    for (uint32_t left = 0; left < tile->references; left += BLOCK_REFERENCES)
      count_block(store, tile, top, left, counts);
  }
}

static void count_cells(struct device *device, const struct score_store *store,
                        const struct tile *tile, const uint64_t *cells, uint64_t count,
                        uint64_t *counts) {
  (void)device;
#pragma omp parallel for
  for (uint64_t i = 0; i < count; i++)
    counts[i] = count_pair(store, query_of(tile, cells[i]), reference_of(tile, cells[i]));
}

const struct count_operations cpu_count_operations = {
    .query_unit = 1,
    .tile_cells = 1 << 23,
    .bucket_bytes = bucket_bytes,
    .create_store = create_store,
    .load = load,
    .count_tile = count_tile,
    .count_cells = count_cells,
};
