#include "src/traverse/weights.h"

#include "base/clock.h"
#include "src/traverse/searcher.h"

static spate_status refuse_faults(spate_searcher *searcher, const struct weight_survey *survey) {
  static const char *const faults[] = {
      [WEIGHT_NEGATIVE] = "a negative weight", [WEIGHT_MISSING] = "no weight"};
  for (int fault = 0; fault < WEIGHT_FAULTS; fault++) {
    if (!survey->faulty_edges[fault])
      continue;
    uint64_t edge = ~survey->faulty_edges[fault];
    char source[MOST_QUOTED + 1];
    char target[MOST_QUOTED + 1];
    TRY(graph_describe_vertex(searcher->graph, (stored_index)(edge >> 32), source, sizeof source));
    TRY(graph_describe_vertex(searcher->graph, (stored_index)edge, target, sizeof target));
    return FAIL(
        SPATE_ERROR_INPUT,
        "%s: the edge from '%s' to '%s' has %s; a search by weight needs weights of 0 or more",
        searcher->graph->edges.name, source, target, faults[fault]);
  }
  return SPATE_OK;
}

void warn_of_lost_weights(spate_searcher *searcher) {
  const spate_graph *graph = searcher->graph;
  uint32_t kinds = graph->info.kind_count ? bits_below(graph->info.kind_count, 0) : UINT32_MAX;
  if (graph->lost_weights && kinds & ~searcher->query.allow_mask)
    team_warn(searcher->team,
              "%s was imported in format version 1, which merged parallel edges of all kinds to "
              "their least weight; a step may now cost the weight of a kind that is not allowed, "
              "so import the original again",
              graph->edges.name);
}

static spate_status load(spate_searcher *searcher, uint32_t allow_mask, bool is_wide) {
  struct resident_weights *weights = &searcher->weights;
  weights->graph = (struct weighted_graph){allow_mask, follows_forwards(searcher),
                                           follows_backwards(searcher), is_wide};
  TRY(weighted_graph_build(searcher->context, &searcher->graph->edges, &searcher->sharded,
                           &weights->pool, &weights->graph));
  return refuse_faults(searcher, &weights->graph.survey);
}

void unload_weights(spate_searcher *searcher) {
  pool_release(&searcher->weights.pool);
  searcher->info.resident_bytes -= searcher->weights.bytes;
  searcher->weights = (struct resident_weights){0};
}

spate_status query_weights(spate_searcher *searcher, bool single,
                           const struct weighted_view **view) {
  struct resident_weights *weights = &searcher->weights;
  const struct edge_source *edges = &searcher->graph->edges;
  uint32_t allow_mask = searcher->query.allow_mask & (edges->has_kinds ? UINT32_MAX : DEFAULT_KIND);
  if (!edges->has_weights && edges->drawn.law == WEIGHTS_OF_INPUT)
    return FAIL(SPATE_ERROR_INPUT, "%s has no weights, so it can only be searched by hops",
                edges->name);
  *view = &weights->graph.view;
  bool is_wide = gives_wide_weights(edges) && !single;
  if (weights->loaded && weights->graph.allow_mask == allow_mask &&
      weights->graph.is_wide == is_wide)
    return SPATE_OK;
  /* Ranks must go on agreeing on what is loaded. */
  TRY(team_agree(searcher->team, SPATE_OK));
  searcher_drop_workspaces(searcher); /* some are sized by the weights */
  unload_weights(searcher);
  warn_of_lost_weights(searcher);
  double start = clock_seconds();
  uint64_t bytes_before = searcher->device->bytes_in_use;
  spate_status status = team_agree(searcher->team, load(searcher, allow_mask, is_wide));
  if (status != SPATE_OK) {
    unload_weights(searcher);
    return status;
  }
  weights->loaded = true;
  weights->bytes = searcher->device->bytes_in_use - bytes_before;
  searcher->info.weights_seconds += clock_seconds() - start;
  searcher->info.resident_bytes += weights->bytes;
  return SPATE_OK;
}
