/* What a way of searching would take for one source, by the searches so far. These are rough
 * figures, of an H100 and of one core, and only choose among ways that give the same result. */
#pragma once

#include "src/algorithms/multi_source/chunk.h"

/* The hook multi_source_way forces one. */
enum way { WAY_CHEAPEST, WAY_SINGLE, WAY_BATCH, WAY_WALKS, WAY_LANES };

/* All are local, and in seconds. `sources` is how many are left to share the work. */
double single_seconds(const spate_searcher *copy, const struct search_totals *so_far);
double walk_seconds(const spate_searcher *copy, const struct search_totals *so_far,
                    uint64_t sources);
double lane_seconds(const spate_searcher *copy, const struct search_totals *so_far,
                    uint64_t sources);
double bit_batch_seconds(const spate_searcher *copy, const struct search_totals *so_far,
                         uint64_t sources);
double path_batch_seconds(const spate_searcher *copy, const struct search_totals *so_far,
                          uint64_t sources);

/* A walk for betweenness takes about this many times longer than one for distances. */
enum { SCORING_WALKS = 6 };

/* How many sources make a chunk, in whole multiples of that many walkers. */
uint64_t walks_per_chunk(double seconds_each, uint32_t walkers);
