/* Searches by weight, on random graphs with every option, against the plainest answer. */
#include "src/algorithms/sssp/sssp.h"
#include "tests/algorithms/checks.h"
#include "tests/algorithms/plain_weights.h"
#include "tests/algorithms/random_cases.h"

RANK_SUITE(weights)

static void check_sssp(spate_searcher *searcher, const spate_query *query,
                       const spate_sssp_options *options, const struct plain_distances *answer) {
  uint64_t vertices = searcher->info.vertices;
  const spate_sssp_result *result;
  double *distances = test_array(vertices, sizeof *distances);
  CHECK_OK(spate_sssp(searcher, query, options, &result));
  CHECK_OK(spate_searcher_export(searcher, "distance", 0,
                                 &(spate_array){distances, vertices, 1, SPATE_TYPE_FLOAT64}));
  spate_sssp_result expected = {0};
  for (uint64_t vertex = 0; vertex < vertices; vertex++) {
    double distance = answer->distances[vertex];
    CHECK_THAT(distances[vertex] == distance, "vertex %d is at %a, not %a", (int)vertex,
               distances[vertex], distance);
    if (distance < INFINITY)
      expected = (spate_sssp_result){expected.reached + 1, fmax(expected.max_distance, distance),
                                     expected.distance_sum + distance};
  }
  CHECK_EQUAL(result->reached, expected.reached);
  CHECK(result->max_distance == expected.max_distance);
  CHECK(fabs(result->distance_sum - expected.distance_sum) <= 1e-12 * expected.distance_sum);
  check_vertex_column(searcher, "parent", answer->parents);
  if (options->nearest)
    check_vertex_column(searcher, "source", answer->sources);
}

static void check_route(spate_searcher *searcher, const struct plain_graph *graph,
                        const spate_query *query, const spate_sssp_options *options,
                        const struct plain_distances *answer, spate_vertex target) {
  const spate_path_result *path;
  CHECK_OK(spate_weighted_path(searcher, query, options, target, &path));
  CHECK(path->distance == answer->distances[target]);
  CHECK_EQUAL(path->length < 0, answer->parents[target] < 0);
  for (int64_t step = path->length; step >= 0; step--, target = answer->parents[target]) {
    CHECK_EQUAL(path->vertices[step], target);
    CHECK_EQUAL(step == 0, answer->parents[target] == target);
    if (step == 0)
      break;
    CHECK(path->weights[step] == answer->last_weights[target]);
    check_path_edge(graph, query, path, step);
  }
}

static void ask_at_random(spate_searcher *searcher, const struct plain_graph *graph,
                          struct dice *dice) {
  spate_query drawn = random_query(dice, graph->vertices);
  spate_query query = {sizeof query,     drawn.sources,     drawn.source_count,
                       drawn.avoid,      drawn.avoid_count, drawn.stop_at,
                       drawn.stop_count, drawn.allow_mask,  .allows_none = drawn.allows_none,
                       .validates = true};
  query.leaves_stops = drawn.leaves_stops;
  spate_sssp_options options = {sizeof options, .precision = roll(dice, 2),
                                .nearest = roll(dice, 2)};
  struct plain_distances answer = plain_sssp(graph, &query, &options);
  if (roll(dice, 3) == 0) { /* a limit that some vertex just meets */
    options.max_distance = answer.distances[roll(dice, graph->vertices)] / (1 + 3 * roll(dice, 2));
    options.zero_distance_only = options.max_distance == 0;
    answer = plain_sssp(graph, &query, &options);
  }
  if (roll(dice, 2))
    hooks.pile_tasks = 1 + roll(dice, 300);
  if (roll(dice, 2))
    hooks.pile_budget = 0;
  check_sssp(searcher, &query, &options, &answer);
  query.validates = roll(dice, 4) == 0;
  check_route(searcher, graph, &query, &options, &answer, roll(dice, graph->vertices));
  hooks.pile_tasks = NO_HOOK;
  hooks.pile_budget = NO_HOOK;
}

