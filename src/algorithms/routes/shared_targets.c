/* Finds the targets that many sources share, and gives each one search of backwards.h. */
#include "base/clock.h"
#include "base/hooks.h"
#include "src/algorithms/routes/backwards.h"
#include "src/algorithms/routes/routes.h"

/* The forward searches that a backward one must save, as it has one thread and they the device. */
enum { SAVED_PER_THREAD = 64, SAVED_ON_GPU = 8192 };
/* Those savings are this many times the cost of a backward search. */
enum { SAFETY_FACTOR = 32 };

struct shared_targets {
  const struct routing *routing;
  struct route *routes;
  uint32_t count;
  uint32_t *first_pairs; /* per target. Pairs count from 1 here, so that 0 ends a list. */
  uint32_t *next_pairs;  /* with the same target */
  struct backward_search search;
};

static spate_status search_next(spate_searcher *copy, struct jobs *jobs, void *user) {
  (void)copy;
  struct shared_targets *shared = user;
  struct backward_search *search = &shared->search;
  uint32_t first_pair = shared->first_pairs[job_place(jobs, jobs->done++)];
  if (!search->host.are_here)
    return SPATE_OK;
  struct label *labels = search->labels;
  const bit_id *sources = shared->routing->on_host.sources;
  uint32_t wanted = 0;
  for (uint32_t pair = first_pair; pair; pair = shared->next_pairs[pair])
    if (sources[pair - 1] != NO_VERTEX && !labels[sources[pair - 1]].is_wanted) {
      labels[sources[pair - 1]].is_wanted = true;
      wanted++;
    }
  TRY(search_backwards(search, shared->routing->on_host.targets[first_pair - 1], wanted));
  for (uint32_t pair = first_pair; pair; pair = shared->next_pairs[pair]) {
    shared->routes[pair - 1] = route_from(search, sources[pair - 1]);
    if (sources[pair - 1] != NO_VERTEX)
      labels[sources[pair - 1]].is_wanted = false;
  }
  for (uint32_t i = 0; i < search->seen_count; i++)
    labels[search->seen[i]] = (struct label){0};
  return SPATE_OK;
}

static spate_status equip(spate_searcher *copy, const struct routing *routing,
                          struct backward_search *search) {
  enum { BYTES_PER_ID = 64 };
  TRY(host_rows_bring(copy, routing->metric.weighted, BYTES_PER_ID, search->pool, &search->host));
  if (!search->host.are_here)
    return SPATE_OK;
  search->weighted = routing->metric.weighted;
  search->single = routing->metric.single;
  search->limit = metric_limit(&routing->metric);
  uint64_t ids = search->host.layout.words * 32ULL;
  TRY(HOST_ARRAY(search->pool, search->seen, ids));
  TRY(HOST_ARRAY(search->pool, search->settled, ids));
  return HOST_ARRAY(search->pool, search->labels, ids);
}

/* A pair saves its share of its source's search. */
static spate_status choose_targets(spate_searcher *searcher, struct shared_targets *shared) {
  SCOPED_POOL(scratch);
  const struct routing *routing = shared->routing;
  const struct device *device = searcher->device;
  uint64_t fewest = hook_or(hooks.fewest_saved,
                            device->is_gpu ? SAVED_ON_GPU : SAVED_PER_THREAD * device->processors);
  TRY(team_max(searcher->team, &fewest));
  shared->search.share_of_ties =
      SAFETY_FACTOR / (double)fewest / max_u32(searcher->groups.count, 1);
  if (routing->run_count < fewest)
    return SPATE_OK;
  struct {
    float saved;
    uint32_t first_pair;
  } * targets;
  TRY(HOST_ARRAY(&scratch, targets, searcher->info.vertices));
  TRY(HOST_ARRAY(shared->search.pool, shared->next_pairs, routing->count + 1ULL));
  TRY(HOST_ARRAY(shared->search.pool, shared->first_pairs, routing->run_count));
  for (const struct pair_run *run = routing->runs; run < routing->runs + routing->run_count; run++)
    for (uint32_t i = run->first; i < run->first + run->count; i++) {
      targets[routing->targets[i]].saved += 1 / (float)run->count;
      shared->next_pairs[i + 1] = targets[routing->targets[i]].first_pair;
      targets[routing->targets[i]].first_pair = i + 1;
    }
  for (uint32_t i = 0; i < routing->count && shared->count < routing->run_count; i++)
    if (targets[routing->targets[i]].first_pair == i + 1 &&
        targets[routing->targets[i]].saved >= (float)fewest)
      shared->first_pairs[shared->count++] = i + 1;
  return SPATE_OK;
}

spate_status route_to_shared_targets(spate_searcher *searcher, const struct routing *routing,
                                     struct pool *pool, struct route **routes) {
  SCOPED_POOL(scratch);
  struct shared_targets shared = {routing, .search.pool = &scratch};
  *routes = NULL;
  if (searcher->copy->sharded.simulated || leaves_stops(&searcher->query))
    return SPATE_OK;
  TRY(choose_targets(searcher, &shared));
  if (shared.count == 0)
    return SPATE_OK;
  TRY(HOST_ARRAY(pool, *routes, routing->count));
  shared.routes = *routes;
  shared.search.deadline = /* as other ranks may be waiting */
      searcher->team->size > 1 ? rough_seconds() + searcher->team->timeout_seconds / 2 : INFINITY;
  TRY(team_agree(searcher->team, SPATE_OK));
  TRY(finish_in_group(searcher, equip(searcher->copy, routing, &shared.search)));
  TRY(jobs_run(searcher, shared.count, "targets", search_next, &shared, &(double){0}));
  return team_reduce(searcher->team, *routes, 2ULL * routing->count, MPI_UINT64_T, MPI_BOR);
}
