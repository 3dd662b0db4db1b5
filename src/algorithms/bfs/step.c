/* The vertices one hop from a set: a search of one level in which the sources can be found too. */
#include "src/algorithms/bfs/tree.h"

static spate_status step_once(spate_searcher *searcher, const spate_query *given) {
  SCOPED_POOL(scratch);
  spate_step_result *step = RESULT_STATE(searcher, spate_step_result);
  const struct query *query = &searcher->query;
  TRY(query_take(searcher, "step", given));
  if (query->given.validates)
    return FAIL(SPATE_ERROR_INPUT, "a step gives no tree that could be validated");
  if (query->sources.count == 0)
    return SPATE_OK;
  struct tree tree = {0};
  TRY(traversal_prepare(searcher, 1, &tree.traversal));
  tree.traversal->goal.one_hop = true;
  tree.traversal->goal.max_depth = min_u32(query->max_depth, 1);
  TRY(tree_grow(&tree, &query->sources));
  TRY(tree_export(&tree));

  struct visit *visits;
  spate_vertex *vertices;
  uint64_t total = searcher->info.vertices;
  TRY(HOST_ARRAY(&scratch, visits, total));
  TRY(HOST_ARRAY(&searcher->result.pool, vertices, tree.traversal->course.totals.depth_sum));
  TRY(device_download(searcher->device, visits, tree.stored, total * sizeof *visits));
  step->vertices = vertices;
  for (uint64_t vertex = 0; vertex < total; vertex++)
    if (visits[vertex].depth == 1)
      vertices[step->count++] = (spate_vertex)vertex;
  return SPATE_OK;
}

spate_status spate_step(spate_searcher *searcher, const spate_query *query,
                        const spate_step_result **result) {
  ENTER_CONTEXT(searcher->context);
  *result = RESULT_STATE(searcher, spate_step_result);
  return result_finish(searcher, step_once(searcher, query), NULL);
}
