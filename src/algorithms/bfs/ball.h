/* A search that costs only what it touches, for as long as that is little.
 *
 * The host keeps the vertices in a hash table, the same on all ranks, and the device lists each
 * frontier's arcs. Nothing is sized by the graph, so nothing has to be reset. It gives up at a
 * budget of arcs, which is a part of what the traversal pays however little it finds. */
#pragma once

#include "kernels/bfs/ball.h"
#include "src/algorithms/bfs/engine/traversal.h"

enum ball_use { BALL_FOR_TREE, BALL_FOR_STEP, BALL_FOR_PATH };

/* Its arrays lie in the searcher's result. */
struct ball {
  enum ball_use use;   /* a step's ball has no sources, unless an arc leads to them */
  bool follows_origin; /* a parent is the lowest that leads to the lowest source, not of all */
  stored_index target; /* ends a path's search at its level */

  bool is_whole; /* it did not give up */
  uint32_t count;
  uint32_t table_size;
  struct ball_vertex *vertices; /* by depth; in any order within one */
  uint32_t *table;              /* places plus one, by a hash of the stored index */
  uint64_t arcs;                /* that it looked at */
};

/* Collective. Searches as far as the traversal's goal says. The first three fields are the
 * caller's, and the rest zero. A whole ball leaves its totals and levels in the traversal. */
spate_status ball_grow(struct traversal *traversal, const struct vertex_set *sources,
                       struct ball *ball);

/* Local. NULL if it was not reached. */
const struct ball_vertex *ball_find(const struct ball *ball, stored_index vertex);

/* Local. */
spate_status ball_export(const struct ball *ball, struct device *device, struct tree_slab slab);
