/* A vertex's *ways* are the arcs into it that parts 1 and 2 of kernels/shard/parent_rule.h allow,
 * with parallel ones taken once. They form no cycle, and are found from the distances:
 *
 *   for (struct ways ways = ways_into(graph, flows, vertex); next_way(graph, flows, &ways);)
 *     come_from(ways.start); */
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
  const stored_index *stored_of;
  uint32_t long_row; /* for each vertex of a search; more than any row if the graph is sharded */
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

struct ways {
  local_index vertex;
  distance_key key;
  struct arc_range row; /* by destination */
  bool goes_by_starts;
  uint32_t passed; /* of the search's vertices, if it goes by those */
  uint64_t next;   /* the arcs that are left of the row, or of the start's own */
  uint64_t end;

  local_index start;
  uint64_t place; /* in the row */
  bool is_repeat; /* a parallel arc came before */
};

/* A small search may reach a hub. It is then cheaper to look through the rows out of all its
 * vertices than through the one into the hub. */
PORTABLE bool outgrows_search(const struct flow_graph *graph, const struct flows *flows,
                              struct arc_range row) {
  return row.length > (flows->found.count + 1ULL) * graph->long_row;
}

PORTABLE struct ways ways_into(const struct flow_graph *graph, const struct flows *flows,
                               local_index vertex) {
  struct arc_range row = rows_at(&graph->view.by_destination.bounds, vertex);
  bool by_starts = outgrows_search(graph, flows, row);
  struct ways ways = {
      vertex,    found_key(&flows->found, vertex),         row,       by_starts, 0,
      row.begin, row.begin + (by_starts ? 0 : row.length), NO_VERTEX, 0,         false};
  return ways;
}

/* The first arc of the row that is no lighter, and unless `start` is NO_VERTEX not before its. */
PORTABLE uint64_t place_in_row(const struct flow_graph *graph, const struct flows *flows,
                               struct arc_range row, double weight, local_index start) {
  uint64_t low = row.begin;
  for (uint64_t high = low + row.length; low < high;) {
    uint64_t middle = low + (high - low) / 2;
    struct arc arc = flow_arc(&graph->view.by_destination, flows, middle);
    if (arc.weight < weight || (arc.weight == weight && start != NO_VERTEX &&
                                graph->stored_of[arc.id] < graph->stored_of[start]))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Parallel arcs of one weight lie together. A lighter one can tie only by rounding. */
SPECIALISED bool has_earlier_twin(const struct flow_graph *graph, const struct flows *flows,
                                  const struct ways *ways, double weight) {
  const struct weighted_rows *rows = &graph->view.by_destination;
  uint64_t place = ways->place;
  if (place == ways->row.begin)
    return false;
  struct arc arc = flow_arc(rows, flows, place - 1);
  if (arc.weight == weight) {
    if (arc.id == ways->start || flow_arc(rows, flows, ways->row.begin).weight == weight)
      return arc.id == ways->start;
    place = place_in_row(graph, flows, ways->row, weight, NO_VERTEX);
  }
  for (distance_key start = stored_key(&flows->found, ways->start); place-- > ways->row.begin;) {
    arc = flow_arc(rows, flows, place);
    if (!is_tight_in(flows, start, arc.weight, ways->key))
      break;
    if (arc.id == ways->start)
      return true;
  }
  return false;
}

SPECIALISED bool next_tight_in_row(const struct flow_graph *graph, const struct flows *flows,
                                   struct ways *ways) {
  while (ways->next < ways->end) {
    struct arc arc = flow_arc(&graph->view.by_destination, flows, ways->next++);
    if (arc.weight > measured(flows->found.measure, ways->key))
      break;
    if (!is_tight_in(flows, stored_key(&flows->found, arc.id), arc.weight, ways->key) ||
        ends_paths(graph, flows, arc.id))
      continue;
    ways->start = arc.id;
    ways->place = ways->next - 1;
    ways->is_repeat = has_earlier_twin(graph, flows, ways, arc.weight);
    return true;
  }
  return false;
}

SPECIALISED bool next_tight_by_starts(const struct flow_graph *graph, const struct flows *flows,
                                      struct ways *ways) {
  const struct found *found = &flows->found;
  for (ways->is_repeat = true;; ways->is_repeat = false) {
    while (ways->next < ways->end) {
      struct arc arc = flow_arc(&graph->view.by_source, flows, ways->next++);
      if (arc.id == ways->vertex &&
          is_tight_in(flows, stored_key(found, ways->start), arc.weight, ways->key)) {
        ways->place = place_in_row(graph, flows, ways->row, arc.weight, ways->start);
        return true;
      }
    }
    if (ways->passed == found->count)
      return false;
    ways->start = vertex_at(&found->vertices, ways->passed++);
    if (found_key(found, ways->start) <= ways->key && !ends_paths(graph, flows, ways->start)) {
      struct arc_range row = rows_at(&graph->view.by_source.bounds, ways->start);
      ways->next = row.begin;
      ways->end = row.begin + row.length;
    }
  }
}

/* Any tight arc, flat and repeated ones too. Only those of a row come in its order. */
SPECIALISED bool next_tight(const struct flow_graph *graph, const struct flows *flows,
                            struct ways *ways) {
  return ways->goes_by_starts ? next_tight_by_starts(graph, flows, ways)
                              : next_tight_in_row(graph, flows, ways);
}

SPECIALISED bool next_way(const struct flow_graph *graph, const struct flows *flows,
                          struct ways *ways) {
  while (next_tight(graph, flows, ways)) {
    bool is_flat = stored_key(&flows->found, ways->start) == ways->key;
    uint32_t steps = is_flat ? flows->at[ways->vertex].flat_steps : 0;
    if (!ways->is_repeat &&
        (!is_flat || (steps > 0 && flows->at[ways->start].flat_steps == steps - 1)))
      return true;
  }
  return false;
}

/* The first way of the row, which comes from the parent. A source has none, and keeps NO_VERTEX. */
SPECIALISED struct ways first_way(const struct flow_graph *graph, const struct flows *flows,
                                  local_index vertex) {
  struct ways ways = ways_into(graph, flows, vertex);
  struct ways first = ways;
  while ((first.start == NO_VERTEX || ways.goes_by_starts) && next_way(graph, flows, &ways))
    if (first.start == NO_VERTEX || ways.place < first.place)
      first = ways;
  return first;
}
