#include "src/searcher/validate.h"
#include "src/algorithms/bfs/tree.h"

spate_status tree_validate(const struct tree *grown, uint32_t max_depth) {
  const struct tree_slab *slab = &grown->slab;
  return validate_tree(grown->traversal->searcher, grown->sources,
                       (struct claimed_tree){slab->vertices, IN_HOPS, slab->depths, slab->parents,
                                             slab->origins, max_depth});
}