RANK_TEST(weights, match_the_oracle) {
  /* Ranks that share a processor or a card take long over each round. */
  int ranks = context->team.size;
  uint32_t cases = getenv("SPATE_TEST_THOROUGH") ? 400 : ranks == 1 ? SHAPES * LAWS : SHAPES;
  if (shares_a_card(context))
    cases = 3;
  for (uint32_t seed = 0; seed < cases; seed++) {
    struct dice dice = {1000U * (uint32_t)ranks + seed};
    struct plain_graph graph =
        random_graph(&dice, (seed + (uint32_t)ranks) % SHAPES, ranks > 1 ? 12 : 60);
    graph.undirected = roll(&dice, 2);
    if (roll(&dice, 2))
      add_kinds(&graph, &dice);
    add_weights(&graph, &dice, LAWS - 1 - (seed + seed / SHAPES) % LAWS);
    hooks.wide_offsets = roll(&dice, 4) ? 0 : 1;
    graph.direction = roll(&dice, 3);
    SCOPED_LOADED loaded = load_plain(context, &graph);
    for (int queries = ranks > 1 ? 1 : 2; queries > 0; queries--)
      ask_at_random(loaded.searcher, &graph, &dice);
  }
}

/* A deep band of light edges, and long rows of heavier ones, many of them equal. */
RANK_TEST(weights, far_tasks_come_back_from_the_shelf) {
  bool is_slow = context->team.size > 1;
  uint32_t cases = getenv("SPATE_TEST_THOROUGH") ? 200 : is_slow ? 2 : 24;
  for (uint32_t seed = 0; seed < cases; seed++) {
    struct dice dice = {seed + 77U * (uint32_t)context->team.size};
    uint32_t vertices = is_slow ? 150 : 300 + roll(&dice, 3000);
    uint32_t hubs = 1 + roll(&dice, 40);
    uint32_t step = 1 + roll(&dice, 200);
    struct plain_graph graph = plain_graph(vertices, 4 * vertices);
    for (uint32_t i = 0; i < 4 * vertices; i++) {
      bool is_heavy = i >= 2 * vertices;
      uint32_t from = is_heavy ? roll(&dice, hubs) * (vertices / hubs) : i / 2;
      uint32_t to =
          is_heavy ? roll(&dice, vertices) : (from + 1 + i % 2 * roll(&dice, 3)) % vertices;
      uint32_t ahead = (to + vertices - from) % vertices;
      uint32_t tenths = is_heavy ? (ahead / step + roll(&dice, 2)) * step : roll(&dice, 4);
      add_weighted_edge(&graph, from, to, tenths * 0.1);
    }
    SCOPED_LOADED loaded = load_plain(context, &graph);
    for (int queries = is_slow ? 1 : 3; queries > 0; queries--) {
      hooks.pile_tasks = 64U << roll(&dice, 5);
      hooks.pile_budget = 0;
      ask_at_random(loaded.searcher, &graph, &dice);
    }
  }
}

/* Few arcs cross between the ranks here, so each runs many rounds in a step, on its leash. */
RANK_TEST(weights, cross_a_mesh_in_few_steps) {
  enum { WIDTH = 64, LENGTH = 300 };
  struct dice dice = {(uint32_t)context->team.size};
  struct plain_graph graph = plain_graph(WIDTH * LENGTH, 2 * WIDTH * LENGTH);
  for (uint32_t vertex = WIDTH; vertex < WIDTH * LENGTH; vertex++) {
    add_weighted_edge(&graph, vertex - 1, vertex, 0.1 * roll(&dice, 50));
    add_weighted_edge(&graph, vertex - WIDTH, vertex, 0.1 * roll(&dice, 50));
  }
  graph.undirected = true;
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_query query = QUERY_FROM(WIDTH * LENGTH / 3);
  spate_sssp_options options = SPATE_SSSP_OPTIONS_INIT;
  struct plain_distances answer = plain_sssp(&graph, &query, &options);
  check_sssp(loaded.searcher, &query, &options, &answer);
  const struct sssp *sssp = latest_sssp(loaded.searcher);
  CHECK(sssp->pace.rounds > 1 && sssp->search.ghosts.count <= 2 * WIDTH);
  check_route(loaded.searcher, &graph, &query, &options, &answer, WIDTH * LENGTH - 1);
}

/* 0 -> 1 -> 2 -> 3 -> 2 -> 1, with a dear edge from 0 to 3. */
static struct plain_graph small_graph(void) {
  static const uint32_t edges[][3] = {{0, 1, 2}, {1, 2}, {2, 3}, {3, 2}, {2, 1}, {0, 3, 5}};
  struct plain_graph graph = plain_graph(5, COUNT_OF(edges));
  for (size_t i = 0; i < COUNT_OF(edges); i++)
    add_weighted_edge(&graph, edges[i][0], edges[i][1], edges[i][2]);
  return graph;
}

