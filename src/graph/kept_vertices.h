/* Sets of a graph's vertices, whole on every rank's host. One of few costs no more than its size.
 */
#pragma once

#include "base/team.h"
#include "kernels/subgraph/kept.h"

/* In any order, and with any repeats. */
struct vertex_run {
  const stored_index *items;
  uint64_t count;
};

/* Collective. The vertices of all ranks' runs, which end with one that is left out. */
spate_status kept_vertices_unite(struct team *team, uint32_t vertex_count,
                                 const struct vertex_run *runs, struct pool *pool,
                                 struct kept_vertices *kept);

#define VERTEX_RUNS(...) ((const struct vertex_run[]){__VA_ARGS__, {NULL}})

/* Local. The vertices that have these places. */
void kept_vertices_list(const struct kept_vertices *kept, struct share places,
                        stored_index *vertices);
