/* What a sample of the pairs says about the whole comparison. */
#include "base/host.h"
#include "src/algorithms/sketch/comparison.h"

enum {
  SAMPLES = 4096,
  TRUSTED_HITS = 32,
  KEPT_PAIR_BYTES = 48, /* its id and counts, while they grow, move and are sorted */
};
static const double MANY_PAIRS = 1e8;

static uint64_t sample_cell(const struct comparison *comparison, uint64_t sample) {
  uint64_t sketches = comparison->store.sketches;
  uint64_t one = random_u64(1, sample);
  uint64_t other = random_u64(2, sample);
  if (comparison->first_reference)
    return one % comparison->queries * sketches + comparison->first_reference +
           other % (sketches - comparison->first_reference);
  one %= sketches;
  other %= sketches - 1;
  other += other >= one;
  return min_u64(one, other) * sketches + max_u64(one, other);
}

static spate_status count_sample(struct comparison *comparison, uint64_t *counts) {
  SCOPED_POOL(scratch);
  struct device *device = &comparison->context->device;
  uint32_t sketches = comparison->store.sketches;
  struct tile everything = {0, comparison->queries, 0, sketches, sketches};
  uint64_t *cells, *sums;
  TRY(DEVICE_ARRAY(device, &scratch, cells, SAMPLES));
  TRY(DEVICE_ARRAY(device, &scratch, sums, SAMPLES));
  for (uint64_t i = 0; i < SAMPLES; i++)
    counts[i] = sample_cell(comparison, i);
  device_copy(device, cells, counts, SAMPLES * sizeof *cells);
  device->genome->count->count_cells(device, &comparison->store, &everything, cells, SAMPLES, sums);
  TRY(bucket_grid_sum(&comparison->grid, sums, SAMPLES));
  return device_download(device, counts, sums, SAMPLES * sizeof *sums);
}

static spate_status check_result_size(const struct comparison *comparison, double kept) {
  spate_context *context = comparison->context;
  if (comparison->places || kept < MANY_PAIRS)
    return SPATE_OK;
  double room = (double)host_free_bytes("", (uint64_t)context->node_ranks);
  double needed = kept * KEPT_PAIR_BYTES / context->team.size;
  if (needed > room)
    return FAIL(SPATE_ERROR_MEMORY,
                "about %.2g pairs would be kept, which takes %.0f bytes on each rank, and %.0f are "
                "free; use --top, a higher --min-ani or more nodes",
                kept, needed, room);
  team_warn(&context->team, "about %.2g pairs will be kept; --top or --min-ani would keep fewer",
            kept);
  return SPATE_OK;
}

spate_status comparison_forecast(struct comparison *comparison, enum pair_method *method) {
  const struct select_operations *select = comparison->context->device.genome->select;
  uint64_t counts[SAMPLES];
  uint64_t matches = 0;
  uint64_t hits = 0;
  TRY(count_sample(comparison, counts));
  for (size_t i = 0; i < SAMPLES; i++) {
    matches += equal_of(counts[i]);
    uint64_t cell = sample_cell(comparison, i);
    hits +=
        passes(&comparison->least, counts[i],
               pair_completeness(comparison->shares, (uint32_t)(cell / comparison->store.sketches),
                                 (uint32_t)(cell % comparison->store.sketches)));
  }
  double pairs = (double)comparison->pairs;
  if (hits >= TRUSTED_HITS)
    TRY(check_result_size(comparison, pairs * (double)hits / SAMPLES));

  /* Each group would build the whole index, but takes only its share of the pairs. */
  double buckets = (double)comparison->widest_shard * comparison->grid.shards;
  double indexed =
      select->posting_cost * buckets * comparison->store.sketches * comparison->grid.groups +
      select->match_cost * pairs * (double)matches / SAMPLES;
  if (!least_matches(&comparison->least) || index_bytes(comparison) > comparison->spare_bytes)
    *method = METHOD_EXHAUSTIVE;
  if (*method == METHOD_CHEAPEST)
    *method = indexed < buckets * pairs ? METHOD_INDEXED : METHOD_EXHAUSTIVE;
  return SPATE_OK;
}
