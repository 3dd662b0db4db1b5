/* Which search finds which route.
 *
 * The pairs are sorted by source, and each source is one job for a group of ranks. Where a rank
 * holds the whole graph, its jobs first run side by side (kernels/routes/near_far.h). What those
 * leave is done one source at a time, by the search of spate_bfs or spate_sssp. Before all that, a
 * target that many sources share gets one search of its own (shared_targets.c). */
#include "kernels/device/tables.h"
#include "src/algorithms/routes/routes.h"

static spate_status sort_pairs(const spate_searcher *searcher, const spate_routes_result *pairs,
                               struct pool *pool, struct routing *routing) {
  SCOPED_POOL(scratch);
  struct sort_arrays sorted = {0};
  TRY(HOST_ARRAY(&scratch, sorted.keys, pairs->count));
  TRY(HOST_ARRAY(&scratch, sorted.spare_keys, pairs->count));
  for (uint64_t i = 0; i < pairs->count; i++)
    if (pairs->sources[i] != pairs->targets[i] && !query_avoids(searcher, pairs->sources[i]) &&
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
  uint64_t bytes = routing->count * sizeof(bit_id);
  bit_id *on_device[2];
  bit_id *on_host[2];
  for (int end = 0; end < 2; end++) {
    TRY(DEVICE_ARRAY(copy->device, pool, on_device[end], routing->count));
    TRY(HOST_ARRAY(pool, on_host[end], routing->count));
    device_copy(copy->device, on_device[end], ends[end], bytes);
    TRY(find_ids(copy, on_device[end], routing->count, on_device[end]));
    TRY(device_download(copy->device, on_host[end], on_device[end], bytes));
  }
  routing->on_device = (struct sorted_pairs){.sources = on_device[0], .targets = on_device[1]};
  routing->on_host = (struct sorted_pairs){.sources = on_host[0], .targets = on_host[1]};
  return SPATE_OK;
}

/* The searches from the sources take the targets of the known routes for isolated ones. Validation
 * still needs them on the device, so there they get a new array. */
static spate_status hide_known(struct device *device, const struct route *known, struct pool *pool,
                               struct routing *routing) {
  bit_id *targets = routing->on_host.targets;
  for (uint32_t i = 0; i < routing->count; i++)
    targets[i] = known[i].vertices ? NO_VERTEX : targets[i];
  TRY(DEVICE_ARRAY(device, pool, routing->on_device.targets, routing->count));
  device_copy(device, routing->on_device.targets, targets, routing->count * sizeof *targets);
  return SPATE_OK;
}

static spate_status search_all(spate_searcher *searcher, struct routing routing) {
  SCOPED_POOL(scratch);
  struct route *known;
  TRY(route_to_shared_targets(searcher, &routing, &scratch, &known));
  if (known)
    TRY(hide_known(searcher->copy->device, known, &scratch, &routing));
  double near_far_seconds = 0;
  double one_by_one_seconds;
  TRY(route_by_near_far(searcher, &routing, &near_far_seconds));
  double busiest_in_near_far = searcher->copy->info.busiest_group;
  TRY(route_one_by_one(searcher, &routing, &one_by_one_seconds));
  if (near_far_seconds > one_by_one_seconds)
    searcher->copy->info.busiest_group = busiest_in_near_far;
  TRY(jobs_join(searcher, routing.routes, 2ULL * routing.count));
  for (uint32_t i = 0; known && i < routing.count; i++)
    if (known[i].vertices)
      routing.routes[i] = known[i];
  return SPATE_OK;
}

spate_status routing_search(spate_searcher *searcher, const spate_routes_result *pairs,
                            struct pool *pool, struct routing *routing) {
  TRY(team_agree(searcher->team, sort_pairs(searcher, pairs, pool, routing)));
  TRY(finish_in_group(searcher, find_pair_ids(searcher->copy, pool, routing)));
  return search_all(searcher, *routing);
}
