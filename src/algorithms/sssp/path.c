/* A path of least weight: a search that ends at the target's distance, and the chain of parents. */
#include "kernels/sssp/path.h"
#include "src/algorithms/sssp/sssp.h"

static spate_status weigh_steps(void *user, struct path path, const struct path_steps *steps) {
  const struct sssp *sssp = user;
  FOR_EACH(sssp->device, weigh_steps, path.length, .graph = sssp->search.graph,
           .ghosts = sssp->search.ghosts, .parents = sssp->tree.parents, .steps = *steps);
  return SPATE_OK;
}

/* An isolated target is reached only if it is a source. */
static spate_status find_isolated(struct sssp *sssp, stored_index target) {
  const struct query *query = &sssp->searcher->query;
  if (query->given.validates) { /* it may only seem isolated */
    TRY(sssp_run(sssp, &query->sources, NO_VERTEX));
    TRY(sssp_validate_search(sssp, INFINITY));
  }
  if (!vertex_set_has(&query->sources, target))
    return SPATE_OK;
  return path_describe(sssp->searcher, (struct path){&target, 0}, true, NULL, NULL);
}

static spate_status find_path(spate_searcher *searcher, const spate_query *query,
                              const spate_sssp_options *options, spate_vertex target) {
  SCOPED_POOL(scratch);
  struct sssp *sssp;
  bit_id id;
  team_expect_same(searcher->team, "query", (uint64_t)target);
  TRY(sssp_take_query(searcher, "weighted path", query, options, &sssp));
  TRY(path_start(searcher, target, &id));
  if (id == NO_VERTEX)
    return find_isolated(sssp, (stored_index)target);
  TRY(sssp_run(sssp, &searcher->query.sources, id));
  path_of(searcher)->seconds = searcher_seconds(searcher);

  double distance;
  TRY(sssp_target_distance(sssp, &distance));
  if (searcher->query.given.validates)
    TRY(sssp_validate_search(sssp, distance));
  if (isinf(distance)) /* unless a sum overflowed, which the count refuses */
    return sssp_count_reached(sssp, &(uint64_t){0});
  struct parent_table parents = sssp_parents(sssp);
  struct path path;
  TRY(path_trace(searcher, &parents, id, &scratch, &path));
  TRY(path_describe(searcher, path, true, weigh_steps, sssp));
  path_of(searcher)->distance = distance;
  return SPATE_OK;
}

spate_status spate_weighted_path(spate_searcher *searcher, const spate_query *query,
                                 const spate_sssp_options *options, spate_vertex target,
                                 const spate_path_result **result) {
  ENTER_CONTEXT(searcher->context);
  return result_finish(searcher, find_path(searcher, query, options, target), &PATH_RESULT, result);
}
