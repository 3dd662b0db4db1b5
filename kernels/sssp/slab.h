/* From a finished search to the user's order. */
#pragma once

#include "kernels/device/numbers.h"
#include "kernels/sssp/search.h"

/* A rank's slab of a result, in stored indices. */
struct distance_slab {
  struct spread vertices;
  bool single;
  void *distances;       /* floats or doubles; infinite for the unreached */
  stored_index *parents; /* NO_VERTEX for the unreached */
  stored_index *nearest; /* optional; likewise */
};

PORTABLE void set_slab_distance(const struct distance_slab *slab, uint64_t i, distance_key key) {
  if (slab->single)
    ((uint32_t *)slab->distances)[i] = (uint32_t)key;
  else
    ((uint64_t *)slab->distances)[i] = key;
}

/* Per vertex of the slab. Leaves its id in place of its parent, if it was reached. */
struct fill_slab_args {
  struct weighted_search search;
  struct distance_slab slab;
  const bit_id *id_of;
  const stored_index *nearest;
};

OPERATION(fill_slab, i) {
  const struct weighted_search *search = &args->search;
  bit_id id = args->id_of[i];
  distance_key key = final_distance(search, id);
  bool is_reached = key != unreached_key(search->single);
  set_slab_distance(&args->slab, i, key);
  args->slab.parents[i] = is_reached ? id : NO_VERTEX;
  if (args->nearest)
    args->slab.nearest[i] = is_reached ? args->nearest[id] : NO_VERTEX;
}

/* Per id of a list. */
struct gather_distances_args {
  struct weighted_search search;
  const bit_id *ids;
  struct numbers to;
};

OPERATION(gather_distances, i) {
  put_real(args->to, i,
           key_value(final_distance(&args->search, args->ids[i]), args->search.single));
}

/* Per source. The search never saw those that are isolated. */
struct fill_isolated_args {
  struct distance_slab slab;
  struct weighted_sources sources;
};

OPERATION(fill_isolated, i) {
  stored_index vertex = nth_source(&args->sources, i);
  uint32_t index = spread_index(&args->slab.vertices, vertex);
  if (nth_source_id(&args->sources, i) != NO_VERTEX || index >= args->slab.vertices.count)
    return;
  set_slab_distance(&args->slab, index, 0);
  args->slab.parents[index] = vertex;
  if (args->slab.nearest)
    args->slab.nearest[index] = vertex;
}
