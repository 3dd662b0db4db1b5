/* The reaches of a group's sources, by the searches of near_far/searches.h. */
#pragma once

#include "src/algorithms/multi_source/multi_source.h"
#include "src/algorithms/near_far/searches.h"

/* Local. Checks the caller's, and gives each vertex that has one its sum, in stored order. */
spate_status merge_values(spate_searcher *searcher, const spate_values *given, struct pool *pool,
                          const spate_values **merged);

/* Collective on a group, as are all below. Lists its jobs from the `first` on. */
spate_status start_from_jobs(const struct multi_source *multi, uint64_t first,
                             struct searches *searches);

/* The same, to read their totals. */
spate_status totals_start(const struct multi_source *multi, uint64_t first, struct pool *pool,
                          struct searches *searches);

/* Once these are searched. They are at most MOST_CHUNK_SOURCES. */
spate_status totals_read(const struct multi_source *multi, const struct searches *searches,
                         struct share places, struct reach *reaches);

/* Once all are. */
spate_status totals_count_depths(const struct searches *searches, uint32_t greatest,
                                 struct distance_counts *distances);
