/* All shortest paths to one target. A search ends at the target's distance. The arcs of the paths
 * are then followed back from the target (follow.c), which reads only their vertices' rows, and the
 * paths are counted forwards along those arcs (count.c). */
#include "src/algorithms/all_paths/all_paths.h"

#include "base/clock.h"
#include "partition/ranks/device_arrays.h"
#include "src/algorithms/bfs/tree.h"
#include "src/algorithms/sssp/sssp.h"

static spate_status search_by_hops(spate_searcher *searcher, bit_id target, struct pool *pool,
                                   struct follower *follower, double *distance) {
  struct tree tree = {0};
  bit_id *on_device;
  uint32_t depth;
  TRY(traversal_prepare(searcher, 1, &tree.traversal));
  tree.traversal->goal.target = target;
  tree.traversal->goal.only_counts = true;
  TRY(tree_grow(&tree, &searcher->query.sources));
  TRY(DEVICE_COPY(searcher->device, pool, on_device, &target, 1));
  TRY(tree_read_depths(&tree, on_device, 1, &depth));
  *distance = depth == NO_DEPTH ? INFINITY : (double)depth;
  const struct search *search = &tree.traversal->parts->search;
  *follower = (struct follower){.rows = search->shard.by_destination,
                                .filter = search->filter,
                                .by_hops = *search,
                                .visited = final_visited(tree.traversal, 0)};
  return SPATE_OK;
}

/* Growing the tree is what counts the flat arcs. */
static spate_status search_by_weight(struct sssp *sssp, bit_id target, struct pool *pool,
                                     struct follower *follower, double *distance) {
  const struct weighted_search *search = &sssp->search;
  uint32_t *flat_arcs;
  TRY(DEVICE_ZEROS(sssp->device, pool, flat_arcs, known_vertices(search)));
  sssp->tree.flat_arcs = flat_arcs;
  spate_status status = sssp_run(sssp, &sssp->searcher->query.sources, target);
  sssp->tree.flat_arcs = NULL;
  TRY(status);
  *follower = (struct follower){
      .rows = search->graph.by_destination.bounds, .by_weight = *search, .flat_arcs = flat_arcs};
  return sssp_target_distance(sssp, distance);
}

/* `sssp` is NULL by hops. */
static spate_status find_arcs(spate_searcher *searcher, struct sssp *sssp,
                              struct all_paths *paths) {
  SCOPED_POOL(scratch);
  double *distance = &paths->totals.distance;
  struct follower follower;
  bit_id id;
  TRY(find_id(searcher, paths->target, &id));
  *distance = vertex_set_has(&searcher->query.sources, paths->target) ? 0 : INFINITY;
  if (*distance == 0 || id == NO_VERTEX)
    return SPATE_OK;
  TRY(sssp ? search_by_weight(sssp, id, &scratch, &follower, distance)
           : search_by_hops(searcher, id, &scratch, &follower, distance));
  if (isfinite(*distance))
    return follow_back(searcher, follower, id, &searcher->result.pool, &paths->arcs);
  return sssp ? sssp_count_reached(sssp, &(uint64_t){0}) : SPATE_OK; /* refuses an overflow */
}

static spate_status find_all_paths(spate_searcher *searcher, const spate_query *query,
                                   const spate_sssp_options *weighted, spate_vertex target) {
  struct sssp *sssp = NULL;
  team_expect_same(searcher->team, "query", (uint64_t)target);
  TRY(query_take(searcher, weighted ? "all weighted paths" : "all paths", query));
  TRY(RESULT_START(searcher, struct all_paths));
  struct all_paths *paths = searcher->result.state;
  spate_all_paths_result *totals = &paths->totals;
  TRY(check_has_sources(searcher));
  TRY(check_vertex(searcher, "target", target));
  paths->target = (stored_index)target;
  TRY(metric_adopt(searcher, weighted, &paths->metric));
  TRY(team_agree(searcher->team, SPATE_OK));
  if (weighted)
    TRY(sssp_prepare(searcher, &paths->metric.options, &sssp));

  double start = clock_seconds();
  TRY(find_arcs(searcher, sssp, paths));
  TRY(arc_list_settle(searcher, &searcher->result.pool, &paths->arcs));
  totals->arcs = paths->arcs.count;
  TRY(team_sum(searcher->team, &totals->arcs));
  TRY(count_paths(searcher, paths));
  totals->seconds = clock_seconds() - start;
  if (!searcher->query.given.validates)
    return SPATE_OK;
  TRY(all_paths_validate(searcher, paths));
  totals->validation_seconds = clock_seconds() - start - totals->seconds;
  return SPATE_OK;
}

static spate_status write_paths(spate_searcher *searcher, const char *path) {
  spate_graph *graph;
  spate_status status = spate_all_paths_graph(searcher, &graph);
  if (status == SPATE_OK)
    status = spate_graph_write(graph, path);
  spate_graph_free(graph);
  return status;
}

static const struct result_type paths_result = {.write = write_paths};

spate_status spate_all_paths(spate_searcher *searcher, const spate_query *query,
                             const spate_sssp_options *weighted, spate_vertex target,
                             const spate_all_paths_result **result) {
  ENTER_CONTEXT(searcher->context);
  return result_finish(searcher, find_all_paths(searcher, query, weighted, target), &paths_result,
                       result);
}

spate_status spate_all_paths_graph(spate_searcher *searcher, spate_graph **graph) {
  ENTER_CONTEXT(searcher->context);
  *graph = NULL;
  spate_status status =
      searcher->result.type == &paths_result
          ? derive_paths(searcher, searcher->result.state, graph)
          : (spate_status)FAIL(SPATE_ERROR_INPUT,
                               "the searcher's latest result is not that of all shortest paths");
  return graph_finish(searcher->context, status, graph);
}
