/* Routes between many pairs: the call and its table. */
#include "src/algorithms/routes/routes.h"
#include "src/algorithms/pattern/validate.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/same_options.h"
#include "src/algorithms/near_far/validate.h"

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
    if (options->volumes && !(options->volumes[i] >= 0 && options->volumes[i] < INFINITY))
      return FAIL(SPATE_ERROR_INPUT,
                  "pair %" PRIu64 " has the volume %g, not a finite one of 0 or more", i + 1,
                  options->volumes[i]);
  }
  if (options->volumes && !options->loads)
    return FAIL(SPATE_ERROR_INPUT, "volumes count only for loads, which were not asked for");
  *result = (spate_routes_result){count, 0, options->sources, options->targets};
  return SPATE_OK;
}

static spate_status put_in_order(spate_searcher *searcher, const struct routing *routing,
                                 spate_routes_result *result) {
  int64_t *lengths;
  double *distances;
  TRY(HOST_ARRAY(&searcher->result.pool, lengths, result->count));
  TRY(HOST_ARRAY(&searcher->result.pool, distances, result->count));
  for (uint64_t i = 0; i < result->count; i++)
    if (!stays_put(routing, result, i) || query_avoids(searcher, result->sources[i])) {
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
                              spate_routes_options *options, struct routing *routing) {
  SCOPED_POOL(old_result);
  pool_move(&old_result, &searcher->result.pool);
  TRY(query_take_for_jobs(searcher, "routes", query));
  TRY(RESULT_START(searcher, struct routes_state));
  spate_routes_result *result = searcher->result.state;
  TRY(metric_adopt(searcher, options->weighted, &routing->metric));
  TRY(take_pairs(searcher, options, result));
  uint64_t count = options->count;
  uint64_t volume_count = options->volumes ? count : 0;
  spate_vertex *ends;
  double *volumes;
  TRY(HOST_ARRAY(&searcher->result.pool, ends, 2 * count));
  TRY(HOST_ARRAY(&searcher->result.pool, volumes, volume_count));
  for (uint64_t i = 0; i < count; i++) {
    ends[i] = options->sources[i];
    ends[count + i] = options->targets[i];
  }
  options->sources = result->sources = ends;
  options->targets = result->targets = ends + count;
  if (options->volumes)
    options->volumes = memcpy(volumes, options->volumes, count * sizeof *volumes);
  EXPECT_SAME_OPTIONS(
      searcher->team, "pairs", *options,
      BY_HASH(options->sources, XXH3_64bits(ends, 2 * count * sizeof *ends)),
      NOT_COMPARED(options->targets), BY_PRESENCE(options->weighted),
      BY_HASH(options->volumes, XXH3_64bits(volumes, volume_count * sizeof *volumes)));
  return team_agree(searcher->team, SPATE_OK);
}

static const struct result_type routes_result;

static spate_status find_routes(spate_searcher *searcher, const spate_query *query,
                                const spate_routes_options *given) {
  SCOPED_POOL(scratch);
  struct routing routing = {0};
  spate_routes_options options;
  TRY(options_adopt(&options, sizeof options, given));
  TRY(take_call(searcher, query, &options, &routing));
  TRY(refuse_with_pattern(searcher, options.steps || options.loads, "steps or loads"));
  TRY(metric_load(searcher, &routing.metric));
  if (searcher->query.given.pattern)
    TRY(finish_in_group(searcher, pattern_prepare(searcher, &routing.pattern)));
  struct routes_state *state = searcher->result.state;
  bool follows = options.steps || options.loads;
  state->is_single = routing.metric.single;
  double start = clock_seconds();
  TRY(routing_search(searcher, &state->result, &scratch, &routing));
  TRY(put_in_order(searcher, &routing, &state->result));
  if (follows)
    TRY(follow_routes(searcher, &routing, &options));
  state->result.seconds = clock_seconds() - start;
  if (!searcher->query.given.validates)
    return SPATE_OK;
  TRY(routing.pattern ? validate_pattern_routes(searcher, &state->result)
                      : routes_validate(searcher, &routing));
  searcher->result.type = &routes_result;
  if (follows)
    TRY(validate_trips(searcher, &routing.metric, &options));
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
