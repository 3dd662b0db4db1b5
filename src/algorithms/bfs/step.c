/* The vertices one hop from a set: a search of one level in which the sources can be found too. */
#include <stdlib.h>

#include "src/algorithms/bfs/tree.h"

/* Each rank lists its slab's in their place, and a sum gives all ranks the whole. */
static spate_status list_found(spate_searcher *searcher, const struct tree_slab *slab,
                               spate_step_result *step) {
  SCOPED_POOL(scratch);
  uint32_t *depths;
  spate_vertex *vertices;
  uint64_t count = 0;
  uint64_t place;
  TRY(HOST_ARRAY(&scratch, depths, slab->vertices.count));
  TRY(device_download(searcher->device, depths, slab->depths,
                      slab->vertices.count * sizeof *depths));
  for (uint64_t i = 0; i < slab->vertices.count; i++)
    count += depths[i] == 1;
  TRY(team_prefix(searcher->team, count, &place, &step->count));
  TRY(HOST_ARRAY(&searcher->result.pool, vertices, step->count));
  for (uint64_t i = 0; i < slab->vertices.count; i++)
    if (depths[i] == 1)
      vertices[place++] = (spate_vertex)(slab->vertices.first + i);
  step->vertices = vertices;
  return team_reduce(searcher->team, vertices, step->count, MPI_INT64_T, MPI_SUM);
}

static spate_status list_ball(spate_searcher *searcher, const struct ball *ball,
                              spate_step_result *step) {
  spate_vertex *vertices;
  TRY(HOST_ARRAY(&searcher->result.pool, vertices, ball->count));
  for (uint32_t i = 0; i < ball->count; i++)
    vertices[i] = ball->vertices[i].vertex;
  qsort(vertices, ball->count, sizeof *vertices, compare_u64);
  *step = (spate_step_result){ball->count, vertices};
  return SPATE_OK;
}

static spate_status step_once(spate_searcher *searcher, const spate_query *given) {
  const struct query *query = &searcher->query;
  TRY(query_take(searcher, "step", given));
  TRY(RESULT_START(searcher, spate_step_result));
  spate_step_result *step = searcher->result.state;
  if (query->given.validates)
    return FAIL(SPATE_ERROR_INPUT, "a step gives no tree that could be validated");
  if (query->sources.count == 0)
    return SPATE_OK;
  struct tree tree = {0};
  TRY(traversal_prepare(searcher, 1, &tree.traversal));
  tree.traversal->goal.one_hop = true;
  tree.traversal->goal.max_depth = min_u32(query->max_depth, 1);
  TRY(tree_grow_ball(&tree, &query->sources, BALL_FOR_STEP, NO_VERTEX));
  if (tree.ball)
    return list_ball(searcher, tree.ball, step);
  TRY(tree_grow(&tree, &query->sources));
  TRY(tree_export(&tree));
  return list_found(searcher, &tree.slab, step);
}

spate_status spate_step(spate_searcher *searcher, const spate_query *query,
                        const spate_step_result **result) {
  ENTER_CONTEXT(searcher->context);
  return result_finish(searcher, step_once(searcher, query), NULL, result);
}
