/* The rows of an edge table: one for each kind of an arc, with the least weight of that kind. */
#pragma once

#include "partition/graph/stored_csr.h"
#include "spate/graph.h"

/* Collective. stored_csr_build, which also counts the graph. */
spate_status graph_sort_edges(spate_graph *graph, struct stored_csr *csr);

struct edge_row {
  stored_index source;
  stored_index target;
  uint32_t kind; /* as an entry has it */
  double weight;
};

/* Local. How many rows one of this rank's arcs has, and the one at a place among those. */
uint64_t arc_row_count(const struct stored_csr *csr, uint64_t arc);
struct edge_row arc_row(const struct stored_csr *csr, stored_index source, uint64_t arc,
                        uint64_t place);

/* A rank's run of a graph's rows, which go by source, target and kind. An undirected edge comes
 * once, from its end of lower stored index. */
struct edge_rows {
  stored_index *sources;
  stored_index *targets;
  uint32_t *kinds; /* if the graph has them, */
  double *weights; /* and likewise */
  uint64_t count;
  bool has_merged; /* on any rank: some row stands for several entries */
};

/* Collective. Also counts the graph. */
spate_status edge_rows_list(spate_graph *graph, struct pool *pool, struct edge_rows *rows);
