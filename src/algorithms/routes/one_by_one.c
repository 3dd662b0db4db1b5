/* The routes of one source at a time, by a search with all of a group's devices.
 *
 * Such a search ends at one target. If others lie beyond, it starts again for one of them, drawn
 * at random, so that few starts are likely. Once a search is large, the next has no end. */
#include "src/algorithms/routes/routes.h"

enum { LARGE_SHARE = 16 };

/* The source is the copy's for as long as the search and its validation last. */
spate_status search_from_source(struct source_search *search) {
  struct vertex_set *sources = &search->copy->query.sources;
  *sources = (struct vertex_set){1, &search->routing->sources[search->run.first]};
  spate_status status = query_open_sources(search->copy);
  if (status == SPATE_OK)
    status =
        (search->routing->metric.weighted ? search_by_weight : search_by_hops)(search, sources);
  query_close_sources(search->copy);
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
  uint32_t count = search->run.count;
  const bit_id *targets = search->routing->on_host.targets + search->run.first;
  for (uint32_t i = 0; i < count; i++)
    search->routes[i] = (struct route){NO_ROUTE, INFINITY};
  for (uint32_t open; (open = draw_open_pair(search, targets)) < count;) {
    bool is_last = search->reached > search->copy->info.vertices / LARGE_SHARE;
    search->target = is_last ? NO_VERTEX : targets[open];
    TRY(search_from_source(search));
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
