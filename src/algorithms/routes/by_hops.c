/* One source's routes, from a breadth-first search. */
#include "src/algorithms/bfs/tree.h"
#include "src/algorithms/routes/routes.h"

spate_status search_by_hops(struct errand *errand, const struct vertex_set *source) {
  SCOPED_POOL(scratch);
  spate_searcher *copy = errand->copy;
  uint64_t count = errand->run.count;
  struct tree tree = {0};
  TRY(traversal_prepare(copy, errand->routing->run_count, &tree.traversal));
  struct goal *goal = &tree.traversal->goal;
  goal->target = errand->target;
  goal->only_counts = true;
  goal->max_depth = (uint32_t)fmin(goal->max_depth, errand->limit);
  TRY(tree_grow(&tree, source));
  errand->reached = tree.traversal->course.totals.reached;
  if (errand->validates) {
    TRY(tree_export(&tree));
    TRY(tree_validate(&tree, goal->max_depth));
  }
  uint32_t *depths;
  TRY(HOST_ARRAY(&scratch, depths, count));
  TRY(tree_read_depths(&tree, errand->routing->on_device.targets + errand->run.first, count,
                       depths));
  for (uint64_t i = 0; i < count; i++)
    errand->routes[i] = depths[i] == NO_DEPTH ? (struct route){NO_ROUTE, INFINITY}
                                              : (struct route){depths[i] + 1ULL, depths[i]};
  return SPATE_OK;
}
