/* What flows along the shortest paths of one search by weight, found from its distances.
 *
 * These passes go over the ways of ways.h:
 *
 *   1. Each vertex counts its ways that are not flat.
 *   2. If some have none, a breadth-first search over the flat arcs counts the others.
 *   3. A vertex joins the next level once all its ways have been crossed, as in Kahn's sort, and
 *      adds up the paths that come by them.
 *   4. From the last level back, each hands its share to its ways: for betweenness by their paths,
 *      as in Brandes (2001), and for loads all to the first, which comes from its parent.
 *
 * A block makes them for its own search (work.h), and the host launches them for a lone one. */
#pragma once

#include "kernels/near_far/ways.h"

/* What a job wants, and adds to. */
struct flow_sums {
  bool has_trips; /* from the source to its targets; or else this is betweenness */
  bool has_one_writer;
  double *scores;        /* optional, by local index */
  double *arc_scores;    /* optional, by arc of the rows by destination */
  const double *volumes; /* by pair */
  /* Optional. A pair's steps lie before its end, and are as many as its route's vertices. */
  stored_index *steps;
  const struct step_range *step_ranges;
};

struct step_range {
  uint32_t first;
  uint32_t count;
};

PORTABLE void enlist(const struct flows *flows, local_index vertex) {
  flows->order[add_u32(&flows->counters->members, 1, flows->is_exclusive)] = vertex;
}

/* Pass 1. A row is in order of weight, and no arc heavier than the distance is tight. */
SPECIALISED void count_ways(const struct flow_graph *graph, const struct flows *flows,
                            local_index vertex) {
  distance_key key = found_key(&flows->found, vertex);
  if (key == NO_KEY)
    return;
  const struct weighted_rows *rows = &graph->view.by_destination;
  struct arc_range row = rows_at(&rows->bounds, vertex);
  struct flow flow = {{0, 0, NO_VERTEX}, 0, 0, 0};
  if (outgrows_search(graph, flows, row)) {
    for (struct ways ways = ways_into(graph, flows, vertex); next_tight(graph, flows, &ways);)
      if (stored_key(&flows->found, ways.start) != key)
        flow.paths.id = flow.waiting++ ? NO_VERTEX : ways.start;
    row.length = 0;
  }
  for (uint64_t place = row.begin; place < row.begin + row.length; place++) {
    struct arc arc = flow_arc(rows, flows, place);
    if (arc.weight > measured(flows->found.measure, key))
      break;
    /* Without a branch, which a processor could not predict. */
    distance_key start = stored_key(&flows->found, arc.id);
    uint32_t is_way = (uint32_t)(start < key) &
                      (uint32_t)is_tight_in(flows, start, arc.weight, key) &
                      (uint32_t)!ends_paths(graph, flows, arc.id);
    flow.paths.id &= arc.id | ((is_way & (uint32_t)(flow.waiting == 0)) - 1);
    flow.waiting += is_way;
  }
  flow.paths.scale = (int32_t)min_u32(flow.waiting, 2);
  if (flow.waiting == 0 && vertex != flows->found.source) {
    flow.flat_steps = UNKNOWN_STEPS;
    flows->counters->has_flat_ways = 1;
  }
  flows->at[vertex] = flow;
}

/* The first level of pass 2. */
SPECIALISED void enlist_if_entered(const struct flows *flows, local_index vertex) {
  if (found_key(&flows->found, vertex) != NO_KEY && flows->at[vertex].flat_steps == 0)
    enlist(flows, vertex);
}

