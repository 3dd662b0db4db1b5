/* How far each of many sources reaches.
 *
 * The groups of ranks divide the sources, and take them a chunk at a time. A chunk is searched with
 * a bit for each source if the graph is shallow, by a walker for each if it is deep or the searches
 * are small, or one at a time if they are few. The searches so far say which is cheapest.
 * Weights and values need the searches of near_far/searches.h, which are also cheapest for very
 * many sources in a deep graph. */
#pragma once

#include "src/algorithms/multi_source/chunk.h"
#include "src/algorithms/near_far/metric.h"
#include "src/searcher/dry_run.h"

struct multi_source {
  /* Set by the caller. */
  spate_searcher *searcher;
  const spate_vertex *sources; /* NULL for all vertices that are not avoided */
  uint64_t count;
  const struct metric *metric; /* loaded */
  const spate_values *values;  /* optional; after merge_values */
  bool wants_harmonic;
  bool counts_depths;

  /* A group's ranks keep its jobs' results in turn. */
  struct reach *kept;
  uint64_t kept_count;
  struct search_totals so_far; /* of this group */
  struct distance_counts distances;
  double seconds;
};

/* Whether the ways of chunk.h cannot serve it, as they only count levels. */
static inline bool needs_near_far(const struct multi_source *multi) {
  return multi->metric->weighted || multi->values || leaves_stops(&multi->searcher->query);
}

/* By hops, the distances are the depths. */
static inline void reach_by_metric(const struct metric *metric, struct reach *reach) {
  if (metric->weighted)
    return;
  reach->distance_sum = (double)reach->depth_sum;
  reach->max_distance = reach->max_depth;
}

/* Collective, after query_take_for_jobs. What it keeps belongs to the searcher's result. Validates
 * if the query says so. */
spate_status multi_source_run(struct multi_source *multi);

/* validate.c. Collective. Repeats each search alone and compares the two. The trees of about the
 * first `trees` are checked against the input. */
spate_status multi_source_validate(const struct multi_source *multi, uint64_t trees);

/* Collective on a group. One search by hops. `distances` may be NULL. */
spate_status search_by_levels(spate_searcher *copy, stored_index source, bool checks_tree,
                              struct reach *reach, struct distance_counts *distances);

/* Local. The source at a place of the list, and the place of a result that this rank kept. */
stored_index multi_source_source(const struct multi_source *multi, uint64_t place);
uint64_t multi_source_kept_place(const struct multi_source *multi, uint64_t kept);

/* Collective on a group. Takes its next jobs, as many as are left up to `most`. */
spate_status multi_source_next_chunk(const struct multi_source *multi, struct jobs *jobs,
                                     uint64_t most, struct chunk *chunk);

spate_status dry_multi_source(struct dry_run *run);
