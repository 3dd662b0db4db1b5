/* The totals of a finished search. */
#pragma once

#include "kernels/sssp/search.h"

/* Distances are summed as whole multiples of a unit, in two halves, so that order does not matter.
 */
enum { TOTAL_REACHED, TOTAL_UPPER, TOTAL_LOWER, TOTALS, TOTAL_SLOTS = 256 };

/* Per run of `count` own vertices. Without `totals`, finds the farthest. */
struct total_distances_args {
  struct weighted_search search;
  struct some_vertices vertices;
  uint64_t count;
  double scale;     /* its square is the units in 1, which a double may not hold */
  uint64_t *totals; /* TOTAL_SLOTS for each */
};

OPERATION(total_distances, run) {
  const struct weighted_search *search = &args->search;
  distance_key bound = distance_bound(search, search->single);
  distance_key farthest = 0;
  uint64_t totals[TOTALS] = {0};
  for (uint64_t i = run * ENTRIES_PER_RUN; i < min_u64((run + 1) * ENTRIES_PER_RUN, args->count);
       i++) {
    local_index vertex = vertex_at(&args->vertices, i);
    distance_key key =
        vertex == NO_VERTEX ? UINT64_MAX : distance_of(search, vertex, search->single);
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

/* Per vertex, ghosts too. */
struct count_reached_arcs_args {
  struct weighted_search search;
  uint64_t *arcs; /* a sum */
};

OPERATION(count_reached_arcs, vertex) {
  const struct weighted_search *search = &args->search;
  if (distance_of(search, (local_index)vertex, search->single) <= search->limit)
    sum_add(args->arcs, vertex,
            rows_at(&search->graph.by_source.bounds, (local_index)vertex).length);
}