/* Passes 2 and 3, for every `step`th arc out of a member, from the `first`. */
SPECIALISED void cross_ways(const struct flow_graph *graph, const struct flows *flows,
                            local_index vertex, bool are_flat, uint32_t first, uint32_t step) {
  const struct weighted_rows *rows = &graph->view.by_source;
  distance_key key = found_key(&flows->found, vertex);
  if (ends_paths(graph, flows, vertex))
    return;
  struct arc_range row = rows_at(&rows->bounds, vertex);
  for (uint64_t offset = first; offset < row.length; offset += step) {
    struct arc arc = flow_arc(rows, flows, row.begin + offset);
    distance_key end = stored_key(&flows->found, arc.id);
    uint32_t is_way = (uint32_t)counts_as_reached(&flows->found, end) &
                      (uint32_t)is_tight_in(flows, key, arc.weight, end);
    struct flow *next = &flows->at[arc.id];
    if (flows->is_exclusive && !are_flat && end != key) { /* as below, without a branch */
      flows->order[flows->counters->members] = arc.id;
      flows->counters->members += is_way & (uint32_t)((next->waiting -= is_way) == 0);
      continue;
    }
    if (!is_way || (are_flat && end != key))
      continue;
    if (end == key) {
      uint32_t steps = flows->at[vertex].flat_steps + 1;
      if (are_flat && atomic_swap_if_u32(&next->flat_steps, UNKNOWN_STEPS, steps) == UNKNOWN_STEPS)
        enlist(flows, arc.id);
      if (atomic_read_u32(&next->flat_steps) != steps)
        continue;
    }
    if (add_u32(&next->waiting, are_flat ? 1 : UINT32_MAX, flows->is_exclusive) == 1 && !are_flat)
      enlist(flows, arc.id);
  }
}

/* Pass 3 of betweenness, for an own member. */
SPECIALISED void add_up_paths(const struct flow_graph *graph, const struct flows *flows,
                              local_index vertex) {
  struct wide_count *paths = &flows->at[vertex].paths;
  struct wide_count own = *paths;
  struct wide_count sum = {vertex == flows->found.source ? 1.0 : 0.0, 0, NO_VERTEX};
  if (own.scale == 1) {
    sum = flows->at[own.id].paths;
    sum.id = own.id;
  } else {
    for (struct ways ways = ways_into(graph, flows, vertex); next_way(graph, flows, &ways);)
      add_wide(&sum, flows->at[ways.start].paths);
    sum = normalised(sum.value, sum.scale, NO_VERTEX);
  }
  *paths = sum;
}

SPECIALISED void hand_along(const struct flows *flows, const struct flow_sums *sums,
                            const struct ways *way, double share) {
  add_double(&flows->at[way->start].share, share, flows->is_exclusive);
  if (sums->arc_scores)
    add_double(&sums->arc_scores[way->place], share, sums->has_one_writer);
}

/* Pass 4, for an own member. */
SPECIALISED void hand_back(const struct flow_graph *graph, const struct flows *flows,
                           const struct flow_sums *sums, local_index vertex) {
  struct flow flow = flows->at[vertex];
  if (sums->scores && (flows->is_exclusive || flow.share > 0))
    add_double(&sums->scores[vertex], flow.share, flows->is_exclusive);
  double share = sums->has_trips ? flow.share : flow.share + 1;
  if (!sums->has_trips && flow.paths.id == NO_VERTEX) {
    for (struct ways ways = ways_into(graph, flows, vertex); next_way(graph, flows, &ways);)
      hand_along(flows, sums, &ways, share * wide_ratio(flows->at[ways.start].paths, flow.paths));
  } else if (!sums->arc_scores) {
    add_double(&flows->at[flow.paths.id].share, share, flows->is_exclusive);
  } else if (share > 0) {
    struct ways first = first_way(graph, flows, vertex);
    hand_along(flows, sums, &first, share);
  }
}

/* Before pass 4 of loads. */
SPECIALISED void add_volume(const struct flow_graph *graph, const struct flows *flows,
                            double volume, bit_id target) {
  local_index own = local_if_own(&graph->view.layout, target);
  if (found_key(&flows->found, own) != NO_KEY)
    add_double(&flows->at[own].share, volume, flows->is_exclusive);
}

/* Where a route has been traced to, and how many of its steps are still to be written. */
struct __attribute__((aligned(8))) tracing {
  bit_id at;
  uint32_t left;
};

/* After pass 2. Goes on for as long as the route is this rank's. */
SPECIALISED struct tracing write_steps(const struct flow_graph *graph, const struct flows *flows,
                                       const struct flow_sums *sums, uint32_t pair,
                                       struct tracing trace) {
  stored_index *steps = sums->steps + sums->step_ranges[pair].first;
  for (local_index own;
       trace.left && (own = local_if_own(&graph->view.layout, trace.at)) != NO_VERTEX;) {
    steps[--trace.left] = graph->stored_of[own];
    local_index parent = flows->at[own].paths.id;
    if (!trace.left)
      break;
    if (parent == NO_VERTEX)
      parent = flows->at[own].paths.id = first_way(graph, flows, own).start;
    trace.at = id_of_local(&graph->ghosts, parent);
  }
  return trace;
}
