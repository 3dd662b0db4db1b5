/* Strong components, in which every vertex reaches every other. */
#ifndef SPATE_STRONG_H
#define SPATE_STRONG_H

#include "spate/components.h"

/* Collective. As spate_components, with the same column. Strong components are the weak ones if the
 * searcher follows edges both ways. */
SPATE_API spate_status spate_strong_components(spate_searcher *searcher, const spate_query *query,
                                               const spate_components_result **result);

/* Collective, after those. Gives that result the column "order", and adds to its times. It numbers
 * the components from 0, so that an arc between two leads to the higher, in the searcher's
 * direction. An avoided vertex has -1. The order is validated if the components were. */
SPATE_API spate_status spate_components_add_order(spate_searcher *searcher);

/* Collective, after those. The condensation, which the caller frees: a directed graph with a vertex
 * for each component, which has its label's id, and one edge from a component to another if any
 * allowed edge of the input runs that way. It has no kinds and no weights. */
SPATE_API spate_status spate_components_graph(spate_searcher *searcher, spate_graph **graph);

#endif
