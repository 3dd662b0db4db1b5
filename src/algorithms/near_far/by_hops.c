/* A lone search by hops, from the engines of spate_bfs. */
#include "src/algorithms/bfs/tree.h"
#include "src/algorithms/near_far/alone.h"

/* With targets, only theirs of the unreached are marked, so that a small search stays quick. */
spate_status find_by_hops(struct lone_search *search) {
  const struct searches *searches = search->searches;
  spate_searcher *copy = searches->copy;
  struct tree tree = {0};
  TRY(traversal_prepare(copy, searches->count, &tree.traversal));
  struct traversal *traversal = search->traversal = tree.traversal;
  struct goal *goal = &traversal->goal;
  goal->target = search->target;
  goal->max_depth = (uint32_t)min_u64(goal->max_depth, searches->metric->limit);
  goal->only_counts = searches->reading.targets != NULL;
  TRY(tree_grow(&tree, &copy->query.sources));
  if (goal->only_counts)
    FOR_EACH(copy->device, read_depths, search->run.count, .search = traversal->parts->search,
             .visited = final_visited(traversal, 0),
             .ids = searches->reading.targets + search->run.first);
  search->reached = traversal->course.totals.reached;
  search->found.keys = &traversal->visits->depth;
  search->found.stride = sizeof(struct visit) / sizeof(uint32_t);
  search->found.bound = NO_DEPTH - 1;
  if (!search->validates)
    return SPATE_OK;
  TRY(tree_export(&tree));
  return tree_validate(&tree, goal->max_depth);
}

spate_status lengths_by_hops(const struct lone_search *search, struct route *routes) {
  SCOPED_POOL(scratch);
  uint32_t *depths;
  TRY(HOST_ARRAY(&scratch, depths, search->run.count));
  TRY(tree_read_depths(&(struct tree){search->traversal},
                       search->searches->reading.targets + search->run.first, search->run.count,
                       depths));
  for (uint64_t i = 0; i < search->run.count; i++)
    routes[i] = depths[i] == NO_DEPTH ? (struct route){NO_ROUTE, INFINITY}
                                      : (struct route){depths[i] + 1ULL, depths[i]};
  return SPATE_OK;
}