RANK_TEST(weights, that_are_bad_are_refused_with_their_edge) {
  static const struct {
    double weight;
    const char *cause;
  } cases[] = {{-1, "from '3' to '2' has a negative weight"},
               {NAN, "from '3' to '2' has no weight"},
               {-INFINITY, "from '3' to '2' has a negative weight"}};
  const spate_sssp_result *result;
  struct plain_graph graph = small_graph();
  spate_query query = QUERY_FROM(0);
  graph.kinds = (uint32_t[]){1, 1, 1, 2, 1, 1};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    graph.weights[3] = cases[i].weight;
    SCOPED_LOADED loaded = load_plain(context, &graph);
    query.allow_mask = 3;
    CHECK_REFUSED(spate_sssp(loaded.searcher, &query, NULL, &result), cases[i].cause);
    query.allow_mask = 1;
    CHECK_OK(spate_sssp(loaded.searcher, &query, NULL, &result));
    CHECK(result->distance_sum == 6);
  }
  graph.weights = (double[]){3e38, 3e38, 0, 0, 0, 1};
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_sssp_options single = {sizeof single, .precision = SPATE_PRECISION_SINGLE};
  CHECK_REFUSED(spate_sssp(loaded.searcher, &query, &single, &result), "too large to add up");
  query.max_depth = 2;
  CHECK_REFUSED(spate_sssp(loaded.searcher, &query, NULL, &result), "not a depth");
}

static void overwrite(spate_searcher *searcher, void *array, uint32_t vertex, const void *value,
                      size_t size) {
  const struct spread *slab = &searcher->sharded.numbering.by_stored;
  uint32_t index = spread_index(slab, vertex);
  if (index < slab->count)
    CHECK_OK(device_download(searcher->device, (char *)array + index * size, value, size));
}

RANK_TEST(weights, validation_catches_each_kind_of_fault) {
  static const struct {
    uint32_t vertex;
    double distance;
    stored_index parent, source;
    const char *cause;
  } faults[] = {{3, 5, 0, 0, "vertex 3 has a shorter way"},
                {3, INFINITY, NO_VERTEX, NO_VERTEX, "vertex 3 has a shorter way"},
                {4, 1, 0, 0, "vertex 4 does not get its distance"},
                {3, 2, 0, 0, "vertex 3 does not get its distance"},
                {3, 2, 2, 4, "vertex 3 is as near to a lower source"},
                {1, 2, 2, 0, "form a cycle"},
                {0, 0, 1, 0, "vertex 0 is a source"},
                {4, INFINITY, 0, NO_VERTEX, "vertex 4 is unreached"}};
  struct plain_graph graph = small_graph();
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_searcher *searcher = loaded.searcher;
  spate_query query = QUERY_FROM(0);
  spate_sssp_options options = {sizeof options, .nearest = true};
  query.validates = true;
  for (size_t i = 0; i < COUNT_OF(faults); i++) {
    const spate_sssp_result *result;
    CHECK_OK(spate_sssp(searcher, &query, &options, &result));
    ENTER_CONTEXT(context);
    const struct distance_slab *slab = &latest_sssp(searcher)->slab;
    overwrite(searcher, slab->distances, faults[i].vertex, &faults[i].distance, sizeof(double));
    overwrite(searcher, slab->parents, faults[i].vertex, &faults[i].parent, sizeof(stored_index));
    overwrite(searcher, slab->nearest, faults[i].vertex, &faults[i].source, sizeof(stored_index));
    CHECK_INVALID(team_finish(searcher->team, sssp_validate(searcher, slab, INFINITY)),
                  faults[i].cause);
  }
}

RANK_TEST(weights, small_queries_touch_little_and_weights_load_late) {
  struct plain_graph graph = weighted_line(40000, 3);
  graph.direction = SPATE_DIRECTION_UNDIRECTED;
  SCOPED_LOADED loaded = load_plain(context, &graph);
  CHECK(loaded.searcher->info.weights_seconds == 0);
  const spate_sssp_result *result;
  for (spate_vertex source = 100; source < 103; source++) {
    spate_query query = QUERY_FROM(source);
    CHECK_OK(spate_sssp(loaded.searcher, &query,
                        &(spate_sssp_options){sizeof(spate_sssp_options), 7}, &result));
    CHECK(result->reached == 5 && result->distance_sum == 18);
    CHECK(latest_sssp(loaded.searcher)->is_listed);
    uint64_t touched = latest_sssp(loaded.searcher)->touched_count;
    CHECK_OK(team_sum(&context->team, &touched));
    CHECK_EQUAL(touched, 5);
  }
}
