/* Shortest paths by weight.
 *
 * A step costs the least weight among its allowed parallel edges. A searcher loads the weights for
 * its first weighted query, and once for each other set of kinds. It refuses a graph that has
 * none, and an allowed edge whose weight is negative or not a number. It takes no edge of infinite
 * weight.
 *
 * The query's sources, kinds, avoided and stop vertices and `validates` work as for spate_bfs. A
 * greatest depth and a strategy are refused. All results but times are the same on any ranks and
 * back end, parents too. */
#ifndef SPATE_SSSP_H
#define SPATE_SSSP_H

#include "spate/bfs.h"

/* Of the sums. Single precision also rounds the weights and the greatest distance. */
typedef enum spate_precision {
  SPATE_PRECISION_DOUBLE = 0,
  SPATE_PRECISION_SINGLE = 1,
} spate_precision;

typedef struct spate_sssp_options {
  size_t size;
  double max_distance; /* vertices farther than this stay unreached; default no limit */
  spate_precision precision;
  bool zero_distance_only; /* stands for a greatest distance of 0 */
  bool nearest;            /* also find each vertex's source; of several, the lowest stored index */
  uint8_t unused[2];
} spate_sssp_options;

#define SPATE_SSSP_OPTIONS_INIT                                                                    \
  { .size = sizeof(spate_sssp_options) }

typedef struct spate_sssp_result {
  uint64_t reached; /* the sources too */
  double max_distance;
  double distance_sum;
  uint64_t exchanged_bytes; /* that reached this rank, with its own slots of the all-gathers */
  double seconds;           /* until distances and parents are in device memory, reset included */
  double exchange_seconds;  /* of those, what this rank spent in collectives, waits included */
  double validation_seconds;
} spate_sssp_result;

/* Collective. The distance to every vertex from the nearest source. The result's columns are
 * "distance", "parent" and, with `nearest`, "source". A source is its own parent. The unreached
 * have an infinite distance, and -1 in the others. */
SPATE_API spate_status spate_sssp(spate_searcher *searcher, const spate_query *query,
                                  const spate_sssp_options *options,
                                  const spate_sssp_result **result);

/* Collective. A path of least weight from any source. The search ends at the target's distance. */
SPATE_API spate_status spate_weighted_path(spate_searcher *searcher, const spate_query *query,
                                           const spate_sssp_options *options, spate_vertex target,
                                           const spate_path_result **result);

#endif
