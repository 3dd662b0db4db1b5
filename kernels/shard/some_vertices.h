/* The vertices that an operation visits. */
#pragma once

#include "kernels/device/spread.h"
#include "kernels/shard/edges.h"

/* A list, which may include NO_VERTEX, or else a run. Any from `end` on counts as NO_VERTEX. */
struct some_vertices {
  struct words list;
  local_index first;
  local_index end;
};

PORTABLE local_index vertex_at(const struct some_vertices *some, uint64_t i) {
  if (!some->list.first)
    return some->first + (local_index)i;
  local_index vertex = *word_at(some->list, i);
  return vertex < some->end ? vertex : NO_VERTEX;
}
