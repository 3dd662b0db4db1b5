/* Small queries cost what they touch: they leave alone all that is sized by the graph. */
#include "src/algorithms/bfs/tree.h"
#include "tests/algorithms/checks.h"

RANK_SUITE(small)

enum { WIDTH = 100, CENTRE = 5 * WIDTH + 50, POISON = 0x5a };

/* Directed, with kinds and weights, so that a path needs all that the input has. */
static struct plain_graph strip(uint32_t rows) {
  struct plain_graph graph = plain_graph(rows * WIDTH, 2 * rows * WIDTH);
  for (uint32_t vertex = WIDTH; vertex < graph.vertices; vertex++) {
    add_edge(&graph, vertex - 1, vertex);
    add_edge(&graph, vertex, vertex - WIDTH);
  }
  graph.kinds = test_array(graph.edges, sizeof *graph.kinds);
  graph.weights = test_array(graph.edges, sizeof *graph.weights);
  for (uint32_t i = 0; i < graph.edges; i++) {
    graph.kinds[i] = 1 + i % 2;
    graph.weights[i] = i;
  }
  return graph;
}

static spate_status refuse_to_read(void *state, uint64_t first, const struct edge_batch *batch) {
  (void)state, (void)first, (void)batch;
  return FAIL(SPATE_ERROR_IO, "the input was read");
}

static void check_poison(spate_context *context, const void *array, uint64_t bytes) {
  unsigned char *copy = host_copy_of(context, array, bytes);
  for (uint64_t i = 0; i < bytes; i++)
    CHECK(copy[i] == POISON);
}

/* Gives the arcs that the search looked at. */
static uint64_t ask_small_queries(spate_searcher *searcher) {
  spate_query query = QUERY_FROM(CENTRE);
  query.avoid = (const spate_vertex[]){CENTRE + 1};
  query.stop_at = (const spate_vertex[]){CENTRE - WIDTH};
  query.avoid_count = query.stop_count = 1;
  const spate_step_result *step;
  const spate_path_result *path;
  const spate_bfs_result *tree;
  CHECK_OK(spate_step(searcher, &query, &step));
  CHECK(step->count == 3 && step->vertices[0] == CENTRE - WIDTH);
  CHECK_OK(spate_path(searcher, &query, CENTRE + WIDTH - 1, &path));
  CHECK(path->length == 2 && path->vertices[1] == CENTRE - 1);
  CHECK(path->kinds[1] == 1 && path->ways[1] == 2 && path->weights[1] == 2 * (CENTRE - WIDTH));
  CHECK(path->kinds[2] == 2 && path->ways[2] == 2 && path->weights[2] == 2 * CENTRE - 1);
  query.max_depth = 2;
  CHECK_OK(spate_bfs(searcher, &query, &tree));
  CHECK_EQUAL(tree->reached, 9);
  return latest_tree(searcher)->ball->arcs;
}

RANK_TEST(small, queries_do_the_same_work_on_ten_times_the_graph) {
  struct device *device = &context->device;
  uint64_t arcs[2];
  uint64_t bytes[2];
  hooks.ball_arcs = 9999;
  for (int large = 0; large < 2; large++) {
    struct plain_graph graph = strip(large ? 300 : 30);
    graph.direction = SPATE_DIRECTION_UNDIRECTED;
    SCOPED_LOADED loaded = load_plain(context, &graph);
    ask_small_queries(loaded.searcher);
    ask_small_queries(loaded.searcher);
    struct traversal *traversal = latest_tree(loaded.searcher)->traversal;
    const struct layout *layout = &traversal->sharded->shards->layout;
    uint64_t visit_bytes = layout->owned * sizeof(struct visit);
    device_fill(device, traversal->visits, POISON, visit_bytes);
    device_fill(device, traversal->parts->visited[0], POISON, layout->words * sizeof(uint32_t));
    loaded.graph->edges.read = refuse_to_read;
    uint64_t before = device->peak_bytes = device->bytes_in_use;
    arcs[large] = ask_small_queries(loaded.searcher);
    bytes[large] = device->peak_bytes - before;
    check_poison(context, traversal->visits, visit_bytes);
    check_poison(context, traversal->parts->visited[0], layout->words * sizeof(uint32_t));
  }
  /* Several ranks pad their lists, and cut the two graphs in different places. */
  CHECK(context->team.size > 1 ? arcs[1] <= 2 * arcs[0] : arcs[1] == 12 && arcs[0] == 12);
  CHECK(max_u64(bytes[0], bytes[1]) < 8192);
}

RANK_TEST(small, queries_take_the_ball_unasked_and_leave_it_when_they_grow) {
  struct plain_graph graph = strip(1000);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_query query = QUERY_FROM(900 * WIDTH);
  query.max_depth = 1;
  check_bfs(loaded.searcher, &graph, query);
  /* A GPU clears its bitsets at once, so a ball would only slow it. */
  CHECK_EQUAL(latest_tree(loaded.searcher)->ball == NULL, context->device.is_gpu);
  query.max_depth = context->team.size == 1 ? 200 : 30;
  check_bfs(loaded.searcher, &graph, query);
  CHECK(!latest_tree(loaded.searcher)->ball);
}
