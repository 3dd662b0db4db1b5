/* All shortest paths from some sources to one target: their edges, and their number. */
#ifndef SPATE_ALL_PATHS_H
#define SPATE_ALL_PATHS_H

#include "spate/sssp.h"

/* Parallel edges count as one. By weight, paths tie if their rounded sums are equal at each vertex,
 * and an edge that adds nothing counts only where it is needed, as for betweenness. */
typedef struct spate_all_paths_result {
  uint64_t paths;         /* 0 if there is none; UINT64_MAX if they are 2^63 or more */
  double rounded_paths;   /* infinite past a double's range */
  const char *paths_text; /* in full, or from 2^63 on as "2.04815162699e+600" */
  uint64_t arcs;          /* that lie on any of them */
  double distance;        /* their weight, or by hops their length; infinite without a path */
  double seconds;
  double validation_seconds;
} spate_all_paths_result;

/* Collective. `weighted` is NULL for paths of fewest edges. Takes the query as spate_path or
 * spate_weighted_path does, but no pattern. spate_searcher_write then writes the graph below. */
SPATE_API spate_status spate_all_paths(spate_searcher *searcher, const spate_query *query,
                                       const spate_sssp_options *weighted, spate_vertex target,
                                       const spate_all_paths_result **result);

/* Collective, after that. The paths' vertices and their allowed edges, with ids, kinds and weights,
 * as a directed graph that the caller frees. An edge runs as in the input, or towards the target if
 * it has no direction there. By weight, only the lightest of parallel edges are in it. */
SPATE_API spate_status spate_all_paths_graph(spate_searcher *searcher, spate_graph **graph);

#endif
