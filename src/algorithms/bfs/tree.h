/* A finished search's tree, in the user's order. */
#pragma once

#include "src/algorithms/bfs/ball.h"
#include "src/searcher/path.h"

struct tree {
  struct traversal *traversal;
  const struct vertex_set *sources;
  bool lowest_parents;
  bool has_origins; /* then a parent is the lowest that leads to the nearest source */
  bool exported;
  struct tree_slab slab;
  const struct ball *ball; /* if the search was one */
};

/* Collective. Searches from the set, and forgets the last export. */
spate_status tree_grow(struct tree *tree, const struct vertex_set *sources);

/* Collective. The same as a ball, or leaves `tree->ball` NULL. Only a path has a target. */
spate_status tree_grow_ball(struct tree *tree, const struct vertex_set *sources, enum ball_use use,
                            stored_index target);

static inline const uint32_t *final_visited(const struct traversal *traversal, uint32_t part) {
  return traversal->parts[part].visited[traversal->course.final_visited];
}

/* Collective, after tree_grow. The depths of ids in device memory, on the host of every rank. */
spate_status tree_read_depths(const struct tree *tree, const bit_id *ids, uint64_t count,
                              uint32_t *depths);

/* Collective. Fills the slab, once for each search. */
spate_status tree_export(struct tree *tree);

/* Local. A result's `gather`, for the depths or the parents. */
bool tree_gather(const struct tree *tree, bool parents, struct share rows, struct numbers to);

/* nearest.c. Collective. Gives each of this rank's ids its nearest source above its parent. */
spate_status find_origins(const struct traversal *traversal, uint64_t *origins);

/* path_steps.c. Collective. Makes the result from a path by hops. */
spate_status describe_steps(struct traversal *traversal, struct path path);

/* Collective. Checks the exported tree against the input's edges, as far as this depth. */
spate_status tree_validate(const struct tree *tree, uint32_t max_depth);

/* Local. The tree of the searcher's latest result, or NULL unless that is of spate_bfs. */
struct tree *latest_tree(spate_searcher *searcher);
