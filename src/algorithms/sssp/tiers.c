/* How the tiers of kernels/sssp/sweep.h divide a row, and how many lanes each has. */
#include "src/algorithms/sssp/sssp.h"

static void aim_tier(const struct sssp *sssp, struct tiers *tiers) {
  static const uint32_t ends[] = {FIRST_TIER_ARCS, FIRST_TIER_ARCS + SECOND_TIER_ARCS, UINT32_MAX};
  struct sweep *sweep = &tiers->sweep;
  sweep->from = sweep->to;
  sweep->to = sssp->device->is_gpu ? ends[tiers->tier] : UINT32_MAX;
  sweep->longer = sssp->long_rows[tiers->tier & 1];
  sweep->longer_count = &sssp->search.counters->long_rows[tiers->tier & 1];
}

static bool has_rows_over(const struct sssp *sssp, uint32_t length) {
  const struct graph_facts *facts = &sssp->searcher->sharded.numbering.facts;
  return max_u32(facts->longest_in, facts->longest_out) > length;
}

struct tiers first_tier(const struct sssp *sssp, struct some_vertices vertices, uint64_t count) {
  struct tiers tiers = {{sssp->search, vertices, .lanes = 1, .groups = 1}, count};
  tiers.sweep.search.unshared = (struct own_list){0};
  aim_tier(sssp, &tiers);
  if (has_rows_over(sssp, tiers.sweep.to))
    device_fill(sssp->device, tiers.sweep.longer_count, 0, sizeof sssp->counters->long_rows);
  return tiers;
}

void next_tier(const struct sssp *sssp, struct tiers *tiers) {
  enum { THREADS_PER_PROCESSOR = 2048 };
  static const uint32_t lanes[] = {32, 2048};
  struct sweep *sweep = &tiers->sweep;
  tiers->items = 0;
  if (!has_rows_over(sssp, sweep->to))
    return;
  sweep->vertices = listed_vertices(sweep->longer);
  sweep->listed = sweep->longer_count;
  sweep->lanes = lanes[tiers->tier++];
  tiers->items = (uint64_t)sssp->device->processors * THREADS_PER_PROCESSOR;
  sweep->groups = (uint32_t)(tiers->items / sweep->lanes);
  aim_tier(sssp, tiers);
}
