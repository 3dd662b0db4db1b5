/* One source's routes, from a breadth-first search. */
#include "src/algorithms/bfs/tree.h"
#include "src/algorithms/routes/routes.h"

spate_status search_by_hops(struct source_search *search, const struct vertex_set *source) {
  SCOPED_POOL(scratch);
  spate_searcher *copy = search->copy;
  uint64_t count = search->run.count;
  struct tree tree = {0};
  TRY(traversal_prepare(copy, search->routing->run_count, &tree.traversal));
  struct goal *goal = &tree.traversal->goal;
  goal->target = search->target;
  goal->only_counts = true;
  goal->max_depth = (uint32_t)fmin(goal->max_depth, search->limit);
  TRY(tree_grow(&tree, source));
  search->reached = tree.traversal->course.totals.reached;
  if (search->validates) {
    TRY(tree_export(&tree));
    TRY(tree_validate(&tree, goal->max_depth));
  }
  uint32_t *depths;
  TRY(HOST_ARRAY(&scratch, depths, count));
  TRY(tree_read_depths(&tree, search->routing->target_ids + search->run.first, count, depths));
  for (uint64_t i = 0; i < count; i++)
    search->routes[i] = depths[i] == NO_DEPTH ? (struct route){NO_ROUTE, INFINITY}
                                              : (struct route){depths[i] + 1ULL, depths[i]};
  return SPATE_OK;
}
