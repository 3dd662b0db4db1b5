/* A pivot's distances, from a breadth-first search. */
#include "src/algorithms/bfs/tree.h"
#include "src/algorithms/diameter/diameter.h"

spate_status pivot_search_by_hops(spate_searcher *copy, struct numbers *distances) {
  struct tree tree = {0};
  TRY(traversal_prepare(copy, 1, &tree.traversal));
  TRY(tree_grow(&tree, &copy->query.sources));
  TRY(tree_export(&tree));
  *distances = packed_numbers(tree.slab.depths, SPATE_TYPE_UINT32);
  return copy->query.given.validates ? tree_validate(&tree, UINT32_MAX) : SPATE_OK;
}
