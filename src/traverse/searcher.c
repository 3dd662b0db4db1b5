/* Making a graph resident, with all the memory that a search works in. */
#include "src/traverse/searcher.h"

#include "base/clock.h"

static spate_status equip_part(spate_searcher *searcher, const struct shard_view *shard,
                               bool resident, struct part *part) {
  struct device *device = searcher->device;
  struct pool *pool = &searcher->pool;
  const struct search_settings *settings = &searcher->settings;
  const struct layout *layout = &shard->layout;
  uint64_t rows = (uint64_t)layout->slice_words * 32;
  struct search *search = &part->search;
  *search = (struct search){.shard = *shard,
                            .visits = searcher->visits + layout->rank * rows,
                            .hub_degree = settings->hub_degree,
                            .queue_capacity = settings->queue_capacity,
                            .hub_capacity = settings->hub_capacity};
  TRY(DEVICE_ARRAY(device, pool, search->hub_queue, settings->hub_capacity));
  TRY(DEVICE_ARRAY(device, pool, search->word_counts, layout->words));
  TRY(DEVICE_ARRAY(device, pool, search->block_totals, scan_blocks(layout)));
  TRY(DEVICE_ARRAY(device, pool, part->firsts, rows));
  TRY(DEVICE_ARRAY(device, pool, part->heads, rows));
  search->shard.firsts = part->firsts;
  search->shard.heads = part->heads;
  for (int side = 0; side < 2; side++)
    TRY(DEVICE_ARRAY(device, pool, part->visited[side], layout->words));
  for (int side = 0; side < (resident ? 2 : 1); side++) {
    TRY(DEVICE_ARRAY(device, pool, part->frontiers[side], layout->words));
    TRY(DEVICE_ARRAY(device, pool, part->queues[side], settings->queue_capacity));
  }
  for (size_t i = 0; i < COUNT_OF(part->marks); i++)
    TRY(device_create_mark(device, pool, &part->marks[i]));
  return SPATE_OK;
}

static spate_status equip(spate_searcher *searcher, bool resident) {
  struct device *device = searcher->device;
  struct pool *pool = &searcher->pool;
  const struct sharded_graph *sharded = &searcher->sharded;
  const struct layout *layout = &sharded->numbering.layout;
  TRY(DEVICE_ARRAY(device, pool, searcher->visits, numbering_ids(&sharded->numbering)));
  /* Padding is never written, but it is gathered. */
  device_fill(device, searcher->visits, 0xff,
              numbering_ids(&sharded->numbering) * sizeof *searcher->visits);
  TRY(HOST_ARRAY(pool, searcher->parts, sharded->count));
  for (uint32_t index = 0; index < sharded->count; index++)
    TRY(equip_part(searcher, &sharded->shards[index], resident, &searcher->parts[index]));
  for (size_t i = 0; i < COUNT_OF(searcher->marks); i++)
    TRY(device_create_mark(device, pool, &searcher->marks[i]));
  if (resident) {
    TRY(DEVICE_ZEROS(device, pool, searcher->resident_state, 1));
    TRY(DEVICE_ZEROS(device, pool, searcher->records,
                     searcher->settings.record_capacity + COUNT_OF(searcher->report->records)));
    TRY(STAGING_ARRAY(device, pool, searcher->report, 1));
  }
  /* A one-hop step takes the level loop, even where searches are resident. */
  TRY(DEVICE_ZEROS(device, pool, searcher->slots, layout->ranks * slot_bytes(layout->slice_words)));
  return STAGING_ARRAY(device, pool, searcher->summary, 1);
}

static spate_status load(spate_searcher *searcher, uint32_t simulated_ranks) {
  static const enum arc_form forms[] = {ROW_IS_TARGET, ROW_IS_SOURCE, ROW_IS_EITHER};
  spate_context *context = searcher->context;
  struct device *device = searcher->device;
  if ((unsigned)searcher->direction >= COUNT_OF(forms))
    return FAIL(SPATE_ERROR_INPUT, "unknown direction %d", (int)searcher->direction);
  TRY(context_exchange(context, &searcher->exchange));
  if (!context->plan_cache)
    TRY(plan_cache_create(&context->pool, device, &context->plan_cache));

  double start = clock_seconds();
  uint64_t bytes_before = device->bytes_in_use;
  device->peak_bytes = bytes_before;
  TRY(shards_build(context, &searcher->graph->edges, forms[searcher->direction], simulated_ranks,
                   &searcher->pool, &searcher->sharded));
  TRY(settings_read(context, &searcher->sharded, &searcher->settings));
  TRY(equip(searcher, programs_of(device)->run_resident && !simulated_ranks &&
                          context->info.exchange == SPATE_EXCHANGE_NONE));
  TRY(device_wait(device));
  TRY(device_room(device, &searcher->spare_bytes));
  TRY(team_reduce(&context->team, &searcher->spare_bytes, 1, MPI_UINT64_T, MPI_MIN));
  searcher->info = (spate_searcher_info){
      .vertices = searcher->sharded.numbering.vertices,
      .arcs = searcher->sharded.arcs,
      .largest_shard_arcs = searcher->sharded.largest_shard_arcs,
      .resident_bytes = device->bytes_in_use - bytes_before,
      .peak_bytes = device->peak_bytes - bytes_before,
      .load_seconds = clock_seconds() - start,
  };
  return SPATE_OK;
}

static spate_status create(spate_graph *graph, const spate_searcher_options *given,
                           spate_searcher **searcher) {
  spate_searcher_options options;
  struct pool pool = {0};
  TRY(options_adopt(&options, sizeof options, given));
  TRY(HOST_ARRAY(&pool, *searcher, 1));
  **searcher = (spate_searcher){.pool = pool,
                                .context = graph->context,
                                .graph = graph,
                                .device = &graph->context->device,
                                .direction = options.direction};
  return SPATE_OK;
}

spate_status searcher_create(spate_graph *graph, const spate_searcher_options *options,
                             uint32_t simulated_ranks, spate_searcher **searcher) {
  ENTER_CONTEXT(graph->context);
  struct team *team = &graph->context->team;
  *searcher = NULL;
  spate_status status = team_agree(team, create(graph, options, searcher));
  if (status == SPATE_OK && *searcher)
    status = load(*searcher, simulated_ranks);
  status = team_finish(team, status);
  if (status != SPATE_OK) {
    spate_searcher_free(*searcher);
    *searcher = NULL;
  }
  return status;
}

spate_status spate_searcher_create(spate_graph *graph, const spate_searcher_options *options,
                                   spate_searcher **searcher) {
  return searcher_create(graph, options, 0, searcher);
}

void spate_searcher_free(spate_searcher *searcher) {
  if (!searcher)
    return;
  ENTER_CONTEXT(searcher->context);
  pool_release(&searcher->question.pool);
  pool_release(&searcher->mask.pool);
  struct pool pool = searcher->pool;
  pool_release(&pool);
}

const spate_searcher_info *spate_searcher_get_info(const spate_searcher *searcher) {
  return &searcher->info;
}

const spate_plan_cache_info *spate_searcher_get_plan_cache(const spate_searcher *searcher) {
  return &searcher->context->plan_cache->counts;
}
