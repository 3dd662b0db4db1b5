/* A finished search's tree, in the user's order. */
#ifndef SRC_ALGORITHMS_BFS_TREE_H
#define SRC_ALGORITHMS_BFS_TREE_H

#include "kernels/traverse/tree.h"
#include "src/traverse/traversal.h"

struct tree {
  struct traversal *traversal;
  const struct vertex_set *sources;
  bool lowest_parents;
  bool exported;
  struct tree_slab slab;
};

/* Collective. Searches from the set, and forgets the last export. */
spate_status tree_grow(struct tree *tree, const struct vertex_set *sources);

/* Collective. Fills the slab, once for each search. */
spate_status tree_export(struct tree *tree);

/* Collective. Checks the exported tree against the input's edges, as far as this depth. */
spate_status tree_validate(const struct tree *tree, uint32_t max_depth);

/* Local. The tree of the searcher's latest result, or NULL unless that is of spate_bfs. */
struct tree *latest_tree(spate_searcher *searcher);

#endif
