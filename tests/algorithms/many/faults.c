/* What jobs of many searches refuse, and what their validators catch. */
#include "src/algorithms/near_far/validate.h"
#include "tests/algorithms/many/trial.h"

RANK_SUITE(many_faults)

static const spate_sssp_options BY_WEIGHT = SPATE_SSSP_OPTIONS_INIT;
static const struct metric METRIC = {.weighted = true};

static spate_status score(spate_searcher *searcher, const spate_query *query,
                          spate_centrality_options options) {
  options.size = sizeof options;
  return spate_centrality(searcher, query, &options, &(const spate_centrality_result *){0});
}

static spate_status total(spate_searcher *searcher, const spate_query *query,
                          spate_each_options options) {
  options.size = sizeof options;
  return spate_search_each(searcher, query, &options, &(const spate_each_result *){0});
}

static spate_status route(spate_searcher *searcher, const spate_query *query,
                          spate_routes_options options) {
  options.size = sizeof options;
  return spate_routes(searcher, query, &options, &(const spate_routes_result *){0});
}

static spate_status tabulate(spate_searcher *searcher, const spate_query *query,
                             spate_route_matrix_options options) {
  options.size = sizeof options;
  return spate_route_matrix(searcher, query, &options, &(const spate_route_matrix_result *){0});
}

#define SCORE(searcher, query, ...)                                                                \
  score(searcher, query, (spate_centrality_options){0, __VA_ARGS__})
#define TOTAL(searcher, query, ...) total(searcher, query, (spate_each_options){0, __VA_ARGS__})
#define ROUTE(searcher, query, ...) route(searcher, query, (spate_routes_options){0, __VA_ARGS__})
#define TABULATE(searcher, query, ...)                                                             \
  tabulate(searcher, query, (spate_route_matrix_options){0, __VA_ARGS__})

struct spoilt_value {
  const char *table;
  int column;
  uint64_t row;
  double value;
  const char *cause;
};

/* Two ways of equal weight lead from 0 to 3, and one goes on. That by 2 has the lighter last edge.
 */
static struct plain_graph kite(void) {
  struct plain_graph graph =
      listed_graph(6, (const uint32_t[][2]){{0, 1}, {0, 2}, {1, 3}, {2, 3}, {3, 4}}, 5);
  graph.weights =
      memcpy(test_array(5, sizeof(double)), (double[]){1, 2, 2, 1, 1}, 5 * sizeof(double));
  return graph;
}

RANK_TEST(many_faults, a_spoilt_score_is_caught) {
  static const struct spoilt_value faults[] = {
      {NULL, 1, 3, 3.00000001, "vertex 3 has 3.00000000"},
      {NULL, 1, 5, NAN, "vertex 5 has nan, not 0"},
      {"edges", 2, 4, 5, "the edge from 3 to 4 has 5, not 4"},
      {"edges", 1, 4, 5, "lists 3 and 5, which no allowed edge joins"},
      {"edges", 1, 1, 1, "the edge from 0 to 1 is out of order"},
      {"edges", 0, 0, 6, "row 0 of the edges lacks an end"}};
  struct plain_graph graph = kite();
  SCOPED_LOADED loaded = load_plain(context, &graph);
  SCOPED_SEARCHER copies = load_copies(loaded.graph, graph.direction, 1);
  for (const struct spoilt_value *fault = faults; fault < faults + COUNT_OF(faults); fault++) {
    CHECK_OK(SCORE(copies, NULL, .measures = SPATE_MEASURE_BETWEENNESS, .edge_scores = true,
                   .weighted = &BY_WEIGHT));
    CHECK_OK(team_finish(copies->team, validate_betweenness(copies, &METRIC, NULL, 0, 1, true)));
    spoil(copies, fault->table, fault->column, fault->row, fault->value);
    CHECK_INVALID(
        team_finish(copies->team, validate_betweenness(copies, &METRIC, NULL, 0, 1, true)),
        fault->cause);
    CHECK_TEXT(spate_searcher_get_column(copies, 0)->name, "reached");
  }
}

