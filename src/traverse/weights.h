/* A searcher's weighted rows. They are loaded by the first query that asks, and stay. */
#ifndef SRC_TRAVERSE_WEIGHTS_H
#define SRC_TRAVERSE_WEIGHTS_H

#include "partition/graph/weighted.h"
#include "spate/search.h"

struct resident_weights {
  struct pool pool;
  bool loaded;
  uint64_t bytes;
  struct weighted_graph graph;
};

/* Collective, after query_take. This rank's rows for the query's kinds, which last until a query
 * asks for other ones. For `single` precision the weights are rounded to floats. Refuses a graph
 * without weights, and names an edge with a bad one. */
spate_status query_weights(spate_searcher *searcher, bool single,
                           const struct weighted_view **view);

/* Local, but all ranks must. The next query that asks loads them again. */
void unload_weights(spate_searcher *searcher);

/* Local. Warns if the query's kinds may meet weights that an old file merged. */
void warn_of_lost_weights(spate_searcher *searcher);

#endif
