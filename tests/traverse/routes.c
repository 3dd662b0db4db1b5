/* Routes between many pairs, on random graphs with every option, against the plainest answers. */
#include <math.h>
#include <stdlib.h>

#include "src/algorithms/routes/routes.h"
#include "tests/traverse/plain_weights.h"
#include "tests/traverse/random_cases.h"

RANK_SUITE(routes)

enum { MOST_PAIRS = 24 };

struct trial {
  struct plain_graph graph;
  spate_direction direction;
  spate_searcher *searcher;
};

static void check_pair(const struct trial *trial, spate_query query,
                       const spate_sssp_options *weighted, const spate_routes_result *routes,
                       uint64_t pair) {
  spate_vertex target = routes->targets[pair];
  int64_t length = -1;
  double distance = INFINITY;
  bool is_avoided = false;
  query.sources = &routes->sources[pair];
  query.source_count = 1;
  for (uint64_t i = 0; i < query.avoid_count; i++)
    is_avoided |= query.avoid[i] == *query.sources;
  if (!is_avoided && weighted) {
    struct plain_distances answer = plain_sssp(&trial->graph, trial->direction, &query, weighted);
    distance = answer.distances[target];
    for (length = isinf(distance) ? -1 : 0; length >= 0 && target != *query.sources; length++)
      target = answer.parents[target];
  } else if (!is_avoided) {
    length = plain_bfs(&trial->graph, trial->direction, &query).depths[target];
    distance = length < 0 ? INFINITY : (double)length;
  }
  CHECK_THAT(routes->distances[pair] == distance, "pair %d has %.17g, not %.17g", (int)pair,
             routes->distances[pair], distance);
  CHECK_EQUAL(routes->lengths[pair], length);
}

static void check_routes(const struct trial *trial, struct dice *dice, bool by_weight,
                         uint32_t most_pairs) {
  uint32_t vertices = trial->graph.vertices;
  spate_query query = random_query(dice, vertices);
  spate_sssp_options weighted = {sizeof weighted, roll(dice, 4) ? 0 : roll(dice, 9),
                                 (spate_precision)roll(dice, 2)};
  query.source_count = 0;
  query.validates = roll(dice, 4) == 0;
  if (by_weight) {
    query.max_depth = query.dense_threshold_pct = query.sources_only = false;
    query.strategy = SPATE_STRATEGY_AUTO;
  }
  spate_vertex sources[MOST_PAIRS];
  spate_vertex targets[MOST_PAIRS];
  spate_routes_options options = {sizeof options, sources, targets, roll(dice, most_pairs + 1),
                                  by_weight ? &weighted : NULL};
  for (uint32_t i = 0; i < options.count; i++) {
    sources[i] = i && roll(dice, 2) ? sources[roll(dice, i)] : roll(dice, vertices);
    targets[i] = roll(dice, 3) ? roll(dice, vertices) : (sources[i] + roll(dice, 4)) % vertices;
    targets[i] = i && roll(dice, 2) ? targets[roll(dice, i)] : targets[i];
  }
  const spate_routes_result *routes;
  CHECK_OK(spate_routes(trial->searcher, &query, &options, &routes));
  CHECK_EQUAL(routes->count, options.count);
  uint64_t connected = 0;
  for (uint64_t i = 0; i < routes->count; i++) {
    CHECK(routes->sources[i] == sources[i] && routes->targets[i] == targets[i]);
    if (trial->searcher->team->rank == (int)i % trial->searcher->team->size)
      check_pair(trial, query, options.weighted, routes, i);
    connected += routes->lengths[i] >= 0;
  }
  CHECK_EQUAL(routes->connected, connected);
}

RANK_TEST(routes, match_the_oracle) {
  bool alone = context->team.size == 1;
  bool shares_a_card = !alone && context->device.is_gpu;
  for (uint32_t seed = 0; seed < (alone ? 2 * SHAPES + 1 : shares_a_card ? 3 : SHAPES); seed++) {
    struct dice dice = {mix_u64(77 * (uint64_t)context->team.size + seed)};
    enum shape shape = (SHAPES + MESH - seed % SHAPES) % SHAPES;
    struct trial trial = {random_graph(&dice, shape, alone ? 70 : 8),
                          (spate_direction)roll(&dice, 3)};
    trial.graph.undirected = roll(&dice, 2);
    if (roll(&dice, 3) == 0)
      add_kinds(&trial.graph, &dice);
    add_weights(&trial.graph, &dice, seed % LAWS);
    struct loaded loaded = load_plain(context, &trial.graph, trial.direction);
    spate_searcher_options copies = {sizeof copies, trial.direction, .graph_shards = 1};
    bool is_sharded = !alone && seed % 2;
    trial.searcher = loaded.searcher;
    if (!is_sharded)
      CHECK_OK(spate_searcher_create(loaded.graph, &copies, &trial.searcher));
    for (int i = 0; i < (alone ? 4 : 2); i++) {
      setenv("SPATE_FEWEST_SOLOS", roll(&dice, 4) ? "1" : "99999", 1);
      setenv("SPATE_SOLO_OFFERS", roll(&dice, 4) ? "4096" : "20", 1);
      setenv("SPATE_PLAIN_TARGETS", roll(&dice, 4) ? "0" : "99", 1);
      setenv("SPATE_WALKED_VERTICES", roll(&dice, 2) ? "2" : "99999", 1);
      setenv("SPATE_FEWEST_SAVED", roll(&dice, 3) ? "99" : "1", 1);
      check_routes(&trial, &dice, i % 2, is_sharded ? 4 : shape == MESH ? MOST_PAIRS : 10);
    }
    if (!is_sharded)
      spate_searcher_free(trial.searcher);
    unload(loaded);
  }
}

