/* A breadth-first search from each of many sources, of which only the totals are kept. */
#ifndef SPATE_MULTI_SOURCE_H
#define SPATE_MULTI_SOURCE_H

#include "spate/searcher.h"

/* Parallel arrays, with an entry for each of the query's sources, in its order. */
typedef struct spate_each_result {
  uint64_t count;
  const spate_vertex *sources;
  const uint64_t *reached;
  const uint64_t *max_depths;
  const uint64_t *depth_sums;
  double seconds;
} spate_each_result;

/* Collective. One search per source. */
SPATE_API spate_status spate_bfs_each(spate_searcher *searcher, const spate_query *query,
                                      const spate_each_result **result);

#endif
