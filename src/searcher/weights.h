/* A searcher's weighted rows. They are a workspace, loaded by the first query that asks. */
#pragma once

#include "partition/graph/weighted.h"
#include "spate/searcher.h"

/* Collective, after query_take. Sets the searcher's `weights` to those of the query's kinds,
 * rounded to floats if `single`. Refuses a graph without any, or with a bad one. */
spate_status query_weights(spate_searcher *searcher, bool single);

/* Collective on all groups, before they ask for the weights, as they sweep the input together. */
spate_status align_weights(spate_searcher *searcher, bool single);

/* Local. Warns if the query's kinds may meet weights that an old file merged. */
void warn_of_lost_weights(spate_searcher *searcher);
