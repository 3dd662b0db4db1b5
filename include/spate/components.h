/* Weak components: the parts that a graph falls into if the direction of its edges is ignored. */
#ifndef SPATE_COMPONENTS_H
#define SPATE_COMPONENTS_H

#include "spate/searcher.h"

typedef struct spate_components_result {
  uint64_t components; /* avoided vertices are in none */
  uint64_t largest;
  double seconds; /* until the labels are in device memory, in stored order */
  double validation_seconds;
} spate_components_result;

/* Collective. Weak components, under the query's kinds and avoided vertices; it may be NULL. Works
 * in any direction, and validates if the query says so. The result's column "component" has the
 * lowest stored index of each vertex's component, and -1 for an avoided vertex. */
SPATE_API spate_status spate_components(spate_searcher *searcher, const spate_query *query,
                                        const spate_components_result **result);

/* Collective. spate_searcher_read of "component". */
SPATE_API spate_status spate_components_read(spate_searcher *searcher, spate_vertex first,
                                             uint64_t count, spate_vertex *labels);

/* Collective, after weak or strong components. Gives that result the further table "sizes", with
 * the columns "component" and "size": the largest first, and then by label. Adds to its times. */
SPATE_API spate_status spate_components_add_sizes(spate_searcher *searcher);

#endif
