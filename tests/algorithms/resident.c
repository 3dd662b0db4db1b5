/* The ways to push that only a lone GPU has. The graphs are small enough for racecheck. */
#include "tests/algorithms/checks.h"

SUITE_FORM(resident, gpu_1, ON_GPU(1))

/* The fewest levels that the program ran in a plain query, and in one with a mask and vertices to
 * avoid and stop at. */
static uint64_t levels_in_queries(enum program program, spate_context *context,
                                  const struct plain_graph *graph) {
  static const spate_vertex avoided[] = {31, 500, 501, 900};
  static const spate_vertex stops[] = {33, 700};
  SCOPED_LOADED loaded = load_plain(context, graph);
  spate_query query = QUERY_FROM(0);
  query.strategy = SPATE_STRATEGY_QUEUE;
  check_bfs(loaded.searcher, graph, query);
  uint64_t levels = levels_with(loaded.searcher, program);
  query.allow_mask = graph->kinds ? 0x7 : 0;
  query.avoid = avoided;
  query.avoid_count = COUNT_OF(avoided);
  query.stop_at = stops;
  query.stop_count = COUNT_OF(stops);
  check_bfs(loaded.searcher, graph, query);
  return min_u64(levels, levels_with(loaded.searcher, program));
}

/* The root leads to the first layer, and each vertex to `degree` near ones of the next. */
static struct plain_graph layers(struct dice *dice, uint32_t count, uint32_t width,
                                 uint32_t degree) {
  struct plain_graph graph = plain_graph(1 + count * width, count * width * degree);
  for (uint32_t place = 0; place < width; place++)
    add_edge(&graph, 0, 1 + place);
  for (uint32_t vertex = 0; vertex < (count - 1) * width; vertex++)
    for (uint32_t k = 0; k < degree; k++)
      add_edge(&graph, 1 + vertex,
               1 + (vertex / width + 1) * width + (vertex + roll(dice, 100)) % width);
  return graph;
}

RANK_TEST(resident, bursts_follow_rows_of_any_length) {
  static const uint32_t degrees[] = {2, 7, 20, 60};
  struct dice dice = {1};
  for (size_t i = 0; i < 2 * COUNT_OF(degrees); i++) {
    struct plain_graph graph = layers(&dice, 12, 200, degrees[i / 2]);
    graph.undirected = i % 2;
    add_kinds(&graph, &dice);
    CHECK(levels_in_queries(PROGRAM_BURST, context, &graph) >= 8);
  }
}

/* So small a limit on listed edges leaves no frontier to the narrow burst. */
RANK_TEST(resident, wide_bursts_read_short_rows_from_their_heads) {
  struct dice dice = {2};
  struct plain_graph graph = layers(&dice, 30, 40, 2);
  graph.undirected = true;
  add_kinds(&graph, &dice);
  hooks.listed_edges = 0;
  CHECK(levels_in_queries(PROGRAM_BURST, context, &graph) >= 8);
}

/* At the end of a path, one block finds more than its queue holds, and then more than the list. */
RANK_TEST(resident, a_burst_loses_nothing_that_overflows) {
  enum { PATH = 20, FAN = 100, LEAVES = 12000 };
  struct plain_graph graph = plain_graph(PATH + FAN + LEAVES + 1, PATH + FAN + 2 * LEAVES);
  for (uint32_t vertex = 1; vertex < PATH + FAN + LEAVES; vertex++)
    add_edge(&graph, vertex < PATH + FAN ? min_u32(vertex, PATH) - 1 : PATH + vertex % FAN, vertex);
  add_edge(&graph, graph.vertices - 2, graph.vertices - 1);
  CHECK(levels_in_queries(PROGRAM_BURST, context, &graph) > PATH);

  struct dice dice = {3};
  graph = layers(&dice, 12, 30, 20);
  struct plain_graph grown = plain_graph(graph.vertices + LEAVES, graph.edges + 2 * LEAVES);
  for (uint32_t i = 0; i < graph.edges; i++)
    add_edge(&grown, (uint32_t)graph.sources[i], (uint32_t)graph.targets[i]);
  for (uint32_t leaf = 0; leaf < 3000; leaf++) {
    add_edge(&grown, graph.vertices - 1 - leaf % 30, graph.vertices + leaf);
    add_edge(&grown, graph.vertices + leaf, graph.vertices + 3000 + leaf);
  }
  hooks.queue_capacity = 500;
  CHECK(levels_in_queries(PROGRAM_BURST, context, &grown) >= 11);
}

RANK_TEST(resident, windows_cover_every_target) {
  struct dice dice = {4};
  struct plain_graph graph = uniform_graph(&dice, 5003, 100000);
  add_kinds(&graph, &dice);
  hooks.window_ids = 2048;
  CHECK(levels_in_queries(PROGRAM_WINDOWS, context, &graph) > 0);
}
