/* A search from each of many sources, of which only the totals are kept. */
#ifndef SPATE_MULTI_SOURCE_H
#define SPATE_MULTI_SOURCE_H

#include "spate/sssp.h"

/* A finite number for some vertices, such as the jobs there; the same on all ranks. A vertex that
 * is not listed has 0, and one that is listed again has the sum. */
typedef struct spate_values {
  const spate_vertex *vertices;
  const double *values;
  uint64_t count;
} spate_values;

/* Collective. Reads a text table with an id and a number in each row. The arrays last as long as
 * the graph. */
SPATE_API spate_status spate_graph_read_values(spate_graph *graph, const char *path,
                                               spate_values *values);

typedef struct spate_each_options {
  size_t size;
  const spate_sssp_options *weighted; /* by least weight; NULL for hops */
  const spate_values *values;         /* optional: to add up over the vertices that are reached */
} spate_each_options;

#define SPATE_EACH_OPTIONS_INIT                                                                    \
  { .size = sizeof(spate_each_options) }

/* Parallel arrays, with an entry for each of the query's sources, in its order. */
typedef struct spate_each_result {
  uint64_t count;
  const spate_vertex *sources;
  const uint64_t *reached;
  const uint64_t *max_depths; /* these two by hops, and else NULL */
  const uint64_t *depth_sums;
  double seconds;
  const double *max_distances; /* these two by weight */
  const double *distance_sums;
  const double *value_sums; /* with values; the source's own counts too */
} spate_each_result;

/* Collective. One search per source. The result's columns are "source" and "reached"; "max_depth"
 * and "depth_sum", or by weight "max_distance" and "distance_sum"; and with values "value_sum". */
SPATE_API spate_status spate_search_each(spate_searcher *searcher, const spate_query *query,
                                         const spate_each_options *options,
                                         const spate_each_result **result);

/* The same with no options. */
SPATE_API spate_status spate_bfs_each(spate_searcher *searcher, const spate_query *query,
                                      const spate_each_result **result);

#endif
