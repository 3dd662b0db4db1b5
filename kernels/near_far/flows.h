/* What flows along the shortest paths of one search by weight, found from its distances.
 *
 * A vertex's *ways* are the arcs into it that parts 1 and 2 of kernels/shard/parent_rule.h allow,
 * with parallel ones taken once. They form no cycle, and these passes go over them:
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

#include "kernels/multi_source/wide_count.h"
#include "kernels/near_far/found.h"
#include "kernels/shard/filter.h"
#include "kernels/shard/ghosts.h"
#include "kernels/shard/parent_rule.h"
#include "kernels/shard/weighted_view.h"

#define UNKNOWN_STEPS UINT32_MAX

struct __attribute__((aligned(32))) flow {
  /* Until pass 3, its scale counts the ways of pass 1. Its id is the parent if that is known; for
   * betweenness, only if it has the one way. */
  struct wide_count paths;
  double share;
  uint32_t waiting; /* arcs */
  uint32_t flat_steps;
};

/* What a job wants, and adds to. */
struct flow_sums {
  bool has_trips;        /* from the source to its targets; or else this is betweenness */
  double *scores;        /* optional, by local index */
  double *arc_scores;    /* optional, by arc of the rows by destination */
  const double *volumes; /* by pair */
  /* Optional. A pair's steps lie before its end, and are as many as its route's vertices. */
  stored_index *steps;
  const struct step_range *step_ranges;
  const stored_index *stored_of;
};

struct step_range {
  uint32_t first;
  uint32_t count;
};

struct flow_counters {
  uint32_t members; /* in `order` */
  uint32_t has_flat_ways;
};

/* One search's. Vertices are named by local index, ghosts too. */
struct flows {
  struct found found;
  bool is_exclusive;
  struct flow *at;
  local_index *order; /* the levels, end to end, and a spare place */
  struct flow_counters *counters;
};

struct flow_graph {
  struct weighted_view view;
  struct ghosts ghosts;
  struct filter filter;
};

PORTABLE bool ends_paths(const struct flow_graph *graph, const struct flows *flows,
                         local_index vertex) {
  /* A search leaves its source, or it would have reached nothing. */
  return graph->filter.stopped && vertex != flows->found.source &&
         is_stopped(&graph->filter, id_of_local(&graph->ghosts, vertex));
}

PORTABLE struct arc flow_arc(const struct weighted_rows *rows, const struct flows *flows,
                             uint64_t place) {
  return arc_at(rows, place, flows->found.measure != BY_WIDE);
}

PORTABLE bool is_tight_in(const struct flows *flows, distance_key start, double weight,
                          distance_key end) {
  return is_tight(start, weight, end, flows->found.measure == BY_SINGLE);
}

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

/* for (struct ways ways = ways_into(graph, flows, vertex); next_way(graph, flows, &ways);) */
struct ways {
  local_index vertex;
  distance_key key;
  struct arc_range row;
  uint64_t next;
  uint64_t equals; /* the first arc of the row that weighs as much as this one */
  struct arc arc;
};

PORTABLE struct ways ways_into(const struct flow_graph *graph, const struct flows *flows,
                               local_index vertex) {
  struct arc_range row = rows_at(&graph->view.by_destination.bounds, vertex);
  struct ways ways = {vertex,         found_key(&flows->found, vertex), row, row.begin, row.begin,
                      {NO_VERTEX, -1}};
  return ways;
}

/* Parallel arcs of one weight lie together. A lighter one can tie only by rounding. */
SPECIALISED bool has_lighter_twin(const struct flow_graph *graph, const struct flows *flows,
                                  const struct ways *ways, distance_key start) {
  for (uint64_t place = ways->equals; place-- > ways->row.begin;) {
    struct arc arc = flow_arc(&graph->view.by_destination, flows, place);
    if (!is_tight_in(flows, start, arc.weight, ways->key))
      break;
    if (arc.id == ways->arc.id)
      return true;
  }
  return false;
}

SPECIALISED bool next_way(const struct flow_graph *graph, const struct flows *flows,
                          struct ways *ways) {
  while (ways->next < ways->row.begin + ways->row.length) {
    struct arc before = ways->arc;
    struct arc arc = ways->arc = flow_arc(&graph->view.by_destination, flows, ways->next++);
    if (arc.weight > measured(flows->found.measure, ways->key))
      break;
    if (arc.weight != before.weight)
      ways->equals = ways->next - 1;
    else if (arc.id == before.id)
      continue;
    distance_key start = found_key(&flows->found, arc.id);
    if (start > ways->key || !is_tight_in(flows, start, arc.weight, ways->key) ||
        ends_paths(graph, flows, arc.id))
      continue;
    uint32_t steps = start == ways->key ? flows->at[ways->vertex].flat_steps : 0;
    bool counts = start != ways->key || (steps > 0 && flows->at[arc.id].flat_steps == steps - 1);
    if (counts && !has_lighter_twin(graph, flows, ways, start))
      return true;
  }
  return false;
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
      add_wide(&sum, flows->at[ways.arc.id].paths);
    sum = normalised(sum.value, sum.scale, NO_VERTEX);
  }
  *paths = sum;
}

/* Pass 4, for an own member. */
SPECIALISED void hand_back(const struct flow_graph *graph, const struct flows *flows,
                           const struct flow_sums *sums, local_index vertex) {
  struct flow flow = flows->at[vertex];
  if (sums->scores && (flows->is_exclusive || flow.share > 0))
    add_double(&sums->scores[vertex], flow.share, flows->is_exclusive);
  double share = sums->has_trips ? flow.share : flow.share + 1;
  bool is_divided = !sums->has_trips && flow.paths.id == NO_VERTEX;
  if (!is_divided && !sums->arc_scores) {
    add_double(&flows->at[flow.paths.id].share, share, flows->is_exclusive);
    return;
  }
  for (struct ways ways = ways_into(graph, flows, vertex);
       share > 0 && next_way(graph, flows, &ways);) {
    struct flow *start = &flows->at[ways.arc.id];
    double part = is_divided ? share * wide_ratio(start->paths, flow.paths) : share;
    add_double(&start->share, part, flows->is_exclusive);
    if (sums->arc_scores)
      atomic_add_double(&sums->arc_scores[ways.next - 1], part);
    if (!is_divided)
      break;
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
    steps[--trace.left] = sums->stored_of[own];
    local_index parent = flows->at[own].paths.id;
    if (parent == NO_VERTEX) {
      struct ways ways = ways_into(graph, flows, own);
      parent = flows->at[own].paths.id = next_way(graph, flows, &ways) ? ways.arc.id : own;
    }
    trace.at = id_of_local(&graph->ghosts, parent);
  }
  return trace;
}
