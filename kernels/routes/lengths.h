/* The lengths of many paths in the tree of a search by weight. */
#pragma once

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

/* From a vertex to an ancestor, or past the source, and over how many vertices. */
struct jump {
  bit_id to;
  uint32_t vertices;
};

/* Each of a rank's reached vertices has one. A round fetches the jump from where its own ends. */
struct jumper {
  struct jump jump;
  uint32_t further; /* the vertices of that next jump, or NO_ITEM */
};

/* Per own id: starts with the parents, or else adds what was fetched. */
struct extend_jumps_args {
  struct weighted_search search;
  struct some_ids ids;
  const uint64_t *parents; /* for the first round */
  struct jumper *jumpers;
  struct jump *jumps; /* by local index */
  uint32_t *goes_on;
};

PORTABLE void extend_jumps_at(const struct extend_jumps_args *args, uint64_t i) {
  const struct weighted_search *search = &args->search;
  bit_id id = id_at(search, &args->ids, i);
  struct jump jump = {NO_VERTEX, 1};
  if (!args->parents) {
    struct jumper jumper = args->jumpers[i];
    if (jumper.further == NO_ITEM)
      return;
    jump.to = jumper.jump.to;
    jump.vertices = jumper.jump.vertices + jumper.further;
  } else if (final_distance(search, id) != unreached_key(search->single)) {
    bit_id parent = (bit_id)args->parents[own_local(&search->graph.layout, id)];
    jump.to = parent == id ? NO_VERTEX : parent;
  }
  args->jumpers[i].jump = jump;
  if (id != NO_VERTEX)
    args->jumps[own_local(&search->graph.layout, id)] = jump;
  if (jump.to != NO_VERTEX && !atomic_read_u32(args->goes_on))
    atomic_or_u32(args->goes_on, 1);
}

/* Per walker: follows parents for as long as they are this rank's, up to a count of vertices. All
 * but the rank that moves it leave zeros, so that the ranks' bits can be joined. */
struct walk_parents_args {
  struct layout layout;
  const uint64_t *parents;  /* by local index, with the id in the lower half */
  const struct jump *jumps; /* optional, and finished: these go the rest of the way at once */
  uint32_t most_vertices;
  struct walker *walkers;
};

PORTABLE void walk_parents_at(const struct walk_parents_args *args, uint64_t i) {
  const struct layout *layout = &args->layout;
  struct walker walker = args->walkers[i];
  if (walker.at != NO_VERTEX && owner_of(layout, walker.at) != layout->rank)
    walker.at = walker.vertices = 0;
  else if (walker.at != NO_VERTEX && args->jumps) {
    walker.vertices += args->jumps[own_local(layout, walker.at)].vertices;
    walker.at = NO_VERTEX;
  } else
    for (; walker.at != NO_VERTEX && owner_of(layout, walker.at) == layout->rank &&
           walker.vertices < args->most_vertices;
         walker.vertices++) {
      bit_id parent = (bit_id)args->parents[own_local(layout, walker.at)];
      walker.at = parent == walker.at ? NO_VERTEX : parent;
    }
  args->walkers[i] = walker;
}

#define WALKER_OPERATIONS(X)                                                                       \
  X(start_walkers)                                                                                 \
  X(extend_jumps)                                                                                  \
  X(walk_parents)
WALKER_OPERATIONS(DECLARE_OPERATION)
