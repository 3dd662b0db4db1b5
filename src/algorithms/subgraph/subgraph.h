/* Finding the edges among some vertices. All calls are collective. */
#pragma once

#include "kernels/subgraph/among.h"
#include "src/graph/derived.h"
#include "src/searcher/searcher.h"

/* Adds to `derived` the entries between kept vertices that the filter allows. The searcher is
 * optional, and keeps its query and result. An undirected edge may come from either end, or from
 * both. */
spate_status subgraph_add_edges(spate_graph *graph, spate_searcher *searcher,
                                struct entry_filter kinds, const struct kept_vertices *kept,
                                struct derivation *derived);

struct extraction {
  spate_graph *graph;
  spate_searcher *searcher;
  struct kept_vertices kept;
  struct derivation *derived;
  struct entry_filter kinds;
  struct entry_filter device_kinds; /* the same, with its bitset there */
};

/* Each reads only the rows of the kept vertices, or says that it has not: for lack of them, or as a
 * sweep of the input would be quicker. */
spate_status extract_from_shard(struct extraction *job, bool *is_done);
spate_status extract_from_sorted(struct extraction *job, bool *is_done);
