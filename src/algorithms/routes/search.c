/* Which search finds which route.
 *
 * The pairs are sorted by source, and each source is one of the searches of near_far/searches.h.
 * Before those, a target that many sources share gets one search of its own (shared_targets.c). */
#include "kernels/device/tables.h"
#include "src/algorithms/routes/routes.h"

static spate_status sort_pairs(const spate_searcher *searcher, const spate_routes_result *pairs,
                               struct pool *pool, struct routing *routing) {
  SCOPED_POOL(scratch);
  struct sort_arrays sorted = {0};
  TRY(HOST_ARRAY(&scratch, sorted.keys, pairs->count));
  TRY(HOST_ARRAY(&scratch, sorted.spare_keys, pairs->count));
  for (uint64_t i = 0; i < pairs->count; i++)
    if (!stays_put(routing, pairs, i) && !query_avoids(searcher, pairs->sources[i]) &&
        !query_avoids(searcher, pairs->targets[i]))
      sorted.keys[routing->count++] = i << 32 | (uint64_t)pairs->sources[i];
  TRY(cpu_sort_operations.sort(&(struct device){.processors = 1}, &sorted, routing->count,
                               bit_width(searcher->info.vertices)));
  TRY(HOST_ARRAY(pool, routing->sources, routing->count));
  TRY(HOST_ARRAY(pool, routing->targets, routing->count));
  TRY(HOST_ARRAY(pool, routing->places, routing->count));
  TRY(HOST_ARRAY(pool, routing->routes, routing->count));
  TRY(HOST_ARRAY(pool, routing->runs, routing->count));
  for (uint32_t i = 0; i < routing->count; i++) {
    routing->places[i] = (uint32_t)(sorted.keys[i] >> 32);
    routing->sources[i] = (stored_index)sorted.keys[i];
    routing->targets[i] = (stored_index)pairs->targets[routing->places[i]];
    if (i == 0 || routing->sources[i] != routing->sources[i - 1])
      routing->runs[routing->run_count++].first = i;
    routing->runs[routing->run_count - 1].count++;
  }
  return SPATE_OK;
}

static spate_status find_pair_ids(spate_searcher *copy, struct pool *pool,
                                  struct routing *routing) {
  const stored_index *ends[] = {routing->sources, routing->targets};
  bit_id **on_host[] = {&routing->on_host.sources, &routing->on_host.targets};
  for (int end = 0; end < 2; end++) {
    pool_free(pool, routing->target_ids);
    TRY(upload_ids(copy, ends[end], routing->count, pool, &routing->target_ids));
    TRY(HOST_ARRAY(pool, *on_host[end], routing->count));
    TRY(device_download(copy->device, *on_host[end], routing->target_ids,
                        routing->count * sizeof(bit_id)));
  }
  return SPATE_OK;
}

/* The searches from the sources take the targets of the known routes for isolated ones. Validation
 * still needs them on the device, so there they get a new array. */
static spate_status hide_known(struct device *device, const struct route *known, struct pool *pool,
                               struct routing *routing) {
  bit_id *targets = routing->on_host.targets;
  for (uint32_t i = 0; i < routing->count; i++)
    targets[i] = known[i].vertices ? NO_VERTEX : targets[i];
  return DEVICE_COPY(device, pool, routing->target_ids, targets, routing->count);
}

spate_status start_from_runs(spate_searcher *searcher, const struct routing *routing,
                             const uint32_t *targets, struct searches *searches) {
  struct jobs jobs = jobs_of_group(searcher, routing->run_count);
  stored_index *sources;
  struct pair_run *runs;
  TRY(HOST_ARRAY(searches->pool, sources, jobs.count));
  TRY(HOST_ARRAY(searches->pool, runs, jobs.count));
  for (uint64_t job = 0; job < jobs.count; job++) {
    runs[job] = routing->runs[job_place(&jobs, job)];
    sources[job] = NO_VERTEX;
    for (uint32_t i = runs[job].first; i < runs[job].first + runs[job].count; i++)
      if (targets[i] != NO_VERTEX)
        sources[job] = routing->sources[i];
  }
  searches->sources = sources;
  searches->runs = runs;
  searches->count = (uint32_t)jobs.count;
  return searches_start(searches);
}

static spate_status search_all(spate_searcher *searcher, struct routing routing) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->copy->device;
  struct route *known;
  TRY(route_to_shared_targets(searcher, &routing, &scratch, &known));
  if (known)
    TRY(hide_known(device, known, &scratch, &routing));
  struct searches searches = {searcher->copy, &scratch, &routing.metric,
                              .reading = {READ_LENGTHS, .targets = routing.target_ids}};
  TRY(team_agree(searcher->team,
                 DEVICE_ZEROS(device, &scratch, searches.reading.routes, routing.count)));
  TRY(finish_in_group(searcher,
                      start_from_runs(searcher, &routing, routing.on_host.targets, &searches)));
  TRY(jobs_run(searcher, routing.run_count, "sources", searches_work, &searches, &(double){0}));
  TRY(device_download(device, routing.routes, searches.reading.routes,
                      routing.count * sizeof *routing.routes));
  TRY(jobs_join(searcher, routing.routes, 2ULL * routing.count));
  for (uint32_t i = 0; i < routing.count; i++)
    routing.routes[i] = known && known[i].vertices ? known[i] : route_or_none(routing.routes[i]);
  return SPATE_OK;
}

spate_status routing_search(spate_searcher *searcher, const spate_routes_result *pairs,
                            struct pool *pool, struct routing *routing) {
  TRY(team_agree(searcher->team, sort_pairs(searcher, pairs, pool, routing)));
  TRY(finish_in_group(searcher, find_pair_ids(searcher->copy, pool, routing)));
  return routing->pattern ? route_by_pattern(searcher, routing) : search_all(searcher, *routing);
}
