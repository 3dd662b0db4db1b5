/* Checks of what many searches add up, by plain searches over the input's edges. Rank 0 holds those
 * on its host, and refuses if it has no room. They share no code with the searches that they check.
 *
 * Both are collective on all ranks. They read the result's tables as a caller would, so it must
 * stand; and they leave its first table chosen. */
#pragma once

#include "spate/routes.h"
#include "src/algorithms/near_far/metric.h"

/* `sources` is NULL for all that are not avoided. `factor` scales a sample. */
spate_status validate_betweenness(spate_searcher *searcher, const struct metric *metric,
                                  const spate_vertex *sources, uint64_t count, double factor,
                                  bool has_edges);

/* The options' steps, their loads, or both. */
spate_status validate_trips(spate_searcher *searcher, const struct metric *metric,
                            const spate_routes_options *options);
