/* The reaches of a group's sources, by the searches of near_far/searches.h. */
#pragma once

#include "src/algorithms/multi_source/parts.h"

/* Local. Checks the caller's, and gives each vertex that has one its sum, in stored order. */
spate_status merge_values(spate_searcher *searcher, const spate_values *given, struct pool *pool,
                          const spate_values **merged);

/* Collective on a group, as are all below. The reading's arrays belong to the pool. */
spate_status totals_start(const struct multi_source *multi, struct pool *pool,
                          struct reading *reading);

/* For some places of a part that is done. */
spate_status totals_read(const struct parts *parts, struct share places, struct reach *reaches);

/* Once all are. */
spate_status totals_count_depths(const struct parts *parts, uint32_t greatest,
                                 struct distance_counts *distances);
