/* What the parts of spate_routes share. */
#pragma once

#include "kernels/routes/pairs.h"
#include "spate/routes.h"
#include "src/algorithms/near_far/searches.h"
#include "src/searcher/dry_run.h"

static inline bool query_avoids(const spate_searcher *searcher, spate_vertex vertex) {
  return vertex_set_has(&searcher->query.avoided, (stored_index)vertex);
}

/* The pairs that need a search, in order of source. A job is a run of them. */
struct routing {
  struct metric metric;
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

/* search.c. Collective. Sorts the pairs and finds their routes, by the three ways that it tells of.
 */
spate_status routing_search(spate_searcher *searcher, const spate_routes_result *pairs,
                            struct pool *pool, struct routing *routing);

/* shared_targets.c. Collective. Finds routes to the targets that many sources share, and leaves the
 * others unknown; or gives NULL. */
spate_status route_to_shared_targets(spate_searcher *searcher, const struct routing *routing,
                                     struct pool *pool, struct route **routes);

/* Collective on a group. Lists its jobs, for near_far/searches.h. */
spate_status start_from_runs(spate_searcher *searcher, const struct routing *routing,
                             struct searches *searches);

/* one_by_one.c. Collective. Finds the unknown routes, each with all of a group's devices. */
spate_status route_one_by_one(spate_searcher *searcher, struct routing *routing, double *seconds);

/* trips.c. Collective, once the result has its lengths. Adds the steps or loads. */
spate_status follow_routes(spate_searcher *searcher, const struct routing *routing,
                           const spate_routes_options *options);

/* validate.c. Collective. Checks all, by a validated search from each source. */
spate_status routes_validate(spate_searcher *searcher, struct routing *routing);

/* A search from one source with all of a group's devices. */
struct source_search {
  spate_searcher *copy;
  const struct routing *routing;
  struct pair_run run;
  bit_id target; /* or NO_VERTEX */
  double limit;  /* if it is finite, in place of the query's */
  bool validates;
  uint64_t reached;
  struct route *routes; /* of the run; NO_ROUTE for the targets that this search did not reach */
};

/* Collective on a group. The first calls one of the others. */
spate_status search_from_source(struct source_search *search);
spate_status search_by_hops(struct source_search *search, const struct vertex_set *source);
spate_status search_by_weight(struct source_search *search, const struct vertex_set *source);

/* By hops, routes need no more than a search. */
spate_status dry_weighted_routes(struct dry_run *run);