RANK_TEST(many_faults, a_spoilt_step_or_load_is_caught) {
  static const struct spoilt_value faults[] = {
      {"steps", 2, 1, 1, "step 1 of pair 0, from 0 to 4, is 1, not 2"},
      {"steps", 1, 2, 3, "row 2 of the steps, step 3 of pair 0, is out of order"},
      {"steps", 0, 4, 1, "pair 1, from 4 to 0, has 1 steps, not 0"},
      {"loads", 2, 0, 1e-30, "the edge from 0 to 1 has 1.0000000000000001e-30, not 0"},
      {"loads", 2, 4, 2.25, "the edge from 3 to 4 has 2.25, not 2.5"}};
  struct plain_graph graph = kite();
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_searcher *searcher = loaded.searcher;
  spate_routes_options options = {0,
                                  (spate_vertex[]){0, 4, 5},
                                  (spate_vertex[]){4, 0, 5},
                                  3,
                                  &BY_WEIGHT,
                                  (double[]){2.5, 7, 1},
                                  true,
                                  true};
  for (const struct spoilt_value *fault = faults; fault < faults + COUNT_OF(faults); fault++) {
    CHECK_OK(route(searcher, NULL, options));
    CHECK_OK(team_finish(searcher->team, validate_trips(searcher, &METRIC, &options)));
    spoil(searcher, fault->table, fault->column, fault->row, fault->value);
    CHECK_INVALID(team_finish(searcher->team, validate_trips(searcher, &METRIC, &options)),
                  fault->cause);
  }
}

RANK_TEST(many_faults, a_missing_edge_is_caught) {
  SKIP_IF(context->team.size > 1, "one rank is needed");
  struct plain_graph graph = kite();
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_searcher *searcher = loaded.searcher;
  CHECK_OK(SCORE(searcher, NULL, .edge_scores = true, .weighted = &BY_WEIGHT));
  searcher->result.sides[0].rows--;
  CHECK_INVALID(
      team_finish(searcher->team, validate_betweenness(searcher, &METRIC, NULL, 0, 1, true)),
      "the edge between 3 and 4 has no row");
}

/* It would never end if it read the edges first. */
RANK_TEST(many_faults, validation_without_room_is_refused_at_once) {
  struct plain_graph graph = kite();
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_searcher *searcher = loaded.searcher;
  CHECK_OK(SCORE(searcher, NULL, .edge_scores = true, .weighted = &BY_WEIGHT));
  loaded.graph->edges.local_count += 1ULL << 50;
  CHECK_FAILS(
      team_finish(searcher->team, validate_betweenness(searcher, &METRIC, NULL, 0, 1, true)),
      SPATE_ERROR_MEMORY, "takes the whole graph on one host");
}

RANK_TEST(many_faults, drawn_weights_are_validated_in_many_rounds) {
  spate_query query = QUERY_FROM(1, 2, 30);
  query.validates = true;
  context->team.round_bytes = by_cost(context, 4096, 1 << 14, 1 << 20);
  for (enum weight_law law = WEIGHTS_UNIFORM; law <= by_cost(context, WEIGHTS_DOUBLES, 2, 1);
       law++) {
    SCOPED_LOADED loaded = load_generated(context, (spate_generate_options){.scale = 7});
    loaded.graph->edges.drawn = (struct drawn_weights){law, 5};
    SCOPED_SEARCHER copies = load_copies(loaded.graph, SPATE_DIRECTION_FORWARD, 1);
    CHECK_OK(SCORE(copies, &query, .edge_scores = true, .weighted = &BY_WEIGHT));
  }
}

RANK_TEST(many_faults, sums_that_overflow_are_refused_in_floats_and_unreached_in_doubles) {
  static const spate_vertex ends[] = {0, 1, 2, 3};
  const spate_sssp_options single = {sizeof single, .precision = SPATE_PRECISION_SINGLE};
  const spate_query query = {sizeof query, ends, 4, .validates = true};
  const spate_query checked = {sizeof query, .validates = true};
  struct plain_graph graph = weighted_line(4, 3e38F);
  struct plain_graph heavier = weighted_line(4, 1e308);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  SCOPED_LOADED other = load_plain(context, &heavier);
  SCOPED_SEARCHER floats = load_copies(loaded.graph, graph.direction, 1);
  SCOPED_SEARCHER doubles = load_copies(other.graph, graph.direction, 1);
  double cells[16];
  for (uint32_t way = 0; force_way(way); way += by_cost(context, 1, 1, 4)) {
    CHECK_REFUSED(TOTAL(floats, &QUERY_FROM(0, 1), &single), "too large to add up");
    CHECK_REFUSED(SCORE(floats, NULL, .weighted = &single), "too large to add up");
    CHECK_REFUSED(SCORE(floats, NULL, .edge_scores = true, .weighted = &single),
                  "too large to add up");
    CHECK_REFUSED(SCORE(floats, NULL, .weighted = &single, .estimate = 4), "too large to add up");
    CHECK_REFUSED(TABULATE(floats, NULL, ends, 4, .weighted = &single), "too large to add up");
    CHECK_REFUSED(ROUTE(floats, NULL, ends, ends + 3, 1, &single, .loads = true),
                  "too large to add up");
    CHECK_OK(TABULATE(doubles, &checked, ends, 4, .weighted = &BY_WEIGHT, .distances = cells));
    CHECK(cells[1] == 1e308 && isinf(cells[2]) && cells[11] == 1e308);
    CHECK_OK(SCORE(doubles, &query, .measures = 15, .edge_scores = true, .weighted = &BY_WEIGHT));
    CHECK(read_column(doubles, "reached")[0] == 2 && read_column(doubles, "betweenness")[1] == 0);
    CHECK_OK(ROUTE(doubles, &checked, ends, ends + 2, 2, &BY_WEIGHT, .steps = true, .loads = true));
  }
}

