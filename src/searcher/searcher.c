/* Making a graph resident. */
#include "src/searcher/searcher.h"

#include "base/clock.h"
#include "base/process.h"
#include "base/same_options.h"
#include "src/searcher/copies.h"
#include "src/searcher/fit.h"

/* No algorithm takes twice as much as a search by hops, but for a word for each id. Where
 * rows must spill for that search, they do so now, as a part of loading. */
static spate_status bound_queries(spate_searcher *searcher, struct fit fit) {
  const struct numbering *numbering = &searcher->sharded.numbering;
  uint32_t ranks = (uint32_t)searcher->team->size;
  struct graph_shape shape;
  uint64_t by_hops;
  uint64_t by_weight;
  TRY(estimate_shape(searcher->graph, searcher->direction, &shape));
  shape.connected = numbering->facts.vertices;
  TRY(job_bytes(searcher->team, &shape, ranks, dry_bfs, &by_hops));
  TRY(job_bytes(searcher->team, &shape, ranks, dry_sssp, &by_weight));
  uint64_t search_bytes =
      by_hops - footprint_of(&shape, ranks, searcher->team->round_bytes).resident_bytes;
  if (fit.search_bytes)
    TRY(spill_make_room(searcher->device, min_u64(fit.search_bytes, search_bytes)));
  uint64_t bounds[] = {2 * search_bytes + numbering_ids(numbering) * sizeof(double),
                       by_weight - min_u64(by_weight, by_hops), own_spilled_percent(searcher)};
  TRY(team_reduce(searcher->team, bounds, COUNT_OF(bounds), MPI_UINT64_T, MPI_MAX));
  if (searcher->graph->edges.numbers_kinds)
    searcher->classes.reserved_bytes = 2 * searcher->sharded.largest_shard_arcs * sizeof(uint32_t);
  searcher->workspaces.query_bytes = bounds[0] + searcher->classes.reserved_bytes;
  searcher->workspaces.weights_bytes = bounds[1];
  searcher->spilled_percent = bounds[2];
  return SPATE_OK;
}

static spate_status load(spate_searcher *searcher, const spate_searcher_options *options,
                         uint32_t simulated_ranks) {
  spate_context *context = searcher->context;
  struct device *device = searcher->device;
  TRY(context_exchange(context, &searcher->exchange));

  searcher->between_peers = context->info.exchange == SPATE_EXCHANGE_PEER;
  double start = clock_seconds();
  struct fit fit = {0};
  if (!searcher->graph->is_shared) /* as all groups must sweep the input alike */
    TRY(check_graph_fits(searcher->graph, options, (uint32_t)searcher->team->size, &fit));
  uint64_t bytes_before = searcher->others_bytes = device->bytes_in_use;
  uint64_t held_before = device_held_bytes(device);
  device->peak_bytes = bytes_before;
  TRY(shards_build(context, &searcher->graph->edges, form_of_direction(searcher->direction),
                   simulated_ranks, fit.spare_bytes / 2, &searcher->pool, &searcher->sharded));
  for (size_t i = 0; i < COUNT_OF(searcher->marks); i++)
    TRY(device_create_mark(device, &searcher->pool, &searcher->marks[i]));
  TRY(device_wait(device));
  TRY(bound_queries(searcher, fit));
  searcher->info = (spate_searcher_info){
      .vertices = searcher->sharded.numbering.vertices,
      .arcs = searcher->sharded.arcs,
      .largest_shard_arcs = searcher->sharded.largest_shard_arcs,
      .resident_bytes = device_held_bytes(device) - held_before,
      .peak_bytes = device->peak_bytes - bytes_before,
      .load_seconds = clock_seconds() - start,
      .graph_shards = (uint64_t)searcher->team->size,
  };
  return SPATE_OK;
}

static spate_status create(spate_graph *graph, const spate_searcher_options *given,
                           spate_searcher_options *options, spate_searcher **searcher) {
  struct pool pool = {0};
  TRY(options_adopt(options, sizeof *options, given));
  EXPECT_SAME_OPTIONS(&graph->context->team, "searcher options", *options);
  if ((unsigned)options->direction > SPATE_DIRECTION_UNDIRECTED)
    return FAIL(SPATE_ERROR_INPUT, "unknown direction %d", (int)options->direction);
  TRY(HOST_ARRAY(&pool, *searcher, 1));
  **searcher = (spate_searcher){.pool = pool,
                                .context = graph->context,
                                .graph = graph,
                                .team = &graph->context->team,
                                .device = &graph->context->device,
                                .direction = options->direction};
  (*searcher)->copy = *searcher;
  return SPATE_OK;
}

spate_status searcher_create(spate_graph *graph, const spate_searcher_options *given,
                             uint32_t simulated_ranks, spate_searcher **searcher) {
  ENTER_CONTEXT(graph->context);
  struct team *team = &graph->context->team;
  *searcher = NULL;
  spate_searcher_options options;
  spate_status status = team_agree(team, create(graph, given, &options, searcher));
  if (status == SPATE_OK && *searcher && options.graph_shards)
    status = copies_load(*searcher, options);
  if (status == SPATE_OK && *searcher && (*searcher)->copy == *searcher)
    status = load(*searcher, &options, simulated_ranks);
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
  if (!searcher || process_is_forked())
    return;
  ENTER_CONTEXT_TO_FREE(searcher->context);
  pool_release(&searcher->result.pool);
  pool_release(&searcher->query.pool);
  searcher_free_workspaces(searcher);
  if (searcher->copy != searcher)
    spate_searcher_free(searcher->copy);
  groups_close(&searcher->groups);
  struct pool pool = searcher->pool;
  pool_release(&pool);
}

const spate_searcher_info *spate_searcher_get_info(const spate_searcher *searcher) {
  return &searcher->copy->info;
}

spate_status piece_queue_equip(spate_searcher *searcher, struct pool *pool,
                               struct piece_queue *queue) {
  TRY(DEVICE_ARRAY(searcher->device, pool, queue->pieces,
                   most_pieces(searcher->sharded.shards->arcs, PIECE_ARCS, PIECE_ARCS)));
  return DEVICE_ARRAY(searcher->device, pool, queue->count, 1);
}
