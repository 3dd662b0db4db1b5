#include "src/cli/searchers.h"

#include "src/searcher/fit.h"
#include "src/searcher/searcher.h"

/* Its place, or the count. */
static size_t find(const struct searchers *searchers, const spate_searcher_options *options) {
  size_t place = 0;
  while (place < searchers->count &&
         (searchers->items[place]->direction != options->direction ||
          spate_searcher_get_info(searchers->items[place])->graph_shards != options->graph_shards))
    place++;
  return place;
}

/* For one more with its queries, and as much again for the queries of the others. */
static spate_status has_room(spate_graph *graph, const spate_searcher_options *options,
                             bool *is_roomy) {
  struct team *team = &graph->context->team;
  struct graph_shape shape;
  uint64_t needed;
  uint64_t room;
  TRY(estimate_shape(graph, options->direction, &shape));
  TRY(job_bytes(team, &shape, (uint32_t)options->graph_shards,
                graph->edges.has_weights ? dry_sssp : dry_bfs, &needed));
  TRY(device_room(&graph->context->device, &room));
  uint64_t is_short = room / 2 < needed;
  TRY(team_max(team, &is_short));
  *is_roomy = !is_short;
  return SPATE_OK;
}

static spate_status choose_shards(const struct searchers *searchers, spate_graph *graph,
                                  spate_searcher_options *options) {
  uint64_t ranks = (uint64_t)graph->context->team.size;
  for (options->graph_shards = 1; options->graph_shards < ranks; options->graph_shards++) {
    bool will_do = find(searchers, options) < searchers->count;
    if (!will_do && ranks % options->graph_shards == 0)
      TRY(has_room(graph, options, &will_do));
    if (will_do)
      break;
  }
  return SPATE_OK;
}

static void free_oldest(struct searchers *searchers) {
  spate_searcher_free(searchers->items[--searchers->count]);
}

static spate_status make_room(struct searchers *searchers, spate_graph *graph,
                              const spate_searcher_options *options) {
  for (; searchers->count; free_oldest(searchers)) {
    bool is_roomy;
    TRY(has_room(graph, options, &is_roomy));
    if (is_roomy && searchers->count < MOST_SEARCHERS)
      break;
  }
  return SPATE_OK;
}

static spate_status prepare(struct searchers *searchers, spate_graph *graph,
                            spate_searcher_options *options) {
  uint64_t ranks = (uint64_t)graph->context->team.size;
  if (graph->edges.symmetry != EDGES_DIRECTED)
    options->direction = SPATE_DIRECTION_FORWARD;
  if (!options->graph_shards)
    options->graph_shards = ranks;
  if (options->graph_shards >= SPATE_FEWEST_WEIGHTED_SHARDS)
    TRY(choose_shards(searchers, graph, options));
  bool will_load = ranks % options->graph_shards == 0; /* or else it is refused */
  if (will_load && find(searchers, options) == searchers->count)
    TRY(make_room(searchers, graph, options));
  return SPATE_OK;
}

static void forget_earlier_queries(spate_searcher *searcher) {
  spate_searcher *copy = searcher->copy;
  uint64_t in_use = copy->device->bytes_in_use;
  uint64_t held = device_held_bytes(copy->device);
  searcher->device->peak_bytes = searcher->device->bytes_in_use;
  copy->device->peak_bytes = in_use;
  copy->others_bytes = held - min_u64(held, copy->info.resident_bytes);
  copy->info.peak_bytes = in_use - min_u64(in_use, copy->others_bytes);
  copy->info.weights_seconds = copy->info.busiest_group = 0;
}

spate_status searchers_lend(struct searchers *searchers, spate_graph *graph,
                            spate_searcher_options options, spate_searcher **searcher) {
  ENTER_CONTEXT(graph->context);
  TRY(team_finish(&graph->context->team, prepare(searchers, graph, &options)));
  size_t place = find(searchers, &options);
  if (place < searchers->count) {
    *searcher = searchers->items[place];
    forget_earlier_queries(*searcher);
  } else {
    if (options.graph_shards == (uint64_t)graph->context->team.size)
      options.graph_shards = 0;
    TRY(spate_searcher_create(graph, &options, searcher));
    searchers->count++;
  }
  for (; place > 0; place--)
    searchers->items[place] = searchers->items[place - 1];
  searchers->items[0] = *searcher;
  return SPATE_OK;
}

bool searchers_free_others(struct searchers *searchers, const spate_searcher *lent) {
  size_t before = searchers->count;
  while (searchers->count > (lent ? 1 : 0))
    free_oldest(searchers);
  return searchers->count < before;
}
