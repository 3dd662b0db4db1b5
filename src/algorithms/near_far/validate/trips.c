/* Steps and loads, by a plain tree from each source. */
#include <inttypes.h>

#include "base/atomic.h"
#include "src/algorithms/near_far/validate/recount.h"

struct claimed_route {
  uint64_t first; /* of its steps */
  uint64_t count;
};

struct trips {
  const spate_routes_options *options;
  struct source_runs runs;
  struct claimed_route *routes; /* by pair; NULL without steps */
  stored_index *steps;
  uint64_t last_pair;
};

static void take_step(struct recount *recount, uint64_t row, const double *values, void *user) {
  struct trips *trips = user;
  double pair = values[0];
  if (!(pair >= (double)trips->last_pair && pair < (double)trips->options->count &&
        values[1] == (double)trips->routes[(uint64_t)pair].count && values[2] >= 0)) {
    recount_note(recount, NAMING(0),
                 "row %" PRIu64 " of the steps, step %.0f of pair %.0f, is out of order or empty",
                 row, values[1], pair);
    return;
  }
  trips->last_pair = (uint64_t)pair;
  struct claimed_route *route = &trips->routes[trips->last_pair];
  route->first = row - route->count++;
  trips->steps[row] = (stored_index)values[2];
}

static void check_steps(struct recount *recount, const struct trips *trips,
                        const struct label *labels, uint32_t pair) {
  stored_index source = (stored_index)trips->options->sources[pair];
  stored_index target = (stored_index)trips->options->targets[pair];
  struct claimed_route route = trips->routes[pair];
  uint64_t count = labels[target].paths > 0;
  for (stored_index vertex = target; count > 0 && vertex != source; vertex = labels[vertex].parent)
    count++;
  if (route.count != count) {
    recount_note(recount, NAMING(source, target),
                 "pair %" PRIu32 ", from @ to @, has %" PRIu64 " steps, not %" PRIu64, pair,
                 route.count, count);
    return;
  }
  for (stored_index vertex = target; count-- > 0; vertex = labels[vertex].parent)
    if (trips->steps[route.first + count] != vertex)
      recount_note(recount, NAMING(source, target, trips->steps[route.first + count], vertex),
                   "step %" PRIu64 " of pair %" PRIu32 ", from @ to @, is @, not @", count, pair);
}

static void follow_source(struct recount *recount, uint64_t run, void *user) {
  const struct trips *trips = user;
  const spate_routes_options *options = trips->options;
  const uint64_t *first = trips->runs.keys + trips->runs.firsts[run];
  const uint64_t *end = trips->runs.keys + trips->runs.firsts[run + 1];
  stored_index source = (stored_index)(*first >> 32);
  struct dijkstra *search = dijkstra_begin(recount);
  struct label *labels = search->labels;
  for (const uint64_t *key = first; key < end; key++) {
    struct label *target = &labels[options->targets[(uint32_t)*key]];
    search->targets += !target->is_target;
    target->is_target = true;
  }
  if (!vertex_set_has(&recount->searcher->query.avoided, source))
    dijkstra_run(recount, search, source);
  for (const uint64_t *key = first; key < end; key++) {
    uint32_t pair = (uint32_t)*key;
    struct label *target = &labels[options->targets[pair]];
    target->is_target = false;
    if (target->paths > 0)
      target->share += options->volumes ? options->volumes[pair] : 1;
    if (trips->routes)
      check_steps(recount, trips, labels, pair);
  }
  for (uint64_t i = search->settled_count; options->loads && i-- > 1;) {
    const struct label *label = &labels[search->settled[i]];
    if (label->share == 0)
      continue;
    labels[label->parent].share += label->share;
    atomic_add_double(&recount->arc_sums[label->parent_arc], label->share);
  }
}

spate_status validate_trips(spate_searcher *searcher, const struct metric *metric,
                            const spate_routes_options *options) {
  SCOPED_POOL(pool);
  struct recount recount = {searcher, metric, options->loads ? "the loads" : "the steps", &pool};
  struct trips trips = {options};
  uint64_t steps = 0;
  uint64_t routes = options->steps && searcher->team->rank == 0 ? options->count : 0;
  TRY(sort_by_source(options->sources, options->count, &pool, &trips.runs));
  if (options->steps)
    TRY(count_claimed_rows(searcher, "steps", &steps));
  TRY(recount_open(
      &recount, (struct recount_needs){trips.runs.count,
                                       steps * sizeof *trips.steps + routes * sizeof *trips.routes,
                                       options->loads}));
  if (options->steps) {
    recount.claim = "the steps";
    TRY(HOST_ARRAY(&pool, trips.routes, routes));
    TRY(HOST_ARRAY(&pool, trips.steps, searcher->team->rank == 0 ? steps : 0));
    TRY(recount_read(&recount, "steps", (const char *[]){"pair", "step", "vertex"}, take_step,
                     &trips));
  }
  TRY(recount_run(&recount, trips.runs.count, "validating routes", follow_source, &trips));
  recount.claim = "the loads";
  return options->loads ? recount_check_edges(&recount, "loads", "load", 1, 0) : SPATE_OK;
}
