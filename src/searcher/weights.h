/* A searcher's weighted rows. They are a workspace, loaded by the first query that asks. */
#pragma once

#include "partition/graph/weighted.h"
#include "spate/searcher.h"

struct resident_weights {
  struct weighted_graph graph; /* what the running query was given by query_weights */
};

/* Collective, after query_take. This rank's rows for the query's kinds.
 * For `single` precision the weights are rounded to floats. Refuses a graph
 * without weights, and names an edge with a bad one. */
spate_status query_weights(spate_searcher *searcher, bool single,
                           const struct weighted_view **view);

/* Collective on all groups, before they ask for the weights, as they sweep the input together. */
spate_status align_weights(spate_searcher *searcher, bool single);

/* Local. Warns if the query's kinds may meet weights that an old file merged. */
void warn_of_lost_weights(spate_searcher *searcher);
