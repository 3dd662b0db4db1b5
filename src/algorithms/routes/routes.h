/* What the parts of spate_routes share. */
#pragma once

#include "kernels/routes/pairs.h"
#include "spate/routes.h"
#include "src/searcher/jobs.h"

/* The pairs that need a search, in order of source. A job is a run of them. */
struct routing {
  bool weighted;
  spate_sssp_options options;
  uint64_t limit; /* the options', as a distance_key */
  uint32_t count;
  stored_index *sources;
  stored_index *targets;
  uint32_t *places; /* in the caller's list */
  struct route *routes;
  struct sorted_pairs on_device;
  uint32_t run_count;
  struct pair_run *runs;
};

/* backwards.c. Collective. Finds routes to the targets that many sources share, and leaves the
 * others unknown; or gives NULL. */
spate_status route_backwards(spate_searcher *searcher, const struct routing *routing,
                             struct pool *pool, struct route **routes);

/* solo.c. Collective. Finds the routes that searches can find alone and side by side. */
spate_status route_by_near_far(spate_searcher *searcher, struct routing *routing, double *seconds);

/* whole.c. Collective. The first finds the others, each with all of a group's devices. The second
 * checks all, by a validated search from each source. */
spate_status route_one_by_one(spate_searcher *searcher, struct routing *routing, double *seconds);
spate_status routes_validate(spate_searcher *searcher, struct routing *routing);

/* One such search. */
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

/* Collective on a group. */
spate_status search_by_hops(struct source_search *search, const struct vertex_set *source);
spate_status search_by_weight(struct source_search *search, const struct vertex_set *source);
