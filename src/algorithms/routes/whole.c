/* The routes of one source at a time, by a search with all of a group's devices.
 *
 * Such a search ends at one target. If others lie beyond, it starts again for one of them, drawn
 * at random, so that few starts are likely. Once a search is large, the next has no end. */
#include <inttypes.h>

#include "src/algorithms/routes/routes.h"

enum { LARGE_SHARE = 16 };

/* The source is the copy's for as long as the search and its validation last. */
static spate_status search(struct errand *errand) {
  struct vertex_set *sources = &errand->copy->query.sources;
  *sources = (struct vertex_set){1, &errand->routing->sources[errand->run.first]};
  spate_status status = errand->routing->weighted ? search_by_weight(errand, sources)
                                                  : search_by_hops(errand, sources);
  *sources = (struct vertex_set){0};
  return status;
}

/* Gives the run's count if every target is reached or isolated. */
static uint32_t draw_open_pair(const struct errand *errand, const bit_id *targets) {
  uint32_t drawn = errand->run.count;
  for (uint32_t i = 0; i < errand->run.count; i++)
    if (errand->routes[i].vertices == NO_ROUTE && targets[i] != NO_VERTEX &&
        (drawn == errand->run.count || random_u64(0, i) < random_u64(0, drawn)))
      drawn = i;
  return drawn;
}

static spate_status reach_targets(struct errand *errand) {
  SCOPED_POOL(scratch);
  uint32_t count = errand->run.count;
  bit_id *targets;
  TRY(HOST_ARRAY(&scratch, targets, count));
  TRY(device_download(errand->copy->device, targets,
                      errand->routing->on_device.targets + errand->run.first,
                      count * sizeof *targets));
  for (uint32_t i = 0; i < count; i++)
    errand->routes[i] = (struct route){NO_ROUTE, INFINITY};
  for (uint32_t open; (open = draw_open_pair(errand, targets)) < count;) {
    bool is_last = errand->reached > errand->copy->info.vertices / LARGE_SHARE;
    errand->target = is_last ? NO_VERTEX : targets[open];
    TRY(search(errand));
    if (is_last || errand->routes[open].vertices == NO_ROUTE)
      break;
  }
  return SPATE_OK;
}

static bool is_known(const struct routing *routing, struct pair_run run) {
  for (uint32_t i = run.first; i < run.first + run.count; i++)
    if (routing->routes[i].vertices == 0)
      return false;
  return true;
}

static spate_status search_next(spate_searcher *copy, struct jobs *jobs, void *user) {
  const struct routing *routing = user;
  while (jobs->done < jobs->count) {
    struct pair_run run = routing->runs[job_place(jobs, jobs->done++)];
    if (!is_known(routing, run))
      return reach_targets(&(struct errand){copy, routing, run, .limit = INFINITY,
                                            .routes = routing->routes + run.first});
  }
  return SPATE_OK;
}

spate_status route_by_whole_searches(spate_searcher *searcher, struct routing *routing,
                                     double *seconds) {
  return jobs_run(searcher, routing->run_count, "sources", search_next, routing, seconds);
}

static spate_status refuse(const struct errand *errand, uint32_t i) {
  const struct routing *routing = errand->routing;
  const struct route *claimed = &routing->routes[errand->run.first + i];
  spate_graph *graph = errand->copy->graph;
  return FAIL(SPATE_ERROR_VALIDATION,
              "the routes of %s are wrong: pair %" PRIu32 " has the distance %.17g by %" PRId64
              " edges, but a validated search gives %.17g by %" PRId64,
              graph->edges.name, routing->places[errand->run.first + i] + 1, claimed->distance,
              claimed->vertices == NO_ROUTE ? -1 : (int64_t)claimed->vertices - 1,
              errand->routes[i].distance,
              errand->routes[i].vertices == NO_ROUTE ? -1
                                                     : (int64_t)errand->routes[i].vertices - 1);
}

/* A search as far as the farthest claim reaches every target, unless a claim is too short. */
static spate_status check_run(spate_searcher *copy, uint64_t place, void *user) {
  SCOPED_POOL(scratch);
  const struct routing *routing = user;
  struct errand errand = {copy, routing, routing->runs[place], NO_VERTEX, .validates = true};
  const struct route *claimed = routing->routes + errand.run.first;
  for (uint32_t i = 0; i < errand.run.count; i++)
    errand.limit = fmax(errand.limit, claimed[i].distance);
  if (routing->options.zero_distance_only ||
      (routing->options.max_distance > 0 && errand.limit > routing->options.max_distance))
    errand.limit = INFINITY;
  TRY(HOST_ARRAY(&scratch, errand.routes, errand.run.count));
  TRY(search(&errand));
  for (uint32_t i = 0; i < errand.run.count; i++)
    if (claimed[i].vertices != errand.routes[i].vertices ||
        claimed[i].distance != errand.routes[i].distance)
      return refuse(&errand, i);
  return SPATE_OK;
}

spate_status routes_validate(spate_searcher *searcher, struct routing *routing) {
  return jobs_run_in_step(searcher, routing->run_count, "sources", check_run, routing);
}
