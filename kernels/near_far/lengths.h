/* How many vertices lie on the routes of a block's search. It keeps no parents, so they are found
 * from the distances. */
#pragma once

#include "kernels/near_far/search.h"

enum { MOST_PLATEAU = 24, LONGEST_PLATEAU_ROW = 1024 };

/* The first arc of the row, from `*arc` on, along which the distance of its vertex came. */
BLOCK_FUNCTION bool find_tight_arc(const struct thread *self, distance_key key, bool flat,
                                   uint64_t *arc, uint64_t end) {
  for (; *arc < end; ++*arc) {
    struct arc into =
        arc_at(&self->args->graph.view.by_destination, *arc, self->measure != BY_WIDE);
    if (is_parent_arc(key_of(self, into.id), into.weight, key, flat, self->measure == BY_SINGLE) &&
        !stops_lane(self, into.id, 0))
      return true;
  }
  return false;
}

/* Goes back to the next vertex that is nearer, or to the source, by the rule for parents:
 * breadth first over the *plateau* that flat arcs join. Gives the steps, or 0 if there is no room.
 */
BLOCK_FUNCTION uint32_t step_back(const struct thread *self, bit_id source, bit_id *id) {
  const struct weighted_rows *rows = &self->args->graph.view.by_destination;
  distance_key key = key_of(self, *id);
  bit_id plateau[MOST_PLATEAU];
  uint32_t count = 1;
  plateau[0] = *id;
  for (uint32_t next = 0, steps = 0, level_end = 1; next < count; next++) {
    if (next == level_end) {
      steps++;
      level_end = count;
    }
    if (next)
      *id = plateau[next];
    struct arc_range row = rows_at(&rows->bounds, *id);
    uint64_t arc = row.begin;
    if (*id == source)
      return steps;
    if (next && row.length > LONGEST_PLATEAU_ROW) /* every route over the plateau would read it */
      return 0;
    if (find_tight_arc(self, key, false, &arc, row.begin + row.length)) {
      *id = rows->arcs[arc].id;
      return steps + 1;
    }
    for (arc = row.begin;
         count < MOST_PLATEAU && find_tight_arc(self, key, true, &arc, row.begin + row.length);
         arc++) {
      uint32_t place = 0;
      for (plateau[count] = rows->arcs[arc].id; plateau[place] != plateau[count];)
        place++;
      count += place == count;
    }
  }
  return 0;
}

/* Traces back to the source, or to a vertex that has its count. A second pass leaves the counts on
 * the way, so that routes share their steps. Threads that race write the same. Gives 0 if a step
 * fails. */
BLOCK_FUNCTION uint32_t count_vertices(const struct thread *self, bit_id source, bit_id target,
                                       uint32_t *counts) {
  bit_id end = source;
  uint32_t vertices = 0;
  for (uint32_t pass = 0; pass < (counts ? 2U : 1U); pass++) {
    uint32_t traced = 0;
    uint32_t known = 0;
    bit_id id = target;
    while (id != end && (pass || !counts || !(known = counts[id]))) {
      if (pass)
        counts[id] = vertices - traced;
      uint32_t steps = step_back(self, source, &id);
      if (steps == 0)
        return 0;
      traced += steps;
    }
    end = id;
    vertices = pass ? vertices : traced + max_u32(known, 1);
  }
  return vertices;
}

BLOCK_FUNCTION void note_routes(const struct thread *self, bit_id source) {
  const struct near_far_args *args = self->args;
  struct near_far *search = self->search;
  uint32_t *counts = NULL;
  block_barrier(); /* after `touched` is written */
  if (self->measure != BY_HOPS && search->run.count > args->reading.plain_targets) {
    counts = search->vertex_counts;
    bool is_listed = search->touched_count <= args->slots.capacity;
    for (uint32_t i = block_thread(); i < (is_listed ? search->touched_count : args->slots.ids);
         i += block_size())
      counts[is_listed ? search->touched[i] : i] = 0;
    block_barrier();
  }
  for (uint32_t i = block_thread(); i < search->run.count; i += block_size()) {
    bit_id id = args->reading.targets[search->run.first + i];
    struct route route = {NO_ROUTE, INFINITY};
    if (id != NO_VERTEX && key_of(self, id) != no_distance(self)) {
      route.distance = measured(self->measure, key_of(self, id));
      route.vertices = self->measure == BY_HOPS ? key_of(self, id) + 1
                       : isinf(route.distance)  ? 0
                                                : count_vertices(self, source, id, counts);
    }
    if (route.vertices == 0) { /* the search gives up after all */
      args->touched[search->number] = 0;
      return;
    }
    args->reading.routes[search->run.first + i] = route;
  }
}
