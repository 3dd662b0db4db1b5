/* Passing values along the arcs of a graph that has no cycle, on the hosts. */
#pragma once

#include "src/algorithms/acyclic/arc_list.h"

/* A vertex's value is a struct that opens with its stored index. The rest starts as in `first` if
 * no arc leads to the vertex, and else as zeros. Each arc's start is complete before its end takes
 * it in, but the arcs into one vertex come in any order. */
struct pass_rule {
  const void *first;
  uint32_t value_bytes;
  void (*take)(void *end, const void *start);
};

/* Collective, for a settled list. Gives the values of the vertices in this rank's slab that have an
 * arc, in ascending order, in an array of the pool. */
spate_status pass_along_arcs(const spate_searcher *searcher, struct arc_list list,
                             const struct pass_rule *rule, struct pool *pool, void **values,
                             uint64_t *count);