enum { JOBS = 5 };

static spate_status run_job(spate_searcher *searcher, int job) {
  static const spate_vertex ends[] = {0, 3, 4};
  static const double numbers[] = {1, 2, 3};
  const spate_query query = {sizeof query, ends, job < 2, .validates = job % 2};
  if (job == 0)
    return TOTAL(searcher, &query, &BY_WEIGHT, &(spate_values){ends, numbers, 3});
  if (job == 1)
    return SCORE(searcher, &query, .edge_scores = true, .weighted = &BY_WEIGHT);
  if (job == 2)
    return SCORE(searcher, &query, .estimate = 2);
  if (job == 3)
    return ROUTE(searcher, &query, ends, ends + 2, 1, &BY_WEIGHT, numbers, true, true);
  return TABULATE(searcher, &query, ends, 2, .weighted = &BY_WEIGHT, .path = "cells.tsv");
}

/* Each attempt has a new searcher, which has kept no workspace. */
RANK_TEST(many_faults, any_allocation_may_fail) {
  SKIP_IF(context->team.size > 2 || shares_a_card(context),
          "too many ranks share the device or the cores");
  struct plain_graph graph = kite();
  SCOPED_LOADED loaded = load_plain(context, &graph);
  for (int job = 0; job < JOBS; job++) {
    force_way(job % 2 ? 1 : 0);
    check_failed_allocations(context, loaded.graph, 1, run_job, job);
  }
}

RANK_TEST(many_faults, what_makes_no_sense_is_refused) {
  static const spate_vertex ends[] = {0, 1, 6};
  struct plain_graph graph = kite();
  struct plain_graph bare = line_graph(3);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  SCOPED_LOADED unweighted = load_plain(context, &bare);
  spate_searcher *searcher = loaded.searcher;
  const spate_query from = QUERY_FROM(0);
  const spate_query deep = {sizeof deep, .max_depth = 2};
  const spate_values values = {ends, (double[]){1, 2}, 2};
  double cells[4];
  CHECK_REFUSED(TABULATE(searcher, NULL, ends, 3), "source 6 is not among");
  CHECK_REFUSED(TABULATE(searcher, NULL, ends, 2, ends, 3), "target 6 is not among");
  CHECK_REFUSED(TABULATE(searcher, NULL, NULL, 2), "list");
  CHECK_REFUSED(TABULATE(searcher, NULL, ends, 2, NULL, 2), "list");
  CHECK_REFUSED(TABULATE(searcher, &from, ends, 2), "the query takes none");
  CHECK_REFUSED(TABULATE(searcher, &deep, ends, 2, .weighted = &BY_WEIGHT), "depth");
  CHECK_REFUSED(TABULATE(searcher, NULL, ends, 2, .path = "both.h5", .distances = cells),
                "not to both");
  CHECK_REFUSED(TABULATE(searcher, NULL, ends, 2, .path = "matrix.xlsx"), "matrix.xlsx");
  CHECK_REFUSED(TABULATE(unweighted.searcher, NULL, ends, 2, .weighted = &BY_WEIGHT), "no weights");
  CHECK_OK(TABULATE(searcher, NULL, ends, 2));
  CHECK(!spate_searcher_get_column(searcher, 0));
  CHECK_REFUSED(spate_searcher_write(searcher, "gone.h5", NULL), "was not kept");

  CHECK_REFUSED(TOTAL(searcher, NULL, &BY_WEIGHT), "source");
  CHECK_REFUSED(TOTAL(searcher, &from, NULL, &(spate_values){ends, (double[]){1, 2, 3}, 3}),
                "6 is not among");
  CHECK_REFUSED(TOTAL(searcher, &from, NULL, &(spate_values){ends, (double[]){1, NAN}, 2}),
                "not finite");
  CHECK_REFUSED(TOTAL(searcher, &from, NULL, &(spate_values){ends, NULL, 2}), "lack a list");
  CHECK_REFUSED(TOTAL(searcher, &from, &(spate_sssp_options){sizeof BY_WEIGHT, -1}), "distance");

  CHECK_REFUSED(SCORE(searcher, &deep, .weighted = &BY_WEIGHT), "depth");
  CHECK_REFUSED(SCORE(unweighted.searcher, NULL, .weighted = &BY_WEIGHT), "no weights");
  CHECK_REFUSED(SCORE(searcher, NULL, .estimate = 7), "7");
  CHECK_REFUSED(SCORE(searcher, &from, .estimate = 2), "estimate");
  CHECK_REFUSED(SCORE(searcher, NULL, .sample = 2, .estimate = 2), "estimate");
  CHECK_REFUSED(SCORE(searcher, NULL, .values = &values, .estimate = 2), "estimate");
  CHECK_REFUSED(SCORE(searcher, NULL, .edge_scores = true, .estimate = 2), "estimate");
  CHECK_REFUSED(SCORE(searcher, NULL, .measures = SPATE_MEASURE_ECCENTRICITY, .estimate = 2),
                "estimate");

  const double volumes[] = {-1, NAN, INFINITY, 1};
  for (int i = 0; i < 4; i++)
    CHECK_REFUSED(ROUTE(searcher, NULL, ends, ends, 1, .volumes = volumes + i, .loads = i < 3),
                  "volume");
  CHECK_OK(ROUTE(searcher, NULL, ends, ends, 1, .steps = true));
  CHECK_REFUSED(spate_searcher_choose_table(searcher, "loads"), "no table 'loads'");
}

