#include "src/algorithms/bfs/engine/settings.h"

#include "base/tuning.h"

enum { HUB_DEGREE = 256, GPU_PULLED_ROW = 128, CPU_PULLED_ROW = 4096 };

/* Every rank lists the whole frontier, so past a few million ids the list takes only a share. */
static uint32_t queue_capacity_for(uint64_t ids, uint32_t ranks) {
  enum { LEAST_QUEUE = 1 << 16, WHOLE_QUEUE = 1 << 22 };
  uint64_t wanted = max_u64(min_u64(ids / 8, WHOLE_QUEUE), ids / 8 / ranks);
  return (uint32_t)min_u64(ids, max_u64(LEAST_QUEUE, wanted));
}

/* A window's offers take half of the cache. A skewed graph's large levels are pulled, and short
 * rows would be read again for too few offers. */
static uint32_t window_ids_for(const struct device *device, const struct sharded_graph *graph) {
  uint64_t ids = numbering_ids(&graph->numbering);
  uint64_t window = device->cache_bytes / 2 / sizeof(bit_id);
  bool pays = ids > window && !graph->numbering.skewed && graph->arcs > SHORT_ROW * ids;
  return pays ? (uint32_t)window : 0;
}

static struct search_settings defaults(const struct device *device,
                                       const struct sharded_graph *graph) {
  const struct numbering *numbering = &graph->numbering;
  const struct graph_facts *facts = &numbering->facts;
  uint64_t ids = numbering_ids(numbering);
  bool has_long_rows = max_u32(facts->longest_out, facts->longest_in) > GPU_PULLED_ROW;
  return (struct search_settings){
      .queue_capacity = queue_capacity_for(ids, numbering->layout.ranks),
      .hub_capacity = has_long_rows ? (uint32_t)(graph->largest_shard_arcs / HUB_DEGREE + 1024) : 1,
      .hub_degree = HUB_DEGREE,
      .hub_percent = 35,
      .most_listed_edges = 1 << 21,
      .longest_pulled_row = device->is_gpu ? GPU_PULLED_ROW : CPU_PULLED_ROW,
      .window_ids = window_ids_for(device, graph),
      .burst_levels = 64,
      .relay_blocks = device->is_gpu ? 32 : 2,
      .relay_capacity = 4096,
      .relay_frontier = device->is_gpu ? 1 << 16 : 512,
      .relay_after = 4,
      .record_capacity = (uint32_t)min_u64(facts->vertices + 2ULL,
                                           numbering->layout.ranks > 1 ? 1 << 11 : 1 << 16),
      .table_mib = 1 << 10,
  };
}

spate_status settings_read(spate_context *context, const struct sharded_graph *graph,
                           struct search_settings *settings) {
  *settings = defaults(&context->device, graph);
  const struct {
    const char *name;
    uint32_t least;
    uint32_t most;
    uint32_t *value;
  } variables[] = {
      {"SPATE_QUEUE_CAPACITY", 1, UINT32_MAX, &settings->queue_capacity},
      {"SPATE_HUB_CAPACITY", 1, INT32_MAX, &settings->hub_capacity},
      {"SPATE_HUB_DEGREE", 1, 1 << 20, &settings->hub_degree},
      {"SPATE_HUB_PERCENT", 0, 99, &settings->hub_percent},
      {"SPATE_LISTED_EDGES", 0, INT32_MAX, &settings->most_listed_edges},
      {"SPATE_PULLED_ROW", 1, 1 << 30, &settings->longest_pulled_row},
      {"SPATE_WINDOW_IDS", 0, 1 << 24, &settings->window_ids},
      {"SPATE_BURST_LEVELS", 0, 1 << 16, &settings->burst_levels},
      {"SPATE_RELAY_BLOCKS", 0, 1024, &settings->relay_blocks},
      {"SPATE_RELAY_CAPACITY", 1, 1 << 16, &settings->relay_capacity},
      {"SPATE_RELAY_FRONTIER", 0, 1 << 20, &settings->relay_frontier},
      {"SPATE_RELAY_AFTER", 1, INT32_MAX, &settings->relay_after},
      {"SPATE_LEVELS_PER_LAUNCH", 2, 1 << 20, &settings->record_capacity},
      {"SPATE_TABLE_MIB", 0, UINT32_MAX, &settings->table_mib},
  };
  for (size_t i = 0; i < COUNT_OF(variables); i++)
    TRY(tuning_read_u32(variables[i].name, variables[i].least, variables[i].most,
                        variables[i].value));
  return team_broadcast(&context->team, settings, sizeof *settings, 0);
}
