/* What the planner chooses with default tuning, as the levels show. */
#include "kernels/bfs/level.h"
#include "tests/algorithms/oracle.h"

DEVICE_SUITE(planner)

static uint64_t programs_used(spate_context *context, const struct plain_graph *graph,
                              spate_query query) {
  struct loaded loaded = load_plain(context, graph, SPATE_DIRECTION_FORWARD);
  check_bfs(loaded.searcher, graph, SPATE_DIRECTION_FORWARD, query);
  uint64_t programs = 0;
  const spate_level *level;
  for (uint64_t depth = 0; (level = spate_bfs_get_level(loaded.searcher, depth)); depth++)
    programs |= level->programs;
  unload(loaded);
  return programs;
}

/* Enough sources to be worth sorting, yet too few of the edges to be worth a pull. */
static uint64_t programs_for_many_sources(spate_context *context, uint32_t vertices) {
  enum { SOURCES = 2000, SOURCE_DEGREE = 140, DEGREE = 8 };
  struct plain_graph graph = plain_graph(vertices, vertices * DEGREE + SOURCES * SOURCE_DEGREE);
  spate_vertex *sources = test_array(SOURCES, sizeof *sources);
  for (uint32_t vertex = 0; vertex < vertices; vertex++)
    for (uint32_t k = 1; k <= (vertex < SOURCES ? SOURCE_DEGREE : DEGREE); k++)
      add_edge(&graph, vertex, (vertex + k * k) % vertices);
  for (uint32_t i = 0; i < SOURCES; i++)
    sources[i] = i;
  spate_query query = {
      .size = sizeof query, .sources = sources, .source_count = SOURCES, .max_depth = 1};
  return programs_used(context, &graph, query);
}

RANK_TEST(planner, uses_all_thirteen_programs) {
  const spate_vertex root = 1;
  struct dice dice = {1};
  struct plain_graph sparse = plain_graph(60000, 900000);
  add_random_edges(&sparse, &dice, sparse.capacity);
  struct plain_graph dense = plain_graph(200, 20000);
  add_random_edges(&dense, &dice, dense.capacity);
  struct plain_graph chain = plain_graph(40, 39);
  for (uint32_t vertex = 0; vertex < chain.capacity; vertex++)
    add_edge(&chain, vertex, vertex + 1);

  const spate_vertex roots[] = {1, 2};
  spate_query pair = {.size = sizeof pair, .sources = roots, .source_count = 2};

  uint64_t used =
      programs_used(context, &sparse, query_from(&root)) |
      programs_used(context, &dense, query_from(&root)) |
      programs_used(context, &chain, query_from(&root)) | programs_used(context, &sparse, pair) |
      programs_for_many_sources(context, 250000) | programs_for_many_sources(context, 270000);
  for (unsigned program = 1; program <= 13; program++)
    CHECK_THAT(used >> program & 1, "%s was never used", spate_program_name(program));
}

RANK_TEST(planner, obeys_a_strategy_and_a_threshold) {
  const spate_vertex root = 1;
  struct dice dice = {2};
  struct plain_graph graph = plain_graph(1000, 8000);
  add_random_edges(&graph, &dice, graph.capacity);
  struct loaded loaded = load_plain(context, &graph, SPATE_DIRECTION_FORWARD);
  for (int strategy = SPATE_STRATEGY_AUTO; strategy <= SPATE_STRATEGY_FOUR_RUSSIANS; strategy++) {
    spate_query query = query_from(&root);
    query.strategy = (spate_strategy)strategy;
    query.dense_threshold_pct = strategy == SPATE_STRATEGY_AUTO ? 5 : 0;
    check_bfs(loaded.searcher, &graph, SPATE_DIRECTION_FORWARD, query);
    for (uint64_t depth = 0; depth < 4; depth++) {
      const spate_level *level = spate_bfs_get_level(loaded.searcher, depth);
      bool pulls = strategy == SPATE_STRATEGY_AUTO ? level->frontier >= 50
                                                   : strategy != SPATE_STRATEGY_QUEUE;
      CHECK(level->pulled == pulls && level->pushed == !pulls);
      CHECK_EQUAL(level->programs >> PROGRAM_FOUR_RUSSIANS_DENSE & 1,
                  strategy == SPATE_STRATEGY_FOUR_RUSSIANS);
    }
  }
  unload(loaded);
}

/* Thousands of levels, more than one launch records, and a frontier that swells in mid-burst. */
RANK_TEST(planner, follows_a_deep_graph_through_a_sudden_fan) {
  enum { CHAIN = 70000, FAN = 200, LEAVES = FAN * FAN };
  struct plain_graph graph = plain_graph(CHAIN + FAN + LEAVES, CHAIN + FAN + LEAVES);
  for (uint32_t vertex = 1; vertex < CHAIN; vertex++)
    add_edge(&graph, vertex - 1, vertex);
  for (uint32_t i = 0; i < FAN + LEAVES; i++)
    add_edge(&graph, i < FAN ? 1000 : CHAIN + i % FAN, CHAIN + i);
  const spate_vertex root = 0;
  CHECK(programs_used(context, &graph, query_from(&root)) >> PROGRAM_QUEUE_FORWARD & 1);
}
