/* What the planner chooses with default tuning, as the levels show. */
#include "tests/algorithms/checks.h"

DEVICE_SUITE(planner)

static uint64_t programs_used(spate_context *context, const struct plain_graph *graph,
                              spate_query query) {
  SCOPED_LOADED loaded = load_plain(context, graph);
  check_bfs(loaded.searcher, graph, query);
  uint64_t programs = 0;
  const spate_level *level;
  for (uint64_t depth = 0; (level = spate_bfs_get_level(loaded.searcher, depth)); depth++)
    programs |= level->programs;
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
  struct dice dice = {1};
  struct plain_graph sparse = uniform_graph(&dice, 60000, 900000);
  struct plain_graph dense = uniform_graph(&dice, 200, 20000);
  struct plain_graph chain = line_graph(40);
  uint64_t used = programs_used(context, &sparse, QUERY_FROM(1)) |
                  programs_used(context, &dense, QUERY_FROM(1)) |
                  programs_used(context, &chain, QUERY_FROM(1)) |
                  programs_used(context, &sparse, QUERY_FROM(1, 2)) |
                  programs_for_many_sources(context, 250000) |
                  programs_for_many_sources(context, 270000);
  for (unsigned program = 1; program <= 13; program++)
    CHECK_THAT(used >> program & 1, "%s was never used", spate_program_name(program));
}

RANK_TEST(planner, obeys_a_strategy_and_a_threshold) {
  struct plain_graph graph = uniform_graph(&(struct dice){2}, 1000, 8000);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  for (int strategy = SPATE_STRATEGY_AUTO; strategy <= SPATE_STRATEGY_FOUR_RUSSIANS; strategy++) {
    spate_query query = QUERY_FROM(1);
    query.strategy = (spate_strategy)strategy;
    query.dense_threshold_pct = strategy == SPATE_STRATEGY_AUTO ? 5 : 0;
    check_bfs(loaded.searcher, &graph, query);
    for (uint64_t depth = 0; depth < 4; depth++) {
      const spate_level *level = spate_bfs_get_level(loaded.searcher, depth);
      bool pulls = strategy == SPATE_STRATEGY_AUTO ? level->frontier >= 50
                                                   : strategy != SPATE_STRATEGY_QUEUE;
      CHECK(level->pulled == pulls && level->pushed == !pulls);
      CHECK_EQUAL(level->programs >> PROGRAM_FOUR_RUSSIANS_DENSE & 1,
                  strategy == SPATE_STRATEGY_FOUR_RUSSIANS);
    }
  }
}

/* Thousands of levels, more than one launch records, and a frontier that swells in mid-burst. */
RANK_TEST(planner, follows_a_deep_graph_through_a_sudden_fan) {
  enum { CHAIN = 70000, FAN = 200, LEAVES = FAN * FAN };
  struct plain_graph graph = plain_graph(CHAIN + FAN + LEAVES, CHAIN + FAN + LEAVES);
  add_path(&graph, 0, CHAIN - 1);
  for (uint32_t i = 0; i < FAN + LEAVES; i++)
    add_edge(&graph, i < FAN ? 1000 : CHAIN + i % FAN, CHAIN + i);
  CHECK(programs_used(context, &graph, QUERY_FROM(0)) >> PROGRAM_QUEUE_FORWARD & 1);
}
