/* The lengths of many paths in the tree of a search by weight. */
#ifndef KERNELS_ROUTES_WALK_H
#define KERNELS_ROUTES_WALK_H

#include "kernels/sssp/search.h"

/* Goes from a target towards the source. */
struct walker {
  bit_id at; /* NO_VERTEX once it is past the source */
  uint32_t vertices;
  distance_key key;
};

/* Per pair of a run. The unreached do not set out. */
struct start_walkers_args {
  struct weighted_search search;
  const bit_id *targets;
  struct walker *walkers;
};

PORTABLE void start_walkers_at(const struct start_walkers_args *args, uint64_t i) {
  const struct weighted_search *search = &args->search;
  bit_id id = args->targets[i];
  distance_key key = final_distance(search, id);
  struct walker walker = {key != unreached_key(search->single) ? id : NO_VERTEX, 0, key};
  args->walkers[i] = walker;
}

/* Per walker: follows parents for as long as they are this rank's. All but the rank that moves it
 * leave zeros, so that the ranks' bits can be joined. */
struct walk_parents_args {
  struct layout layout;
  const uint64_t *parents; /* by local index, with the id in the lower half */
  struct walker *walkers;
};

PORTABLE void walk_parents_at(const struct walk_parents_args *args, uint64_t i) {
  const struct layout *layout = &args->layout;
  struct walker walker = args->walkers[i];
  if (walker.at != NO_VERTEX && owner_of(layout, walker.at) != layout->rank)
    walker.at = walker.vertices = 0;
  else
    for (; walker.at != NO_VERTEX && owner_of(layout, walker.at) == layout->rank;
         walker.vertices++) {
      bit_id parent = (bit_id)args->parents[own_local(layout, walker.at)];
      walker.at = parent == walker.at ? NO_VERTEX : parent;
    }
  args->walkers[i] = walker;
}

#define WALKER_OPERATIONS(X)                                                                       \
  X(start_walkers)                                                                                 \
  X(walk_parents)
WALKER_OPERATIONS(DECLARE_OPERATION)

#endif
