/* Routes between many pairs.
 *
 * The pairs are sorted by source, and each source is one job for a group of ranks. Where a rank
 * holds the whole graph, its jobs first run side by side (kernels/routes/near_far.h). What those
 * leave is done one source at a time, by the search of spate_bfs or spate_sssp. Before all that, a
 * target that many sources share gets one search of its own (backwards.c). */
#include "src/algorithms/routes/routes.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/same_options.h"
#include "kernels/device/tables.h"
#include "src/algorithms/sssp/sssp.h"

static spate_status take_pairs(spate_searcher *searcher, const spate_routes_options *options,
                               spate_routes_result *result) {
  uint64_t count = options->count;
  if (searcher->query.sources.count)
    return FAIL(SPATE_ERROR_INPUT, "routes start at their pairs' sources, so the query takes none");
  if (count >= UINT32_MAX)
    return FAIL(SPATE_ERROR_INPUT, "%" PRIu64 " pairs are past the limit of 2^32 - 2", count);
  if (count && !(options->sources && options->targets))
    return FAIL(SPATE_ERROR_INPUT, "the options count %" PRIu64 " pairs but lack a list", count);
  for (uint64_t i = 0; i < count; i++) {
    TRY(check_vertex(searcher, "source", options->sources[i]));
    TRY(check_vertex(searcher, "target", options->targets[i]));
  }
  *result = (spate_routes_result){count, 0, options->sources, options->targets};
  return SPATE_OK;
}

static bool avoids(const spate_searcher *searcher, spate_vertex vertex) {
  return vertex_set_has(&searcher->query.avoided, (stored_index)vertex);
}