/* Ties abound, and the routes that tie differ in length. */
RANK_TEST(routes, to_one_target_match_the_oracle) {
  setenv("SPATE_FEWEST_SAVED", "1", 1);
  for (uint32_t seed = 0; seed < (context->team.size == 1 ? 60 : 4); seed++) {
    struct dice dice = {mix_u64(seed)};
    struct trial trial = {plain_graph(MOST_PAIRS * 2, 200), (spate_direction)(seed % 3)};
    add_random_edges(&trial.graph, &dice, 60 + roll(&dice, 100));
    if (roll(&dice, 2))
      add_kinds(&trial.graph, &dice);
    add_weights(&trial.graph, &dice, seed % LAWS);
    for (uint32_t i = 0; seed % 2 && i < trial.graph.edges; i++)
      trial.graph.weights[i] = 1 + roll(&dice, 3) + (roll(&dice, 90) ? 0 : 1 << 24);
    struct loaded loaded = load_plain(context, &trial.graph, trial.direction);
    spate_searcher_options copies = {sizeof copies, trial.direction, .graph_shards = 1};
    CHECK_OK(spate_searcher_create(loaded.graph, &copies, &trial.searcher));
    for (int i = 0; i < 8; i++)
      check_routes(&trial, &dice, i % 4, MOST_PAIRS);
    spate_searcher_free(trial.searcher);
    unload(loaded);
  }
}

static struct plain_graph weighted_line(uint32_t vertices, double weight) {
  struct plain_graph graph = plain_graph(vertices, vertices);
  graph.weights = test_array(vertices, sizeof *graph.weights);
  for (uint32_t vertex = 0; vertex + 1 < vertices; vertex++) {
    add_edge(&graph, vertex, vertex + 1);
    graph.weights[vertex] = weight;
  }
  return graph;
}

RANK_TEST(routes, refuse_what_makes_no_sense) {
  struct plain_graph graph = weighted_line(4, 3e38F);
  struct loaded loaded = load_plain(context, &graph, SPATE_DIRECTION_FORWARD);
  const spate_vertex ends[] = {0, 3, 4};
  const spate_routes_result *routes;
  spate_query query = query_from(ends);
  spate_routes_options options = {sizeof options, ends, ends + 1, 2};
  setenv("SPATE_FEWEST_SOLOS", "1", 1);
  CHECK_FAILS(spate_routes(loaded.searcher, NULL, &options, &routes), SPATE_ERROR_INPUT,
              "target 4 is not among");
  options.count = 1;
  CHECK_FAILS(spate_routes(loaded.searcher, &query, &options, &routes), SPATE_ERROR_INPUT,
              "the query takes none");
  options.weighted =
      &(spate_sssp_options){sizeof *options.weighted, .precision = SPATE_PRECISION_SINGLE};
  CHECK_FAILS(spate_routes(loaded.searcher, NULL, &options, &routes), SPATE_ERROR_INPUT,
              "too large to add up");
  options.weighted = NULL;
  options.sources += context->team.rank == 1;
  if (context->team.size > 1)
    CHECK_FAILS(spate_routes(loaded.searcher, NULL, &options, &routes), SPATE_ERROR_INPUT,
                "the same pairs");
  options.sources = ends;
  CHECK_OK(spate_routes(loaded.searcher, NULL, &options, &routes));
  options.sources = routes->targets; /* which the next query forgets */
  options.targets = routes->targets;
  CHECK_OK(spate_routes(loaded.searcher, NULL, &options, &routes));
  CHECK(routes->sources[0] == 3 && routes->lengths[0] == 0);
  unload(loaded);
}

RANK_TEST(routes, validator_sees_a_wrong_length_or_distance) {
  static const struct route claims[] = {{3, 4}, {3, 3.5}, {3, 4.5}, {2, 4}, {NO_ROUTE, INFINITY}};
  struct plain_graph graph = weighted_line(4, 2);
  struct loaded loaded = load_plain(context, &graph, SPATE_DIRECTION_FORWARD);
  spate_searcher *searcher = loaded.searcher;
  SCOPED_POOL(pool);
  stored_index ends[] = {0, 2};
  bit_id target;
  struct route claim;
  struct routing routing = {.weighted = true,
                            .options = SPATE_SSSP_OPTIONS_INIT,
                            .count = 1,
                            .sources = ends,
                            .targets = ends + 1,
                            .places = ends,
                            .routes = &claim,
                            .run_count = 1,
                            .runs = &(struct pair_run){0, 1}};
  const struct numbering *numbering = &searcher->sharded.numbering;
  CHECK_OK(spread_share(context, &numbering->by_stored, numbering->id_of, ends[1], &target));
  CHECK_OK(DEVICE_ARRAY(&context->device, &pool, routing.on_device.targets, 1));
  device_copy(&context->device, routing.on_device.targets, &target, sizeof target);
  CHECK_OK(query_take_for_jobs(searcher, "routes", NULL));
  for (size_t i = 0; i < COUNT_OF(claims); i++) {
    claim = claims[i];
    CHECK_EQUAL(team_finish(&context->team, routes_validate(searcher, &routing)),
                i ? SPATE_ERROR_VALIDATION : SPATE_OK);
  }
  unload(loaded);
}
