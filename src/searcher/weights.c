#include "src/searcher/weights.h"

#include "base/clock.h"
#include "src/searcher/searcher.h"

static spate_status refuse_faults(spate_searcher *searcher, const struct weight_checks *checks) {
  static const char NEEDS[] = "a search by weight needs weights of 0 or more";
  static const char *const faults[][2] = {
      [WEIGHT_NEGATIVE] = {"a negative weight", NEEDS},
      [WEIGHT_MISSING] = {"no weight", NEEDS},
      [WEIGHT_INFINITE] = {"an infinite weight",
                           "an earlier release gave that to all weights above 3.4e38, so import "
                           "the original again"}};
  for (int fault = 0; fault < WEIGHT_FAULTS; fault++) {
    if (!checks->faulty_edges[fault])
      continue;
    uint64_t edge = ~checks->faulty_edges[fault];
    char source[MOST_QUOTED + 1];
    char target[MOST_QUOTED + 1];
    TRY(graph_describe_vertex(searcher->graph, (stored_index)(edge >> 32), source, sizeof source));
    TRY(graph_describe_vertex(searcher->graph, (stored_index)edge, target, sizeof target));
    return FAIL(SPATE_ERROR_INPUT, "%s: the edge from '%s' to '%s' has %s; %s",
                searcher->graph->edges.name, source, target, faults[fault][0], faults[fault][1]);
  }
  return SPATE_OK;
}

void warn_of_lost_weights(spate_searcher *searcher) {
  const spate_graph *graph = searcher->graph;
  uint32_t kinds = graph->info.kind_count ? bits_below(graph->info.kind_count, 0) : UINT32_MAX;
  if (graph->lost_weights && kinds & ~searcher->query.filter.allow_mask)
    team_warn(searcher->team,
              "%s was imported in format version 1, which merged parallel edges of all kinds to "
              "their least weight; a step may now cost the weight of a kind that is not allowed, "
              "so import the original again",
              graph->edges.name);
}

static spate_status load(spate_searcher *searcher, struct pool *pool, struct weighted_graph *graph,
                         bool is_wide) {
  struct edge_source edges = query_edges(searcher);
  if (searcher->query.has_unit_weights)
    edges.drawn.law = WEIGHTS_EQUAL;
  else
    warn_of_lost_weights(searcher);
  double start = clock_seconds();
  bool is_rounded = searcher->graph->info.rounded_weights && edges.drawn.law == WEIGHTS_OF_INPUT;
  *graph = (struct weighted_graph){follows_forwards(searcher), follows_backwards(searcher), is_wide,
                                   is_rounded};
  TRY(weighted_graph_build(searcher->context, &edges, &searcher->sharded, pool, graph));
  searcher->info.weights_seconds += clock_seconds() - start;
  TRY(refuse_faults(searcher, &graph->checks));
  if (graph->checks.shows_rounding)
    team_warn(searcher->team,
              "%s has weights that an earlier release rounded to floats, so distances may be off "
              "from their eighth digit on; import the original again for exact ones",
              searcher->graph->edges.name);
  return SPATE_OK;
}

static spate_status load_narrow(spate_searcher *searcher, struct pool *pool, void *workspace) {
  return load(searcher, pool, workspace, false);
}

static spate_status load_wide(spate_searcher *searcher, struct pool *pool, void *workspace) {
  return load(searcher, pool, workspace, true);
}

static const struct workspace_type *weights_workspace(const spate_searcher *searcher, bool single) {
  static const struct workspace_type types[] = {
      {sizeof(struct weighted_graph), load_narrow, .per_mask = true, .is_weights = true},
      {sizeof(struct weighted_graph), load_wide, .per_mask = true, .is_weights = true},
      {sizeof(struct weighted_graph), load_narrow, .per_mask = true, .is_weights = true}};
  if (searcher->query.has_unit_weights)
    return &types[2];
  return &types[gives_wide_weights(&searcher->graph->edges) && !single];
}

spate_status align_weights(spate_searcher *searcher, bool single) {
  return searcher_align_groups(searcher, weights_workspace(searcher->copy, single));
}

spate_status query_weights(spate_searcher *searcher, bool single) {
  const struct edge_source *edges = &searcher->graph->edges;
  const char *advice = searcher->graph->weight_advice;
  if (!edges->has_weights && edges->drawn.law == WEIGHTS_OF_INPUT &&
      !searcher->query.has_unit_weights)
    return FAIL(SPATE_ERROR_INPUT, "%s has no weights%s%s", edges->name,
                advice ? " that are read: " : ", so it can only be searched by hops",
                advice ? advice : "");
  const struct weighted_graph *graph;
  TRY(searcher_workspace(searcher, weights_workspace(searcher, single), (void *)&graph));
  searcher->weights = *graph;
  return SPATE_OK;
}
