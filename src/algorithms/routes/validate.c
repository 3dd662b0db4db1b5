/* Checks routes against a validated search from each source. */
#include <inttypes.h>

#include "src/algorithms/routes/routes.h"

static int64_t length_of(struct route route) {
  return route.vertices == NO_ROUTE ? -1 : (int64_t)route.vertices - 1;
}

/* A search as far as the farthest claim reaches every target, unless a claim is too short. */
static spate_status check_run(spate_searcher *copy, uint64_t place, void *user) {
  SCOPED_POOL(scratch);
  const struct routing *routing = user;
  struct source_search search = {copy, routing, routing->runs[place], NO_VERTEX, .validates = true};
  const struct route *claimed = routing->routes + search.run.first;
  for (uint32_t i = 0; i < search.run.count; i++)
    search.limit = fmax(search.limit, claimed[i].distance);
  if (routing->metric.options.zero_distance_only ||
      (routing->metric.options.max_distance > 0 &&
       search.limit > routing->metric.options.max_distance))
    search.limit = INFINITY;
  TRY(HOST_ARRAY(&scratch, search.routes, search.run.count));
  TRY(search_from_source(&search));
  for (uint32_t i = 0; i < search.run.count; i++)
    if (claimed[i].vertices != search.routes[i].vertices ||
        claimed[i].distance != search.routes[i].distance)
      return FAIL(SPATE_ERROR_VALIDATION,
                  "the routes of %s are wrong: pair %" PRIu32 " has the distance %.17g by %" PRId64
                  " edges, but a validated search gives %.17g by %" PRId64,
                  copy->graph->edges.name, routing->places[search.run.first + i] + 1,
                  claimed[i].distance, length_of(claimed[i]), search.routes[i].distance,
                  length_of(search.routes[i]));
  return SPATE_OK;
}

spate_status routes_validate(spate_searcher *searcher, struct routing *routing) {
  return jobs_run_in_step(searcher, routing->run_count, "sources", check_run, routing);
}
