/* Shortest paths between many pairs of vertices, on one load of the graph.
 *
 * Pairs with one source share a search, which ends at their targets. A searcher with several copies
 * of the graph divides the sources among them. The results do not depend on ranks or back end. */
#ifndef SPATE_ROUTES_H
#define SPATE_ROUTES_H

#include "spate/sssp.h"

/* Pair i leads from sources[i] to targets[i]. These are stored indices, in any order and with any
 * repeats, and the same on all ranks. */
typedef struct spate_routes_options {
  size_t size;
  const spate_vertex *sources;
  const spate_vertex *targets;
  uint64_t count;
  const spate_sssp_options *weighted; /* by least weight, as spate_weighted_path; NULL for hops */
  const double *volumes; /* for `loads`: each pair's trips, finite and not negative; default 1 */
  bool steps; /* adds the table "steps", of "pair" and "step", which count from 0, and "vertex" */
  bool loads; /* adds "loads", of "source", "target" and "load", with the rows of edge scores */
  uint8_t unused[6];
} spate_routes_options;

#define SPATE_ROUTES_OPTIONS_INIT                                                                  \
  { .size = sizeof(spate_routes_options) }

/* Parallel arrays, with an entry for each pair. */
typedef struct spate_routes_result {
  uint64_t count;
  uint64_t connected; /* the pairs that have a path */
  const spate_vertex *sources;
  const spate_vertex *targets;
  const int64_t *lengths;  /* the path's edges, or -1 if there is none */
  const double *distances; /* the sum of its weights, or by hops its length; infinite for none */
  double seconds;          /* of the searches, without loading the weights */
  double validation_seconds;
} spate_routes_result;

/* Collective. The query may be NULL, and has no sources of its own. Its kinds, avoided and stop
 * vertices and `validates` apply, and by hops its greatest depth. A pair with an avoided end has
 * no path. spate_searcher_write writes the result. */
SPATE_API spate_status spate_routes(spate_searcher *searcher, const spate_query *query,
                                    const spate_routes_options *options,
                                    const spate_routes_result **result);

/* Collective. Reads a text table with a source's and a target's id in each row. The arrays last as
 * long as the graph. */
SPATE_API spate_status spate_graph_read_pairs(spate_graph *graph, const char *path,
                                              const spate_vertex **sources,
                                              const spate_vertex **targets, uint64_t *count);

/* Collective. The same with a column of volumes, by its heading or its number from 1. If that is
 * NULL, so are the volumes, and a table with a column of numbers to spare is refused; but TNTP's
 * table of trips always gives its volumes. */
SPATE_API spate_status spate_graph_read_trips(spate_graph *graph, const char *path,
                                              const char *volume, const spate_vertex **sources,
                                              const spate_vertex **targets, const double **volumes,
                                              uint64_t *count);

#endif
