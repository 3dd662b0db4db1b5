/* All the memory that a breadth-first search works in. */
#include "src/algorithms/bfs/engine/traversal.h"

#include "kernels/bfs/nearest.h"
#include "src/searcher/route.h"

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
  spate_context *context = searcher->context;
  if (!context->plan_cache)
    TRY(plan_cache_create(&context->pool, device, &context->plan_cache));
  traversal->settings = settings_for(device, sharded);
  TRY(team_broadcast(searcher->team, &traversal->settings, sizeof traversal->settings, 0));
  bool resident =
      programs_of(device)->run_resident && !sharded->simulated && !has_exchange(searcher);
  TRY(DEVICE_ARRAY(device, pool, traversal->visits, sharded->numbering.by_id.count));
  TRY(HOST_ARRAY(pool, traversal->parts, sharded->count));
  for (uint32_t index = 0; index < sharded->count; index++)
    TRY(equip_part(traversal, &sharded->shards[index], resident, &traversal->parts[index]));
  TRY(equip_loops(traversal, resident));
  return device_wait(device);
}

const struct workspace_type traversal_workspace = {sizeof(struct traversal), equip};

/* What a GPU's workspace has beyond the counting device's. */
static uint64_t gpu_only_bytes(const struct dry_run *run, const struct traversal *traversal) {
  const struct layout *layout = &run->footprint.layout;
  uint64_t ids = 32ULL * layout->words;
  if (layout->ranks > 1) /* its relays are wider */
    return 2 * sizeof(bit_id) * gathered_relay_ids(layout);
  /* A resident search keeps a second frontier and queue. It may push by windows, of half the cache,
   * which is up to 128 MiB on today's cards. */
  bool has_windows = !run->shape->skewed && run->shape->arcs > SHORT_ROW * ids;
  return ids / 8 + traversal->settings.queue_capacity * sizeof(bit_id) +
         (has_windows ? min_u64(ids * sizeof(bit_id), 64 << 20) : 0);
}

/* `finishing` is what the tree takes for a while before it is exported. */
static spate_status dry_tree(struct dry_run *run, bool has_origins, uint64_t finishing) {
  SCOPED_POOL(pool);
  const struct graph_shape *shape = run->shape;
  const struct footprint *footprint = &run->footprint;
  struct traversal traversal;
  TRY(equip(&run->searcher, &pool, &traversal));
  uint64_t tree = footprint->slab * (sizeof(uint32_t) + (1U + has_origins) * sizeof(stored_index));
  TRY(dry_take(run, &pool,
               tree + gpu_only_bytes(run, &traversal) +
                   mask_table_bytes(&footprint->layout, shape->connected, shape->arcs)));
  TRY(dry_route(run, &pool, !finishing));
  {
    SCOPED_POOL(scratch);
    TRY(dry_take(run, &scratch, finishing));
  }
  TRY(dry_read_edges(run, &pool, 2U + has_origins, 1U + has_origins)); /* to validate */
  return dry_take(run, &pool,
                  footprint->slab / 4 +
                      footprint->entry_keys * (2U + has_origins) * sizeof(uint32_t));
}

/* A round of asking that many tables about the starts of this rank's arcs. */
static uint64_t asking_bytes(const struct dry_run *run, uint64_t arcs, uint64_t arc_bytes,
                             uint32_t tables) {
  const struct footprint *footprint = &run->footprint;
  uint64_t keys = router_round_keys(run->context.team.round_bytes, arcs, footprint->layout.ranks);
  return keys * arc_bytes + routing_bytes(footprint, keys, 0, tables);
}

spate_status dry_bfs(struct dry_run *run) {
  return dry_tree(run, false, 0);
}

spate_status dry_nearest(struct dry_run *run) {
  uint64_t descent = run->searcher.sharded.numbering.by_id.count * 3 * sizeof(uint64_t);
  return dry_tree(run, true,
                  descent + asking_bytes(run, run->shape->arcs, sizeof(struct inbound_arc), 3));
}

spate_status dry_path(struct dry_run *run) {
  return dry_tree(run, false, asking_bytes(run, run->shape->arcs / 2, 2 * sizeof(uint32_t), 2));
}