RANK_TEST(many_faults, arguments_that_differ_between_ranks_are_refused) {
  static const spate_vertex ends[] = {0, 1, 2};
  static const double numbers[] = {1, 2, 3};
  SKIP_IF(context->team.size == 1, "several ranks are needed");
  struct plain_graph graph = kite();
  SCOPED_LOADED loaded = load_plain(context, &graph);
  SCOPED_SEARCHER copies = load_copies(loaded.graph, graph.direction, 1);
  bool odd = is_last_rank(context);
  const spate_query from = QUERY_FROM(0);
  const spate_sssp_options radius = {sizeof radius, 1 + odd};
  const spate_sssp_options *maybe = odd ? &BY_WEIGHT : NULL;
  const spate_values values = {ends, numbers + odd, 2};
  const spate_query leaving = {sizeof leaving, .leaves_stops = odd};
#define CHECK_NOTICED(call) CHECK_REFUSED(call, "all given the same ")
  CHECK_NOTICED(TABULATE(copies, NULL, ends + odd, 2));
  CHECK_NOTICED(TABULATE(copies, NULL, ends, 2, ends + odd, 2));
  CHECK_NOTICED(TABULATE(copies, NULL, ends, 2, .weighted = maybe));
  CHECK_NOTICED(TABULATE(copies, NULL, ends, 2, .weighted = &radius));
  CHECK_NOTICED(TABULATE(copies, NULL, ends, 2, .from_targets = odd));
  CHECK_NOTICED(TABULATE(copies, NULL, ends, 2, .path = odd ? "odd.h5" : NULL));
  CHECK_NOTICED(TOTAL(copies, &from, maybe));
  CHECK_NOTICED(TOTAL(copies, &from, &radius));
  CHECK_NOTICED(TOTAL(copies, &from, NULL, &values));
  CHECK_NOTICED(TOTAL(copies, &from, NULL, odd ? &values : NULL));
  CHECK_NOTICED(SCORE(copies, NULL, .weighted = maybe));
  CHECK_NOTICED(SCORE(copies, NULL, .weighted = &radius));
  CHECK_NOTICED(SCORE(copies, NULL, .values = &values));
  CHECK_NOTICED(SCORE(copies, NULL, .estimate = 2U + odd));
  CHECK_NOTICED(SCORE(copies, &leaving, .edge_scores = true));
  CHECK_NOTICED(ROUTE(copies, NULL, ends, ends + 1, 2, .steps = odd));
  CHECK_NOTICED(ROUTE(copies, NULL, ends, ends + 1, 2, .volumes = numbers + odd, .loads = true));
  CHECK_OK(SCORE(copies, NULL, .edge_scores = true));
  CHECK_OK(spate_searcher_choose_table(copies, odd ? "edges" : NULL));
  CHECK_NOTICED(spate_searcher_write(copies, "odd.tsv", NULL));
}
