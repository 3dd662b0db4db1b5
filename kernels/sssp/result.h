/* From a finished search to its totals and its table. */
#pragma once

#include <math.h>

#include "kernels/device/numbers.h"
#include "kernels/sssp/parents.h"

/* Distances are summed as whole multiples of a unit, in two halves, so that order does not matter.
 */
enum { TOTAL_REACHED, TOTAL_UPPER, TOTAL_LOWER, TOTALS, TOTAL_SLOTS = 256 };

/* Per run of `count` own ids. Without `totals`, finds the farthest. */
struct total_distances_args {
  struct weighted_search search;
  struct some_ids ids;
  uint64_t count;
  double scale;     /* its square is the units in 1, which a double may not hold */
  uint64_t *totals; /* TOTAL_SLOTS for each */
};

PORTABLE void total_distances_at(const struct total_distances_args *args, uint64_t run) {
  const struct weighted_search *search = &args->search;
  distance_key bound = distance_bound(search, search->single);
  distance_key farthest = 0;
  uint64_t totals[TOTALS] = {0};
  for (uint64_t i = run * ENTRIES_PER_RUN; i < min_u64((run + 1) * ENTRIES_PER_RUN, args->count);
       i++) {
    bit_id id = id_at(search, &args->ids, i);
    distance_key key = id == NO_VERTEX ? UINT64_MAX : distance_of(search, id, search->single);
    if (key > bound)
      continue;
    farthest = max_u64(farthest, key);
    uint64_t units = (uint64_t)(key_value(key, search->single) * args->scale * args->scale);
    totals[TOTAL_REACHED]++;
    totals[TOTAL_UPPER] += units >> 32;
    totals[TOTAL_LOWER] += units & UINT32_MAX;
  }
  if (farthest > search->counters->farthest)
    atomic_max_u64(&search->counters->farthest, farthest);
  for (uint64_t k = 0; args->totals && k < TOTALS; k++)
    sum_add(args->totals + k * TOTAL_SLOTS, run % TOTAL_SLOTS, totals[k]);
}

/* Per id. */
struct count_reached_arcs_args {
  struct weighted_search search;
  uint64_t *arcs; /* a sum */
};

PORTABLE void count_reached_arcs_at(const struct count_reached_arcs_args *args, uint64_t id) {
  const struct weighted_search *search = &args->search;
  if (distance_of(search, (bit_id)id, search->single) <= search->limit)
    sum_add(args->arcs, id, rows_at(&search->graph.by_source.bounds, (bit_id)id).length);
}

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

PORTABLE void fill_slab_at(const struct fill_slab_args *args, uint64_t i) {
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

PORTABLE void gather_distances_at(const struct gather_distances_args *args, uint64_t i) {
  put_real(args->to, i,
           key_value(final_distance(&args->search, args->ids[i]), args->search.single));
}

/* Per source. The search never saw those that are isolated. */
struct fill_isolated_args {
  struct distance_slab slab;
  struct weighted_sources sources;
};

PORTABLE void fill_isolated_at(const struct fill_isolated_args *args, uint64_t i) {
  stored_index vertex = nth_source(&args->sources, i);
  uint32_t index = spread_index(&args->slab.vertices, vertex);
  if (nth_source_id(&args->sources, i) != NO_VERTEX || index >= args->slab.vertices.count)
    return;
  set_slab_distance(&args->slab, index, 0);
  args->slab.parents[index] = vertex;
  if (args->slab.nearest)
    args->slab.nearest[index] = vertex;
}

#define WEIGHTED_RESULT_OPERATIONS(X)                                                              \
  X(total_distances)                                                                               \
  X(count_reached_arcs)                                                                            \
  X(fill_slab)                                                                                     \
  X(gather_distances)                                                                              \
  X(fill_isolated)
WEIGHTED_RESULT_OPERATIONS(DECLARE_OPERATION)
