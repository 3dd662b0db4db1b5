/* The steps of the routes, and the loads that they put on the edges. Once the routes' lengths are
 * known, each source is searched again for its flows (kernels/near_far/flows.h). */
#include <inttypes.h>

#include "src/algorithms/near_far/edge_table.h"
#include "src/algorithms/routes/routes.h"

struct trips {
  const struct routing *routing;
  const spate_routes_options *options;
  const spate_routes_result *routes;
  uint64_t *first_steps; /* of each of the caller's pairs, and then their total */
  struct searches searches;
};

struct step_row {
  int64_t pair;
  int64_t step;
  spate_vertex vertex;
};

static spate_status count_steps(struct trips *trips, struct pool *pool) {
  const spate_routes_result *routes = trips->routes;
  TRY(HOST_ARRAY(pool, trips->first_steps, routes->count + 1));
  for (uint64_t i = 0; trips->options->steps && i < routes->count; i++)
    trips->first_steps[i + 1] = trips->first_steps[i] + (uint64_t)(routes->lengths[i] + 1);
  if (trips->first_steps[routes->count] < UINT32_MAX)
    return SPATE_OK;
  return FAIL(SPATE_ERROR_INPUT, "the routes have %" PRIu64 " steps, past the limit of 2^32 - 2",
              trips->first_steps[routes->count]);
}

static spate_status start_trips(spate_searcher *searcher, struct trips *trips) {
  SCOPED_POOL(scratch);
  const struct routing *routing = trips->routing;
  struct searches *searches = &trips->searches;
  struct flow_sums *sums = &searches->reading.flows;
  struct device *device = searches->copy->device;
  stored_index *targets;
  double *volumes;
  struct step_range *ranges;
  TRY(HOST_ARRAY(&scratch, targets, routing->count));
  TRY(HOST_ARRAY(&scratch, volumes, routing->count));
  TRY(HOST_ARRAY(&scratch, ranges, routing->count));
  for (uint32_t i = 0; i < routing->count; i++) {
    const uint64_t *first = &trips->first_steps[routing->places[i]];
    targets[i] = routing->routes[i].vertices == NO_ROUTE ? NO_VERTEX : routing->targets[i];
    volumes[i] = trips->options->volumes ? trips->options->volumes[routing->places[i]] : 1;
    ranges[i] = (struct step_range){(uint32_t)first[0], (uint32_t)(first[1] - first[0])};
  }
  TRY(upload_ids(searches->copy, targets, routing->count, searches->pool,
                 &searches->reading.targets));
  TRY(DEVICE_COPY(device, searches->pool, sums->volumes, volumes, routing->count));
  TRY(DEVICE_COPY(device, searches->pool, sums->step_ranges, ranges, routing->count));
  if (trips->options->steps)
    TRY(DEVICE_ZEROS(device, searches->pool, sums->steps,
                     trips->first_steps[trips->routes->count]));
  sums->has_trips = true;
  return start_from_runs(searcher, routing, targets, searches);
}

/* Each step was written by one rank. */
static spate_status tabulate_steps(spate_searcher *searcher, const struct trips *trips,
                                   struct side_table *table) {
  const spate_routes_result *routes = trips->routes;
  uint64_t total = trips->first_steps[routes->count];
  struct share own = team_share(searcher->team, total);
  stored_index *steps = trips->searches.reading.flows.steps;
  struct step_row *rows;
  TRY(BRING_TO_HOST(trips->searches.copy->device, trips->searches.pool, steps, total));
  TRY(team_reduce(searcher->team, steps, total, MPI_UINT32_T, MPI_BOR));
  TRY(HOST_ARRAY(&searcher->result.pool, rows, own.count));
  for (uint64_t row = own.first, pair = 0; row < own.first + own.count; row++) {
    while (trips->first_steps[pair + 1] <= row)
      pair++;
    uint64_t step = row - trips->first_steps[pair];
    rows[row - own.first] =
        (struct step_row){(int64_t)pair, (int64_t)step, step ? steps[row] : routes->sources[pair]};
  }
  *table = (struct side_table){
      "steps",
      {{"pair", COLUMN_INTEGERS, &rows->pair, NULL, sizeof *rows, .is_large = true},
       {"step", COLUMN_INTEGERS, &rows->step, NULL, sizeof *rows},
       {"vertex", COLUMN_IDS, &rows->vertex, NULL, sizeof *rows}},
      total};
  return SPATE_OK;
}

spate_status follow_routes(spate_searcher *searcher, const struct routing *routing,
                           const spate_routes_options *options) {
  SCOPED_POOL(scratch);
  struct side_table *tables = searcher->result.sides;
  struct metric metric;
  struct trips trips = {routing, options, searcher->result.state,
                        .searches = {searcher->copy, &scratch, &metric, .reading = {READ_FLOWS}}};
  double **loads = &trips.searches.reading.flows.arc_scores;
  TRY(count_steps(&trips, &scratch));
  TRY(metric_with_weights(searcher, &routing->metric, &metric));
  if (options->loads)
    TRY(arc_scores_start(searcher, &scratch, loads));
  TRY(finish_in_group(searcher, start_trips(searcher, &trips)));
  TRY(jobs_run(searcher, routing->run_count, "sources again, to follow their routes", searches_work,
               &trips.searches, &(double){0}));
  if (options->steps)
    TRY(tabulate_steps(searcher, &trips, &tables[0]));
  tables[1].name = options->loads ? "loads" : NULL;
  return options->loads ? edge_table_make(searcher, *loads, 1, "load", &tables[1]) : SPATE_OK;
}
