#include "src/algorithms/bfs/engine/settings.h"

#include "base/hooks.h"

enum { HUB_DEGREE = 256, GPU_PULLED_ROW = 128, CPU_PULLED_ROW = 4096 };

/* Every rank lists the whole frontier, so past a few million ids the list takes only a share. */
static uint32_t queue_capacity_for(uint64_t ids, uint32_t ranks) {
  enum { LEAST_QUEUE = 1 << 16, WHOLE_QUEUE = 1 << 22 };
  uint64_t wanted = max_u64(min_u64(ids / 8, WHOLE_QUEUE), ids / 8 / ranks);
  return (uint32_t)min_u64(ids, max_u64(LEAST_QUEUE, wanted));
}

/* A window's offers take half of the cache, which must keep the rows beside them. A skewed graph's
 * large levels are pulled, and short rows would be read again for too few offers. */
static uint32_t window_ids_for(const struct device *device, const struct sharded_graph *graph) {
  uint64_t ids = numbering_ids(&graph->numbering);
  uint64_t window = device->cache_bytes / 2 / sizeof(bit_id);
  bool pays = ids > window && !graph->numbering.skewed && graph->arcs > SHORT_ROW * ids;
  return pays ? (uint32_t)window : 0;
}

struct search_settings settings_for(const struct device *device,
                                    const struct sharded_graph *graph) {
  const struct numbering *numbering = &graph->numbering;
  const struct graph_facts *facts = &numbering->facts;
  uint64_t ids = numbering_ids(numbering);
  bool has_long_rows = max_u32(facts->longest_out, facts->longest_in) > GPU_PULLED_ROW;
  return (struct search_settings){
      .queue_capacity =
          hook_or(hooks.queue_capacity, queue_capacity_for(ids, numbering->layout.ranks)),
      .hub_capacity =
          hook_or(hooks.hub_capacity,
                  has_long_rows ? (uint32_t)(graph->largest_shard_arcs / HUB_DEGREE + 1024) : 1),
      .hub_degree = hook_or(hooks.hub_degree, HUB_DEGREE),
      .hub_percent = hook_or(hooks.hub_percent, 35),
      .most_listed_edges = hook_or(hooks.listed_edges, 1 << 21),
      .longest_pulled_row =
          hook_or(hooks.pulled_row, device->is_gpu ? GPU_PULLED_ROW : CPU_PULLED_ROW),
      .window_ids = hook_or(hooks.window_ids, window_ids_for(device, graph)),
      .burst_levels = hook_or(hooks.burst_levels, 64),
      .relay_blocks = hook_or(hooks.relay_blocks, device->is_gpu ? 32 : 1),
      .relay_capacity = hook_or(hooks.relay_capacity, 4096),
      .relay_frontier = device->is_gpu ? 1 << 16 : 128,
      .relay_after = hook_or(hooks.relay_after, 4),
      .record_capacity =
          hook_or(hooks.levels_per_launch,
                  (uint32_t)min_u64(facts->vertices + 2ULL,
                                    numbering->layout.ranks > 1 ? 1 << 11 : 1 << 16)),
      .table_mib = hook_or(hooks.table_mib, 1 << 10),
  };
}
