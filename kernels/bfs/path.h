/* A path by hops from the depths alone, with no tree of parents. */
#pragma once

#include "kernels/bfs/tree.h"

/* One item, on a lone rank: from the search's target, takes each vertex's lowest parent. The path
 * starts with NO_VERTEX if their rows have more arcs than the budget. */
struct climb_rows_args {
  struct search search;
  const uint32_t *visited;
  const stored_index *stored_of;
  uint32_t length;
  uint64_t budget;
  stored_index *path;
};

OPERATION(climb_rows, item) {
  const struct search *search = &args->search;
  const struct rows *rows = &search->shard.by_destination;
  bit_id id = search->target;
  uint64_t arcs = 0;
  args->path[item] = NO_VERTEX;
  args->path[args->length] = args->stored_of[id];
  for (uint32_t depth = args->length; depth-- > 0;) {
    struct arc_range row = rows_at(rows, id);
    arcs += row.length;
    if (arcs > args->budget)
      return;
    stored_index lowest = NO_VERTEX;
    for (uint64_t arc = row.begin; arc < row.begin + row.length; arc++) {
      bit_id start = rows->ids[arc];
      stored_index vertex = args->stored_of[start];
      if (depth_of(search, args->visited, start) == depth && vertex < lowest &&
          arc_allowed(rows, arc, search->filter.allow_mask) &&
          !is_stopped(&search->filter, start)) {
        lowest = vertex;
        id = start;
      }
    }
    args->path[depth] = lowest;
  }
}
