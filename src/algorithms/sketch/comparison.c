/* Sizes a comparison, and gives each rank its buckets of the sketches. */
#include "src/algorithms/sketch/comparison.h"

#include <math.h>

#include "base/hooks.h"

enum {
  MOST_TILE_QUERIES = 4096,
  CELL_BYTES = 20, /* counts, matches, candidates and kept pairs */
  LOAD_BYTES = 8 << 20,
  TILES_PER_GROUP = 4,
};

uint32_t least_matches(const struct thresholds *least) {
  return max_u32(least->matches, (uint32_t)ceil(least->wkid * LEAST_WKID_DIVISOR));
}

static void count_pairs(const struct comparison_request *request, struct comparison *comparison) {
  uint32_t references = (uint32_t)request->references->all.names.count;
  uint32_t partners = references;
  if (request->queries) {
    comparison->queries = (uint32_t)request->queries->all.names.count;
    comparison->first_reference = comparison->choosers = comparison->queries;
    comparison->pairs = (uint64_t)comparison->queries * references;
  } else {
    partners = comparison->queries = references - (references > 0);
    comparison->choosers = references;
    comparison->pairs = (uint64_t)partners * references / 2;
  }
  comparison->store.sketches = comparison->first_reference + references;
  comparison->store.most_queries = min_u32(max_u32(comparison->queries, 1), MOST_TILE_QUERIES);
  comparison->places = request->top < partners ? request->top : 0;
}

static uint64_t row_cells(const struct comparison *comparison) {
  return round_up(comparison->store.sketches - comparison->first_reference + 1ULL, PITCH_UNIT);
}

/* A tile holds whole rows, leaves half of the spare memory alone, and gives each group several. */
static spate_status size_tiles(struct comparison *comparison) {
  const struct count_operations *count = comparison->context->device.genome->count;
  const struct bucket_grid *grid = &comparison->grid;
  uint64_t row = row_cells(comparison);
  uint64_t cells = max_u64(count->tile_cells, row * count->query_unit);
  cells = min_u64(cells, row * comparison->store.most_queries);
  if (grid->groups > 1)
    cells = min_u64(cells, comparison->pairs / grid->groups / TILES_PER_GROUP);
  cells = hooks.tile_cells == NO_HOOK ? cells : hooks.tile_cells;
  cells = min_u64(cells, grid->spare_bytes / 2 / CELL_BYTES);
  TRY(team_reduce(grid->everyone, &cells, 1, MPI_UINT64_T, MPI_MIN));
  comparison->tile_cells = max_u64(cells, row);
  comparison->spare_bytes = grid->spare_bytes - (comparison->tile_cells - row) * CELL_BYTES;
  return SPATE_OK;
}

/* Each piece of a run goes to all ranks, which keep their own buckets of it. */
static spate_status load_table(struct comparison *comparison, const struct sketch_table *table,
                               uint32_t first) {
  SCOPED_POOL(scratch);
  struct team *team = &comparison->context->team;
  struct device *device = &comparison->context->device;
  const struct bucket_grid *grid = &comparison->grid;
  uint64_t buckets = table->made.scheme.buckets;
  uint64_t most = min_u64(LOAD_BYTES / sizeof(uint16_t) / buckets, table->all.names.count);
  uint16_t *received, *staged, *uploaded;
  TRY(HOST_ARRAY(&scratch, received, most * buckets));
  TRY(STAGING_ARRAY(device, &scratch, staged, most * grid->buckets));
  TRY(DEVICE_ARRAY(device, &scratch, uploaded, most * grid->buckets));
  for (uint64_t i = 0; i < table->run_count; i++) {
    const struct sketch_run *run = &table->runs[i];
    for (uint64_t done = 0; done < run->count; done += most) {
      uint64_t count = min_u64(most, run->count - done);
      uint16_t *rows =
          run->owner == team->rank ? (uint16_t *)run->scores + done * buckets : received;
      TRY(team_broadcast(team, rows, count * buckets * sizeof *rows, run->owner));
      for (uint64_t row = 0; row < count; row++)
        memcpy(staged + row * grid->buckets, rows + row * buckets + grid->first_bucket,
               grid->buckets * sizeof *rows);
      device_copy(device, uploaded, staged, count * grid->buckets * sizeof *rows);
      device->genome->count->load(device, &comparison->store, uploaded,
                                  first + (uint32_t)(run->first + done), (uint32_t)count);
      TRY(device_wait(device));
    }
  }
  return SPATE_OK;
}

spate_status comparison_open(spate_context *context, const struct comparison_request *request,
                             struct comparison *comparison) {
  const struct count_operations *count = context->device.genome->count;
  struct score_store *store = &comparison->store;
  *comparison =
      (struct comparison){.context = context, .least = request->least, .shares = request->shares};
  count_pairs(request, comparison);
  uint32_t buckets = request->references->made.scheme.buckets;
  struct grid_demand demand = {
      .shards = request->shards,
      .buckets = buckets,
      .bytes_per_bucket = count->bucket_bytes(store),
      .other_bytes = row_cells(comparison) * CELL_BYTES +
                     (uint64_t)comparison->choosers * comparison->places * sizeof(uint64_t) +
                     min_u64(LOAD_BYTES, store->sketches * sizeof(uint16_t) * buckets),
  };
  TRY(bucket_grid_open(context, &demand, &comparison->grid));
  TRY(size_tiles(comparison));
  comparison->widest_shard =
      (uint32_t)round_up(divide_up(buckets, comparison->grid.shards), GROUP_BUCKETS);
  store->buckets = comparison->grid.buckets;
  TRY(count->create_store(&context->device, &comparison->pool, store));
  if (request->shares) {
    TRY(DEVICE_ARRAY(&context->device, &comparison->pool, comparison->device_shares,
                     store->sketches));
    device_copy(&context->device, comparison->device_shares, request->shares,
                store->sketches * sizeof *request->shares);
  }
  if (request->queries)
    TRY(load_table(comparison, request->queries, 0));
  return load_table(comparison, request->references, comparison->first_reference);
}

void comparison_close(struct comparison *comparison) {
  bucket_grid_close(&comparison->grid);
  pool_release(&comparison->pool);
}
