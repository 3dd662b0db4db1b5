/* The parallel edges that our own file keeps beside its arcs, as they are of other kinds. Each
 * becomes an entry of its own, and a mask of kinds leaves its arc's entry. All is local. */
#pragma once

#include "src/graph/parallel_names.h"
#include "src/import/open.h"

struct heavier_edges {
  uint64_t total;          /* over all ranks */
  uint64_t *arcs;          /* ascending */
  struct edge_batch edges; /* the caller fills the sources */
};

/* Holds those of these arcs, in the graph's pool. */
spate_status heavier_edges_load(spate_graph *graph, struct share arcs,
                                struct heavier_edges *heavier);

/* For the masks of `count` arcs from `first` on. */
void heavier_edges_leave_arcs(const struct heavier_edges *heavier, uint64_t first, uint64_t count,
                              uint32_t *kinds);
