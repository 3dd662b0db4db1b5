/* The steps and loads of routes between pairs. */
#include "src/searcher/searcher.h"
#include "tests/algorithms/many/trial.h"

RANK_SUITE(many_trips)

struct plain_route {
  uint64_t count;
  spate_vertex *steps;
};

static struct plain_route trace(const struct plain_distances *tree, spate_vertex target) {
  struct plain_route route = {tree->parents[target] >= 0};
  for (spate_vertex at = target; route.count && tree->parents[at] != at; at = tree->parents[at])
    route.count++;
  route.steps = test_array(route.count, sizeof *route.steps);
  for (uint64_t step = route.count; step-- > 0; target = tree->parents[target])
    route.steps[step] = target;
  return route;
}

static void check_steps(const struct trial *trial, const struct plain_route *routes,
                        uint64_t count) {
  CHECK_OK(spate_searcher_choose_table(trial->searcher, "steps"));
  uint64_t rows = spate_searcher_get_column(trial->searcher, 0)->rows;
  const double *pairs = read_column(trial->searcher, "pair");
  const double *steps = read_column(trial->searcher, "step");
  const double *vertices = read_column(trial->searcher, "vertex");
  uint64_t row = 0;
  for (uint64_t pair = 0; pair < count; pair++)
    for (uint64_t step = 0; step < routes[pair].count; step++, row++) {
      CHECK_THAT(row < rows, "%s: the steps end before those of pair %d", trial->name, (int)pair);
      CHECK_CLOSE(trial, pairs, row, pair, 0);
      CHECK_CLOSE(trial, steps, row, step, 0);
      CHECK_CLOSE(trial, vertices, row, routes[pair].steps[step], 0);
    }
  CHECK_EQUAL(rows, row);
}

static void check_lone_path(const struct trial *trial, spate_vertex source, spate_vertex target,
                            struct plain_route route) {
  spate_query query = trial->query;
  const spate_path_result *path;
  query.sources = &source;
  query.source_count = 1;
  CHECK_OK(trial->weighted
               ? spate_weighted_path(trial->searcher, &query, trial->weighted, target, &path)
               : spate_path(trial->searcher, &query, target, &path));
  CHECK_EQUAL(path->length + 1, route.count);
  for (uint64_t step = 0; step < route.count; step++)
    CHECK_CLOSE(trial, path->vertices, step, route.steps[step], 0);
}

static void check_trips(struct trial *trial) {
  struct dice *dice = &trial->dice;
  uint32_t starts = 1 + roll(dice, trial->most_sources);
  uint32_t count = roll(dice, 3 * starts + 1);
  const spate_vertex *origins = roll_vertices(trial, starts, true);
  spate_vertex *sources = test_array(count, sizeof *sources);
  spate_vertex *targets = roll_vertices(trial, count, true);
  double *volumes = roll(dice, 3) ? test_array(count, sizeof *volumes) : NULL;
  uint32_t tables = min_u32(roll(dice, 5), 3);
  spate_routes_options options = {
      sizeof options,     sources, targets, count, trial->weighted, .steps = tables & 1,
      .loads = tables & 2};
  options.volumes = options.loads ? volumes : NULL;
  struct plain_distances *trees = test_array(starts, sizeof *trees);
  struct plain_route *routes = test_array(count, sizeof *routes);
  struct plain_edges edges = plain_edges(trial);
  bool shares_a_target = roll(dice, 4) == 0;
  hooks.fewest_saved = shares_a_target ? 1 : NO_HOOK;
  for (uint32_t pair = 0; pair < count; pair++) {
    uint32_t start = roll(dice, starts);
    sources[pair] = origins[start];
    targets[pair] = shares_a_target ? targets[0] : targets[pair];
    if (!trees[start].distances)
      trees[start] = plain_from(trial, origins[start]);
    routes[pair] = trace(&trees[start], targets[pair]);
    if (volumes)
      volumes[pair] = ldexp(roll(dice, 30) / 10.0, roll(dice, 9) ? 0 : -40);
    for (uint64_t step = 1; step < routes[pair].count; step++)
      add_to_arc(&edges, routes[pair].steps[step - 1], routes[pair].steps[step],
                 volumes ? volumes[pair] : 1);
  }
  const spate_routes_result *result;
  CHECK_OK(spate_routes(trial->searcher, &trial->query, &options, &result));
  for (uint32_t pair = 0; pair < count; pair++)
    CHECK_CLOSE(trial, result->lengths, pair, (double)routes[pair].count - 1, 0);
  if (options.steps)
    check_steps(trial, routes, count);
  if (options.loads)
    check_edge_table(trial, "loads", "load", &edges, 1);
  for (uint32_t pair = 0; trial->searcher->copy == trial->searcher && pair < min_u32(count, 2);
       pair++)
    if (!trial->avoided[sources[pair]] && !trial->avoided[targets[pair]])
      check_lone_path(trial, sources[pair], targets[pair], routes[pair]);
}

RANK_TEST(many_trips, follow_the_paths_of_the_oracle) {
  run_trials(context, check_trips);
}

RANK_TEST(many_trips, cross_a_long_chain) {
  uint32_t length = by_cost(context, 5000, 2000, 300);
  struct plain_graph graph = weighted_line(length + 1, 0.1);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  SCOPED_SEARCHER copies = load_copies(loaded.graph, graph.direction, 1);
  spate_routes_options options = {sizeof options,
                                  (spate_vertex[]){0, 7, 0, 9},
                                  (spate_vertex[]){length, length, 8, 2},
                                  4,
                                  .volumes = (double[]){1, 2, 4, 8},
                                  .steps = true,
                                  .loads = true};
  spate_query query = {sizeof query, .validates = true};
  for (uint32_t way = 0; force_way(way / 2); way++) {
    options.weighted = way % 2 ? &(spate_sssp_options)SPATE_SSSP_OPTIONS_INIT : NULL;
    CHECK_OK(spate_routes(copies, &query, &options, &(const spate_routes_result *){0}));
    CHECK_OK(spate_searcher_choose_table(copies, "steps"));
    CHECK_EQUAL(spate_searcher_get_column(copies, 0)->rows, 2 * (length + 1) - 7 + 9);
    CHECK_OK(spate_searcher_choose_table(copies, "loads"));
    const double *loads = read_column(copies, "load");
    for (uint32_t edge = 0; edge < length; edge++)
      CHECK_EQUAL(loads[edge], edge < 7 ? 5 : edge == 7 ? 7 : 3);
  }
}
