/* From a finished search to its totals, its table and its paths. */
#pragma once

#include <math.h>

#include "kernels/bfs/path.h"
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

/* A vertex of a path, and the edge into it. */
struct route_step {
  double weight;
  stored_index vertex;
  uint32_t kinds;
  uint32_t ways;
};

enum { MOST_LEG_STEPS = 1024 };

/* A piece of a path, backwards, that lies in one shard. */
struct route_leg {
  bit_id next; /* NO_VERTEX after the source */
  uint32_t count;
  struct route_step steps[MOST_LEG_STEPS];
};

/* One item. Leaves ids in place of stored indices. */
struct trace_leg_args {
  struct layout layout;
  const parent_arc *parents;
  bit_id from;
  struct route_leg *leg;
};

PORTABLE void trace_leg_at(const struct trace_leg_args *args, uint64_t item) {
  struct route_leg *leg = args->leg + item;
  bit_id id = args->from;
  uint32_t count = 0;
  while (id != NO_VERTEX && count < MOST_LEG_STEPS &&
         owner_of(&args->layout, id) == args->layout.rank) {
    leg->steps[count++].vertex = id;
    bit_id parent = (bit_id)args->parents[own_local(&args->layout, id)];
    id = parent == id ? NO_VERTEX : parent;
  }
  leg->next = id;
  leg->count = count;
}

/* Per step that the leg has room for. */
struct describe_leg_args {
  struct weighted_view graph;
  struct rows with_kinds; /* the shard's by destination */
  const parent_arc *parents;
  const stored_index *stored_of;
  struct route_leg *leg;
};

PORTABLE uint32_t kinds_between(const struct rows *rows, local_index local, bit_id start) {
  struct arc_range row = rows_at(rows, local);
  while (row.length > 1) {
    uint32_t half = row.length / 2;
    row.begin += rows->ids[row.begin + half] <= start ? half : 0;
    row.length -= half;
  }
  return rows->kinds[row.begin];
}

PORTABLE void describe_leg_at(const struct describe_leg_args *args, uint64_t i) {
  if (i >= args->leg->count)
    return;
  const struct weighted_view *graph = &args->graph;
  bit_id id = args->leg->steps[i].vertex;
  local_index local = own_local(&graph->layout, id);
  bit_id parent = (bit_id)args->parents[local];
  struct route_step step = {NAN, args->stored_of[local], 0, 0};
  if (parent != id) {
    struct arc_range row = rows_at(&graph->by_destination.bounds, local);
    uint64_t first = row.begin + (args->parents[local] >> 32);
    step.weight = arc_at(&graph->by_destination, first, false).weight;
    step.kinds = args->with_kinds.kinds ? kinds_between(&args->with_kinds, local, parent) : 0;
    for (uint64_t arc = first; graph->against && arc < row.begin + row.length; arc++)
      if (graph->by_destination.arcs[arc].id == parent)
        step.ways |= bitset_has(graph->against, arc) ? WAY_AGAINST : WAY_ALONG;
  }
  args->leg->steps[i] = step;
}

#define WEIGHTED_RESULT_OPERATIONS(X)                                                              \
  X(total_distances)                                                                               \
  X(count_reached_arcs)                                                                            \
  X(fill_slab)                                                                                     \
  X(gather_distances)                                                                              \
  X(fill_isolated)                                                                                 \
  X(trace_leg)                                                                                     \
  X(describe_leg)
WEIGHTED_RESULT_OPERATIONS(DECLARE_OPERATION)
