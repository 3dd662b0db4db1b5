/* The routes of one source at a time, by a search with all of a group's devices.
 *
 * Such a search ends at one target. If others lie beyond, it starts again for one of them, drawn
 * at random, so that few starts are likely. Once a search is large, the next has no end. */
#include <inttypes.h>

#include "src/algorithms/routes/routes.h"

enum { LARGE_SHARE = 16 };

/* The source is the copy's for as long as the search and its validation last. */
static spate_status run_search(struct source_search *search) {
  struct vertex_set *sources = &search->copy->query.sources;
  *sources = (struct vertex_set){1, &search->routing->sources[search->run.first]};
  spate_status status = search->routing->weighted ? search_by_weight(search, sources)
                                                  : search_by_hops(search, sources);
  *sources = (struct vertex_set){0};
  return status;
}

/* Gives the run's count if every target is reached or isolated. */
static uint32_t draw_open_pair(const struct source_search *search, const bit_id *targets) {
  uint32_t drawn = search->run.count;
  for (uint32_t i = 0; i < search->run.count; i++)
    if (search->routes[i].vertices == NO_ROUTE && targets[i] != NO_VERTEX &&
        (drawn == search->run.count || random_u64(0, i) < random_u64(0, drawn)))
      drawn = i;
  return drawn;
}

static spate_status reach_targets(struct source_search *search) {
  SCOPED_POOL(scratch);
  uint32_t count = search->run.count;
  bit_id *targets;
  TRY(HOST_ARRAY(&scratch, targets, count));
  TRY(device_download(search->copy->device, targets,
                      search->routing->on_device.targets + search->run.first,
                      count * sizeof *targets));
  for (uint32_t i = 0; i < count; i++)
    search->routes[i] = (struct route){NO_ROUTE, INFINITY};
  for (uint32_t open; (open = draw_open_pair(search, targets)) < count;) {
    bool is_last = search->reached > search->copy->info.vertices / LARGE_SHARE;
    search->target = is_last ? NO_VERTEX : targets[open];
    TRY(run_search(search));
    if (is_last || search->routes[open].vertices == NO_ROUTE)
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
      return reach_targets(&(struct source_search){copy, routing, run, .limit = INFINITY,
                                                   .routes = routing->routes + run.first});
  }
  return SPATE_OK;
}

spate_status route_one_by_one(spate_searcher *searcher, struct routing *routing, double *seconds) {
  return jobs_run(searcher, routing->run_count, "sources", search_next, routing, seconds);
}

static spate_status refuse(const struct source_search *search, uint32_t i) {
  const struct routing *routing = search->routing;
  const struct route *claimed = &routing->routes[search->run.first + i];
  spate_graph *graph = search->copy->graph;
  return FAIL(SPATE_ERROR_VALIDATION,
              "the routes of %s are wrong: pair %" PRIu32 " has the distance %.17g by %" PRId64
              " edges, but a validated search gives %.17g by %" PRId64,
              graph->edges.name, routing->places[search->run.first + i] + 1, claimed->distance,
              claimed->vertices == NO_ROUTE ? -1 : (int64_t)claimed->vertices - 1,
              search->routes[i].distance,
              search->routes[i].vertices == NO_ROUTE ? -1
                                                     : (int64_t)search->routes[i].vertices - 1);
}

/* A search as far as the farthest claim reaches every target, unless a claim is too short. */
static spate_status check_run(spate_searcher *copy, uint64_t place, void *user) {
  SCOPED_POOL(scratch);
  const struct routing *routing = user;
  struct source_search search = {copy, routing, routing->runs[place], NO_VERTEX, .validates = true};
  const struct route *claimed = routing->routes + search.run.first;
  for (uint32_t i = 0; i < search.run.count; i++)
    search.limit = fmax(search.limit, claimed[i].distance);
  if (routing->options.zero_distance_only ||
      (routing->options.max_distance > 0 && search.limit > routing->options.max_distance))
    search.limit = INFINITY;
  TRY(HOST_ARRAY(&scratch, search.routes, search.run.count));
  TRY(run_search(&search));
  for (uint32_t i = 0; i < search.run.count; i++)
    if (claimed[i].vertices != search.routes[i].vertices ||
        claimed[i].distance != search.routes[i].distance)
      return refuse(&search, i);
  return SPATE_OK;
}

spate_status routes_validate(spate_searcher *searcher, struct routing *routing) {
  return jobs_run_in_step(searcher, routing->run_count, "sources", check_run, routing);
}