static spate_status sort_pairs(const spate_searcher *searcher, const spate_routes_result *pairs,
                               struct pool *pool, struct routing *routing) {
  SCOPED_POOL(scratch);
  struct sort_arrays sorted = {0};
  TRY(HOST_ARRAY(&scratch, sorted.keys, pairs->count));
  TRY(HOST_ARRAY(&scratch, sorted.spare_keys, pairs->count));
  for (uint64_t i = 0; i < pairs->count; i++)
    if (pairs->sources[i] != pairs->targets[i] && !avoids(searcher, pairs->sources[i]) &&
        !avoids(searcher, pairs->targets[i]))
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

static spate_status upload_ids(spate_searcher *copy, const stored_index *vertices, uint64_t count,
                               struct pool *pool, bit_id **ids) {
  SCOPED_POOL(scratch);
  const struct numbering *numbering = &copy->sharded.numbering;
  struct router router = router_for(copy->context, &scratch, count);
  TRY(DEVICE_ARRAY(copy->device, pool, *ids, count));
  device_copy(copy->device, *ids, vertices, count * sizeof *vertices);
  return spread_look_up(&router, &numbering->by_stored, numbering->id_of, *ids, count, *ids);
}

static spate_status upload_pairs(spate_searcher *copy, struct pool *pool, struct routing *routing) {
  TRY(upload_ids(copy, routing->sources, routing->count, pool, &routing->on_device.sources));
  return upload_ids(copy, routing->targets, routing->count, pool, &routing->on_device.targets);
}

static spate_status load_weights(spate_searcher *searcher, struct routing *routing) {
  struct sssp *sssp;
  TRY(align_weights(searcher, routing->options.precision == SPATE_PRECISION_SINGLE));
  spate_status status = sssp_prepare(searcher->copy, &routing->options, &sssp);
  if (status == SPATE_OK)
    routing->limit = sssp->search.limit;
  return team_agree(searcher->team, finish_in_group(searcher, status));
}

/* The searches from the sources take the targets of the known routes for isolated ones. */
static spate_status hide_known(struct device *device, const struct routing *routing,
                               const struct route *known, struct pool *pool, bit_id **open) {
  SCOPED_POOL(scratch);
  bit_id *targets;
  uint64_t bytes = routing->count * sizeof *targets;
  TRY(HOST_ARRAY(&scratch, targets, routing->count));
  TRY(device_download(device, targets, routing->on_device.targets, bytes));
  for (uint32_t i = 0; i < routing->count; i++)
    targets[i] = known[i].vertices ? NO_VERTEX : targets[i];
  TRY(DEVICE_ARRAY(device, pool, *open, routing->count));
  device_copy(device, *open, targets, bytes);
  return device_wait(device);
}

static spate_status search_all(spate_searcher *searcher, struct routing routing) {
  SCOPED_POOL(scratch);
  struct route *known;
  TRY(route_backwards(searcher, &routing, &scratch, &known));
  if (known)
    TRY(hide_known(searcher->copy->device, &routing, known, &scratch, &routing.on_device.targets));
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

static spate_status put_in_order(spate_searcher *searcher, const struct routing *routing,
                                 spate_routes_result *result) {
  int64_t *lengths;
  double *distances;
  TRY(HOST_ARRAY(&searcher->result.pool, lengths, result->count));
  TRY(HOST_ARRAY(&searcher->result.pool, distances, result->count));
  for (uint64_t i = 0; i < result->count; i++)
    if (result->sources[i] != result->targets[i] || avoids(searcher, result->sources[i])) {
      lengths[i] = -1;
      distances[i] = INFINITY;
    }
  for (uint32_t i = 0; i < routing->count; i++)
    if (routing->routes[i].vertices != NO_ROUTE) {
      lengths[routing->places[i]] = (int64_t)routing->routes[i].vertices - 1;
      distances[routing->places[i]] = routing->routes[i].distance;
    }
  for (uint64_t i = 0; i < result->count; i++)
    result->connected += lengths[i] >= 0;
  result->lengths = lengths;
  result->distances = distances;
  return SPATE_OK;
}

struct routes_state {
  spate_routes_result result;
  bool is_single;
};

/* The lists may lie in the old result, so that is kept until they are copied. */
static spate_status take_call(spate_searcher *searcher, const spate_query *query,
                              const spate_routes_options *given, struct routing *routing) {
  SCOPED_POOL(old_result);
  spate_routes_options options;
  old_result.newest = searcher->result.pool.newest;
  searcher->result.pool = (struct pool){0};
  TRY(query_take_for_jobs(searcher, "routes", query));
  TRY(RESULT_START(searcher, struct routes_state));
  spate_routes_result *result = searcher->result.state;
  TRY(options_adopt(&options, sizeof options, given));
  TRY(sssp_adopt_options(searcher, options.weighted, &routing->options));
  routing->weighted = options.weighted != NULL;
  routing->options.nearest = false;
  TRY(take_pairs(searcher, &options, result));
  spate_vertex *ends;
  TRY(HOST_ARRAY(&searcher->result.pool, ends, 2 * options.count));
  for (uint64_t i = 0; i < options.count; i++) {
    ends[i] = options.sources[i];
    ends[options.count + i] = options.targets[i];
  }
  result->sources = ends;
  result->targets = ends + options.count;
  EXPECT_SAME_OPTIONS(searcher->team, "pairs", options,
                      BY_HASH(options.sources, XXH3_64bits(ends, 2 * options.count * sizeof *ends)),
                      NOT_COMPARED(options.targets), BY_PRESENCE(options.weighted));
  EXPECT_SAME_OPTIONS(searcher->team, "pairs", routing->options);
  return team_agree(searcher->team, SPATE_OK);
}

static spate_status find_routes(spate_searcher *searcher, const spate_query *query,
                                const spate_routes_options *options) {
  SCOPED_POOL(scratch);
  struct routing routing = {0};
  TRY(take_call(searcher, query, options, &routing));
  struct routes_state *state = searcher->result.state;
  if (routing.weighted)
    TRY(load_weights(searcher, &routing));
  state->is_single = routing.weighted && routing.options.precision == SPATE_PRECISION_SINGLE;
  double start = clock_seconds();
  TRY(team_agree(searcher->team, sort_pairs(searcher, &state->result, &scratch, &routing)));
  TRY(finish_in_group(searcher, upload_pairs(searcher->copy, &scratch, &routing)));
  TRY(search_all(searcher, routing));
  TRY(put_in_order(searcher, &routing, &state->result));
  state->result.seconds = clock_seconds() - start;
  if (!searcher->query.given.validates)
    return SPATE_OK;
  TRY(routes_validate(searcher, &routing));
  state->result.validation_seconds = clock_seconds() - start - state->result.seconds;
  return SPATE_OK;
}

static void tabulate_routes(spate_searcher *searcher, struct column columns[MOST_COLUMNS],
                            struct table *table) {
  const struct routes_state *state = searcher->result.state;
  const spate_routes_result *routes = &state->result;
  columns[0] = (struct column){"source", COLUMN_IDS, routes->sources};
  columns[1] = (struct column){"target", COLUMN_IDS, routes->targets};
  columns[2] = (struct column){"length", COLUMN_INTEGERS, routes->lengths};
  columns[3] = state->is_single
                   ? (struct column){"distance", COLUMN_FLOATS, searcher->result.derived}
                   : (struct column){"distance", COLUMN_DOUBLES, routes->distances};
  table->is_list = true;
  table->listed = routes->count;
}

static spate_status narrow_distances(spate_searcher *searcher) {
  const struct routes_state *state = searcher->result.state;
  const spate_routes_result *routes = &state->result;
  if (!state->is_single)
    return SPATE_OK;
  float *distances;
  TRY(HOST_ARRAY(&searcher->result.pool, distances, routes->count));
  for (uint64_t i = 0; i < routes->count; i++)
    distances[i] = (float)routes->distances[i];
  searcher->result.derived = distances;
  return SPATE_OK;
}

static const struct result_type routes_result = {tabulate_routes, narrow_distances};

spate_status spate_routes(spate_searcher *searcher, const spate_query *query,
                          const spate_routes_options *options, const spate_routes_result **result) {
  ENTER_CONTEXT(searcher->context);
  return result_finish(searcher, find_routes(searcher, query, options), &routes_result, result);
}
