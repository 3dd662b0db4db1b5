#include "src/algorithms/bfs/tree.h"
#include "src/algorithms/near_far/alone.h"

spate_status find_by_hops(struct lone_search *search) {
  spate_searcher *copy = search->searches->copy;
  struct tree tree = {0};
  TRY(traversal_prepare(copy, search->searches->count, &tree.traversal));
  tree.traversal->goal.target = search->target;
  TRY(tree_grow(&tree, &copy->query.sources));
  search->reached = tree.traversal->course.totals.reached;
  search->found.keys = &tree.traversal->visits->depth;
  search->found.stride = sizeof(struct visit) / sizeof(uint32_t);
  search->found.bound = NO_DEPTH - 1;
  if (!search->validates)
    return SPATE_OK;
  TRY(tree_export(&tree));
  return tree_validate(&tree, copy->query.max_depth);
}
