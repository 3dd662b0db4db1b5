/* What the parts of spate_routes share. */
#pragma once

#include "kernels/near_far/pairs.h"
#include "spate/routes.h"
#include "src/algorithms/near_far/searches.h"
#include "src/algorithms/pattern/search.h"

static inline bool query_avoids(const spate_searcher *searcher, spate_vertex vertex) {
  return vertex_set_has(&searcher->query.avoided, (stored_index)vertex);
}

/* An isolated end is NO_VERTEX. */
struct sorted_pairs {
  bit_id *sources;
  bit_id *targets;
};

/* The pairs that need a search, in order of source. A job is a run of them. */
struct routing {
  struct metric metric;
  struct pattern_search *pattern; /* if the query has one */
  uint32_t count;
  stored_index *sources;
  stored_index *targets;
  uint32_t *places; /* in the caller's list */
  struct route *routes;
  const bit_id *target_ids; /* on the device */
  struct sorted_pairs on_host;
  uint32_t run_count;
  struct pair_run *runs;
};

/* Whether a pair needs no search, as its route is just its source. */
static inline bool stays_put(const struct routing *routing, const spate_routes_result *pairs,
                             uint64_t i) {
  return pairs->sources[i] == pairs->targets[i] &&
         (!routing->pattern || takes_empty_walk(routing->pattern));
}

/* search.c. Collective. Sorts the pairs and finds their routes.
 */
spate_status routing_search(spate_searcher *searcher, const spate_routes_result *pairs,
                            struct pool *pool, struct routing *routing);

/* by_pattern.c. Collective. Finds the routes of sorted pairs. */
spate_status route_by_pattern(spate_searcher *searcher, struct routing *routing);

/* shared_targets.c. Collective. Finds routes to the targets that many sources share, and leaves the
 * others unknown; or gives NULL. */
spate_status route_to_shared_targets(spate_searcher *searcher, const struct routing *routing,
                                     struct pool *pool, struct route **routes);

/* Collective on a group. Lists its jobs, for near_far/searches.h. A source needs no search if all
 * its pairs have NO_VERTEX among `targets`. */
spate_status start_from_runs(spate_searcher *searcher, const struct routing *routing,
                             const uint32_t *targets, struct searches *searches);

/* trips.c. Collective, once the result has its lengths. Adds the steps or loads. */
spate_status follow_routes(spate_searcher *searcher, const struct routing *routing,
                           const spate_routes_options *options);

/* validate.c. Collective. Checks all, by a validated search from each source. */
spate_status routes_validate(spate_searcher *searcher, struct routing *routing);

/* Those of an isolated end stay unknown, as no search sees them. */
static inline struct route route_or_none(struct route route) {
  return route.vertices ? route : (struct route){NO_ROUTE, INFINITY};
}
