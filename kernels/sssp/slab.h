/* From a finished search to the user's order. */
#pragma once

#include "kernels/device/numbers.h"
#include "kernels/sssp/parents.h"

/* A rank's slab of a result, in stored indices. */
struct distance_slab {
  struct spread vertices;
  bool single;
  void *distances;       /* floats or doubles; infinite for the unreached */
  stored_index *parents; /* NO_VERTEX for the unreached */
  stored_index *nearest; /* optional; likewise */
};

/* Per own vertex: if it is unreached or beyond the bound, leaves it no distance and no tree. */
struct blank_unreached_args {
  struct weighted_search search;
  struct weighted_tree tree;
};

OPERATION(blank_unreached, vertex) {
  const struct weighted_search *search = &args->search;
  distance_key key = final_distance(search, (local_index)vertex);
  if (key != unreached_key(search->single))
    return;
  set_item(search->distances, (local_index)vertex, key, search->single);
  args->tree.parents[vertex] = NO_PARENT;
  if (args->tree.nearest)
    args->tree.nearest[vertex] = NO_VERTEX;
}

/* Per id of a list, on a lone rank. */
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
  set_item(args->slab.distances, index, 0, args->slab.single);
  args->slab.parents[index] = vertex;
  if (args->slab.nearest)
    args->slab.nearest[index] = vertex;
}
