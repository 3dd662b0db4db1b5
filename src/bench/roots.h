/* Seeded roots for a benchmark. */
#pragma once

#include "spate.h"

/* Collective. Draws `*count` distinct vertices that have an edge which the query may follow, or as
 * many as there are. They are the same on any ranks. */
spate_status bench_choose_roots(spate_searcher *searcher, const spate_query *query, uint64_t seed,
                                spate_vertex *roots, uint32_t *count);
