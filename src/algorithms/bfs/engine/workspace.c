/* All the memory that a breadth-first search works in. */
#include "src/algorithms/bfs/engine/traversal.h"

static spate_status equip_part(struct traversal *traversal, const struct shard_view *shard,
                               bool resident, struct part *part) {
  struct device *device = traversal->device;
  struct pool *pool = traversal->pool;
  const struct search_settings *settings = &traversal->settings;
  const struct layout *layout = &shard->layout;
  uint64_t rows = (uint64_t)layout->slice_words * 32;
  struct search *search = &part->search;
  *search =
      (struct search){.shard = *shard,
                      .visits = traversal->visits + (uint64_t)(part - traversal->parts) * rows,
                      .hub_degree = settings->hub_degree,
                      .queue_capacity = settings->queue_capacity,
                      .hub_capacity = settings->hub_capacity};
  TRY(DEVICE_ARRAY(device, pool, search->hub_queue, settings->hub_capacity));
  TRY(DEVICE_ARRAY(device, pool, search->word_counts, layout->words));
  TRY(DEVICE_ARRAY(device, pool, search->block_totals, scan_blocks(layout)));

  for (int side = 0; side < 2; side++)
    TRY(DEVICE_ARRAY(device, pool, part->visited[side], layout->words));
  for (int side = 0; side < (resident ? 2 : 1); side++) {
    TRY(DEVICE_ARRAY(device, pool, part->frontiers[side], layout->words));
    TRY(DEVICE_ARRAY(device, pool, part->queues[side], settings->queue_capacity));
  }
  for (int i = 0; i < 4; i++)
    TRY(device_create_mark(device, pool, &part->marks[i / 2][i % 2]));
  return SPATE_OK;
}

static spate_status equip_loops(struct traversal *traversal, bool resident) {
  struct device *device = traversal->device;
  struct pool *pool = traversal->pool;
  TRY(DEVICE_ZEROS(device, pool, traversal->records,
                   traversal->settings.record_capacity + COUNT_OF(traversal->report->records)));
  TRY(STAGING_ARRAY(device, pool, traversal->report, 1));
  if (resident) {
    TRY(DEVICE_ZEROS(device, pool, traversal->resident_state, 1));
    TRY(DEVICE_ARRAY(device, pool, traversal->offers,
                     round_up(traversal->settings.window_ids, WINDOW_UNIT)));
  }
  /* A one-hop step goes by supersteps, even where searches are resident. */
  return equip_shared_search(traversal);
}

static spate_status equip(spate_searcher *searcher, struct pool *pool, void *workspace) {
  struct traversal *traversal = workspace;
  struct device *device = searcher->device;
  const struct sharded_graph *sharded = &searcher->sharded;
  *traversal = (struct traversal){searcher, pool, device, sharded};
  traversal->settings = settings_for(device, sharded);
  TRY(team_broadcast(searcher->team, &traversal->settings, sizeof traversal->settings, 0));
  bool resident = programs_of(device)->run_resident && !sharded->simulated &&
                  searcher->context->info.exchange == SPATE_EXCHANGE_NONE;
  TRY(DEVICE_ARRAY(device, pool, traversal->visits, sharded->numbering.by_id.count));
  TRY(HOST_ARRAY(pool, traversal->parts, sharded->count));
  for (uint32_t index = 0; index < sharded->count; index++)
    TRY(equip_part(traversal, &sharded->shards[index], resident, &traversal->parts[index]));
  TRY(equip_loops(traversal, resident));
  return device_wait(device);
}

const struct workspace_type traversal_workspace = {sizeof(struct traversal), equip};
