/* Checks routes against a validated search from each source. */
#include <inttypes.h>

#include "src/algorithms/routes/routes.h"

static int64_t length_of(struct route route) {
  return route.vertices == NO_ROUTE ? -1 : (int64_t)route.vertices - 1;
}

struct check {
  const struct routing *routing;
  struct route *on_device;
};

/* A search as far as the farthest claim reaches every target, unless a claim is too short. */
static struct metric metric_within(struct metric metric, const struct route *claimed,
                                   uint32_t count) {
  double farthest = 0;
  for (uint32_t i = 0; i < count; i++)
    farthest = fmax(farthest, claimed[i].distance);
  if (farthest < metric_limit(&metric)) {
    metric.options.max_distance = farthest;
    metric.options.zero_distance_only = farthest == 0;
    metric.limit = metric.weighted ? metric.limit : (uint64_t)farthest;
  }
  return metric;
}

static spate_status check_run(spate_searcher *copy, uint64_t place, void *user) {
  SCOPED_POOL(scratch);
  const struct check *check = user;
  const struct routing *routing = check->routing;
  struct pair_run run = routing->runs[place];
  const struct route *claimed = routing->routes + run.first;
  struct metric metric = metric_within(routing->metric, claimed, run.count);
  struct searches searches = {
      copy,    &scratch,
      &metric, &routing->sources[run.first],
      1,       {READ_LENGTHS, .targets = routing->target_ids, .routes = check->on_device},
      &run};
  struct route *found;
  TRY(HOST_ARRAY(&scratch, found, run.count));
  TRY(searches_start(&searches));
  TRY(search_to_validate(&searches, *searches.sources, 0));
  TRY(device_download(copy->device, found, check->on_device + run.first,
                      run.count * sizeof *found));
  for (uint32_t i = 0; i < run.count; i++)
    found[i] = route_or_none(found[i]);
  for (uint32_t i = 0; i < run.count; i++)
    if (claimed[i].vertices != found[i].vertices || claimed[i].distance != found[i].distance)
      return FAIL(SPATE_ERROR_VALIDATION,
                  "the routes of %s are wrong: pair %" PRIu32 " has the distance %.17g by %" PRId64
                  " edges, but a validated search gives %.17g by %" PRId64,
                  copy->graph->edges.name, routing->places[run.first + i] + 1, claimed[i].distance,
                  length_of(claimed[i]), found[i].distance, length_of(found[i]));
  return SPATE_OK;
}

spate_status routes_validate(spate_searcher *searcher, struct routing *routing) {
  SCOPED_POOL(scratch);
  struct check check = {routing};
  TRY(DEVICE_ZEROS(searcher->copy->device, &scratch, check.on_device, routing->count));
  return jobs_run_in_step(searcher, routing->run_count, "sources", check_run, &check);
}
