/* Strong components, in which every vertex reaches every other. */
#ifndef SPATE_STRONG_H
#define SPATE_STRONG_H

#include "spate/components.h"

/* Collective. As spate_components, with the same column. Strong components are the weak ones if the
 * searcher follows edges both ways. */
SPATE_API spate_status spate_strong_components(spate_searcher *searcher, const spate_query *query,
                                               const spate_components_result **result);

#endif
