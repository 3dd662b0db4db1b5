/* Values reach the slabs, however the vertices are numbered and however many rounds it takes. */
#include "src/searcher/route.h"
#include "tests/algorithms/checks.h"
#include "tests/algorithms/random_cases.h"

ROUTED_SUITE(planned_route)

/* Three columns, so that one travels alone. The owners' values follow from their stored indices. */
static void check_columns(spate_searcher *searcher, const struct plain_graph *graph) {
  SCOPED_POOL(pool);
  spate_context *context = searcher->context;
  const struct numbering *numbering = &searcher->sharded.numbering;
  uint64_t owned = searcher->sharded.shards->layout.owned;
  uint64_t rows = numbering->by_stored.count;
  bool *has_edge = test_array(graph->vertices, sizeof *has_edge);
  for (uint32_t i = 0; i < graph->edges; i++)
    if (graph->sources[i] != graph->targets[i])
      has_edge[graph->sources[i]] = has_edge[graph->targets[i]] = true;
  const uint32_t *stored = host_copy_of(context, numbering->stored_of, owned * sizeof *stored);
  uint32_t *values = test_array(3 * owned + 1, sizeof *values);
  for (uint64_t i = 0; i < 3 * owned; i++)
    values[i] = (uint32_t)(i % 3 + 2) * stored[i / 3] + 1;
  uint32_t *from = device_copy_of(context, &pool, values, 3 * owned * sizeof *from);
  uint32_t *to;
  CHECK_OK(DEVICE_ZEROS(searcher->device, &pool, to, 3 * rows));
  CHECK_OK(route_to_slabs(searcher,
                          ROUTED({words_of(from, 3, 0), words_of(to, 3, 0), 7},
                                 {words_of(from, 3, 1), words_of(to, 3, 1), NO_ITEM},
                                 {words_of(from, 3, 2), words_of(to, 3, 2), .are_labels = true})));
  const uint32_t *found = host_copy_of(context, to, 3 * rows * sizeof *found);
  for (uint64_t i = 0; i < 3 * rows; i++) {
    uint32_t vertex = (uint32_t)(numbering->by_stored.first + i / 3);
    const uint32_t isolated[] = {7, NO_ITEM, vertex};
    CHECK_EQUAL(found[i], has_edge[vertex] ? (i % 3 + 2) * vertex + 1 : isolated[i % 3]);
  }
}

static void check_route(spate_context *context, const struct plain_graph *graph) {
  SCOPED_LOADED loaded = load_plain(context, graph);
  context->team.round_bytes = shares_a_card(context) ? 1 << 14 : 1 << 11;
  check_columns(loaded.searcher, graph);
  context->team.round_bytes = 1 << 20;
  check_bfs(loaded.searcher, graph, QUERY_FROM(graph->edges ? graph->sources[0] : 0));
  check_columns(loaded.searcher, graph);
}

RANK_TEST(planned_route, serves_random_graphs) {
  struct dice dice = {22};
  for (enum shape shape = 0; shape < SHAPES; shape++) {
    struct plain_graph graph = random_graph(&dice, shape, 8);
    check_route(context, &graph);
  }
}

/* One source is all the ghosts there are, and all connected vertices lie in the last slabs. */
RANK_TEST(planned_route, serves_runs_that_lie_far_from_their_slabs) {
  enum { VERTICES = 9000, FAN = 200 };
  struct plain_graph graph = plain_graph(VERTICES, FAN);
  check_route(context, &graph);
  for (uint32_t i = 1; i <= FAN; i++)
    add_edge(&graph, VERTICES - 1, VERTICES - 1 - 3 * i);
  check_route(context, &graph);
}

/* The rounds leave room for the names of all ids, of a sparse graph's ghosts, or for none. */
RANK_TEST(planned_route, names_parents_in_every_way) {
  const uint32_t cases[][2] = {{60000, 1 << 15}, {6000, 1 << 15}, {6000, 1 << 9}};
  struct dice dice = {5};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    uint32_t shrunk = shares_a_card(context) ? 4 : 1;
    struct plain_graph graph = uniform_graph(&dice, 8000 / shrunk, cases[i][0] / shrunk);
    context->team.round_bytes = 1 << 22;
    SCOPED_LOADED loaded = load_plain(context, &graph);
    spate_query query = QUERY_FROM(graph.sources[0], graph.sources[1]);
    const spate_bfs_result *result;
    CHECK_OK(spate_bfs(loaded.searcher, &query, &result));
    context->team.round_bytes = cases[i][1] / shrunk;
    CHECK_OK(result_complete(loaded.searcher));
    context->team.round_bytes = 1 << 22;
    check_bfs(loaded.searcher, &graph, query);
  }
}
