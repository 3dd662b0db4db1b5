/* Jobs that once took the square of their size. Each is held against a job of the same size that
 * never did, by processor time and with a wide margin. */
#include <time.h>

#include "src/searcher/searcher.h"
#include "tests/algorithms/plain_weights.h"

RANK_SUITE(growth)

static double processor_seconds(void) {
  return (double)clock() / CLOCKS_PER_SEC;
}

/* Ranks that wait for each other use the processor too, so they check only the answers. */
static bool is_alone(const spate_context *context) {
  return context->team.size == 1 && context->info.exchange == SPATE_EXCHANGE_NONE;
}

static uint32_t size_for(const spate_context *context, uint32_t timed) {
  return is_alone(context) ? timed : 150;
}

static void check_pace(const spate_context *context, const char *what, double seconds,
                       double plain) {
  CHECK_THAT(!is_alone(context) || seconds < 30 * plain + 1, "%s took %g s, against %g", what,
             seconds, plain);
}

static struct plain_graph line_of(uint32_t vertices, double weight) {
  struct plain_graph graph = weighted_line(vertices, weight);
  graph.kinds = test_array(vertices, sizeof *graph.kinds);
  for (uint32_t i = 0; i < graph.edges; i++)
    graph.kinds[i] = ~(1U << i % 32);
  return graph;
}

/* From the line's first vertex to the last `count`, or from the first `count` to its last. */
static double time_routes(spate_searcher *searcher, uint32_t count, bool fans_out, bool weighted) {
  spate_vertex last = (spate_vertex)searcher->info.vertices - 1;
  spate_vertex *ends = test_array(2 * (size_t)count, sizeof *ends);
  for (uint32_t i = 0; i < count; i++) {
    ends[i] = fans_out ? 0 : i;
    ends[count + i] = fans_out ? last - i : last;
  }
  spate_sssp_options by_weight = SPATE_SSSP_OPTIONS_INIT;
  spate_routes_options options = {sizeof options, ends, ends + count, count,
                                  weighted ? &by_weight : NULL};
  const spate_routes_result *routes;
  double start = processor_seconds();
  CHECK_OK(spate_routes(searcher, NULL, &options, &routes));
  double seconds = processor_seconds() - start;
  for (uint32_t i = 0; i < count; i++)
    CHECK(routes->lengths[i] == last - i &&
          routes->distances[i] == (double)(last - i) * (weighted ? 2.5 : 1));
  return seconds;
}

RANK_TEST(growth, routes_share_their_steps) {
  uint32_t vertices = size_for(context, 100000);
  struct plain_graph graph = line_of(vertices, 2.5);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  SCOPED_SEARCHER copies = load_copies(loaded.graph, graph.direction, 1);
  for (int way = 0; way < 4; way++) {
    bool weighted = way % 2;
    spate_searcher *searcher = way < 2 ? copies : loaded.searcher;
    hooks.near_far_slots = way < 2 ? 1 : 99999;
    double one = time_routes(searcher, 1, true, weighted);
    check_pace(context, "one source", time_routes(searcher, vertices, true, weighted), one);
    if (searcher == copies)
      check_pace(context, "one target", time_routes(searcher, vertices, false, weighted), one);
  }
}

/* Every source leads to the head of one long line. */
RANK_TEST(growth, sources_that_tie_cost_no_more_than_one) {
  uint32_t half = size_for(context, 50000);
  struct plain_graph graph = plain_graph(2 * half, 2 * half);
  spate_vertex *sources = test_array(half, sizeof *sources);
  for (uint32_t i = 0; i + 1 < 2 * half; i++)
    add_edge(&graph, i, i < half ? half : i + 1);
  for (uint32_t i = 0; i < half; i++)
    sources[i] = half - 1 - i;
  SCOPED_LOADED loaded = load_plain(context, &graph);
  double seconds[2];
  for (int all = 0; all < 2; all++) {
    spate_query query = {sizeof query, sources, all ? half : 1};
    const spate_bfs_result *result;
    spate_vertex parent;
    double start = processor_seconds();
    CHECK_OK(spate_bfs_nearest(loaded.searcher, &query, &result));
    seconds[all] = processor_seconds() - start;
    CHECK_OK(spate_bfs_read(loaded.searcher, half, 1, NULL, &parent));
    CHECK(result->max_depth == half && parent == (all ? 0 : sources[0]));
  }
  check_pace(context, "ties", seconds[1], seconds[0]);
}

/* Vertex v is at distance v along a line, and `half` more vertices lead into it. */
enum feeders { NO_FEEDERS, HUB_OF_SHORT_CUTS, TREE_OF_SHORT_CUTS, TIED_SOURCES, FEEDERS };

static double time_fed_line(spate_context *context, uint32_t half, enum feeders feeders) {
  enum { SCRAMBLE = 7919 }; /* so that no sweep in stored order runs down the line */
  struct plain_graph graph = plain_graph(2 * half, 3 * half);
  spate_vertex *sources = test_array(half, sizeof *sources);
  for (uint32_t v = 1; v < half; v++) {
    uint32_t vertex = v * SCRAMBLE % half;
    add_weighted_edge(&graph, (v - 1) * SCRAMBLE % half, vertex, 1);
    if (feeders != NO_FEEDERS)
      add_weighted_edge(&graph, feeders == HUB_OF_SHORT_CUTS ? 0 : half + v, vertex,
                        feeders == TIED_SOURCES ? v : 2 * v);
    if (feeders == TREE_OF_SHORT_CUTS)
      add_weighted_edge(&graph, v > 1 ? half + v / 2 : 0, half + v, 0);
    sources[v] = half + v;
  }
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_query query = {sizeof query, sources, feeders == TIED_SOURCES ? half : 1};
  spate_sssp_options options = {sizeof options, .nearest = true};
  const spate_sssp_result *result;
  double start = processor_seconds();
  CHECK_OK(spate_sssp(loaded.searcher, &query, &options, &result));
  double seconds = processor_seconds() - start;
  CHECK(result->max_distance == half - 1 && result->distance_sum == half * (half - 1.0) / 2);
  CHECK_OK(spate_searcher_read(loaded.searcher, "source", 0, half, sources));
  for (uint32_t v = 0; v < half; v++)
    CHECK_EQUAL(sources[v], 0);
  return seconds;
}

RANK_TEST(growth, far_tasks_and_ties_cost_a_search_by_weight_little) {
  uint32_t half = size_for(context, context->device.is_gpu ? 20000 : 100000);
  double plain = time_fed_line(context, half, NO_FEEDERS);
  for (enum feeders feeders = HUB_OF_SHORT_CUTS; feeders < FEEDERS; feeders++)
    check_pace(context, text_of("shape %d", feeders), time_fed_line(context, half, feeders), plain);
}

/* Each step along a line brings a hub nearer, and with it all of the hub's leaves. */
RANK_TEST(growth, a_rank_does_not_redo_its_far_tasks) {
  uint32_t hub = context->device.is_gpu ? 150 : 2000;
  struct plain_graph graph = plain_graph(2 * hub + 1, 3 * hub);
  for (uint32_t v = 0; v < hub; v++) {
    if (v + 1 < hub)
      add_weighted_edge(&graph, v, v + 1, 1);
    add_weighted_edge(&graph, v, hub, 3 * hub - 2 * v);
    add_weighted_edge(&graph, hub, hub + 1 + v, 1);
  }
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_query query = QUERY_FROM(0);
  const spate_sssp_result *result;
  CHECK_OK(spate_sssp(loaded.searcher, &query, NULL, &result));
  CHECK(result->reached == 2 * hub + 1 && result->max_distance == 2 * hub + 2);
  uint64_t bytes_per_vertex = result->exchanged_bytes / result->reached;
  CHECK_THAT(bytes_per_vertex < 1500, "%d bytes for each vertex", (int)bytes_per_vertex);
}

RANK_TEST(growth, long_lists_of_relations) {
  static const char *const FORMS[][2] = {
      {"/r/", ".x"}, {"/R/", ".X"}, {"/r/", ".*"}, {"*/", ".x"}, {"[/]?/", ".*"}};
  uint32_t relations = size_for(context, 50000);
  char *text = test_array(relations, 40);
  char *end = text;
  for (uint32_t i = 0; i < relations; i++)
    end += sprintf(end, "v%u\t/r/%u.x\tv%u\n", i, i, i + 1);
  write_shared_file("triples", text);
  double few = 0;
  for (uint32_t items = 1; items < relations; items += relations / 2) {
    end = text;
    for (uint32_t i = 0; i < items; i++) {
      const char *const *form = FORMS[i % COUNT_OF(FORMS)];
      end += sprintf(end, "%s%s%u%s", i ? "," : "", form[0], i, form[1]);
    }
    spate_import_options options = {sizeof options, .format = "triples", .allow = text};
    SCOPED_LOADED loaded = {0};
    double start = processor_seconds();
    CHECK_OK(spate_graph_open(context, "triples", &options, &loaded.graph));
    double seconds = processor_seconds() - start;
    few = items == 1 ? seconds : few;
    check_pace(context, "the list", seconds, few);
    CHECK_OK(spate_searcher_create(loaded.graph, NULL, &loaded.searcher));
    CHECK_EQUAL(loaded.searcher->info.arcs, items);
  }
}

/* From vertex 0 of a line, which lacks this kind at its edge of that number. */
static void query_with_kind(spate_searcher *searcher, uint32_t kind) {
  spate_query query = QUERY_FROM(0);
  const spate_bfs_result *tree;
  const spate_sssp_result *distances;
  const spate_components_result *components;
  query.allow_mask = 1U << kind % 32 | (kind / 32) << 31;
  uint64_t reached = kind < 32 ? kind + 1 : searcher->info.vertices;
  CHECK_OK(spate_bfs(searcher, &query, &tree));
  CHECK_EQUAL(tree->reached, reached);
  CHECK_OK(spate_sssp(searcher, &query, NULL, &distances));
  CHECK_EQUAL(distances->reached, reached);
  query.source_count = 0;
  CHECK_OK(spate_components(searcher, &query, &components));
}

RANK_TEST(growth, workspaces_stay_while_there_is_room) {
  struct plain_graph graph = line_of(70, 1);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  const spate_searcher_info *info = &loaded.searcher->info;
  query_with_kind(loaded.searcher, 1);
  query_with_kind(loaded.searcher, 2);
  spate_searcher_info full = *info;
  for (uint32_t kind = 1; kind <= 2; kind++) {
    query_with_kind(loaded.searcher, kind);
    CHECK_EQUAL(info->resident_bytes, full.resident_bytes);
    CHECK(info->weights_seconds == full.weights_seconds);
  }
  for (uint32_t kind = 0; is_alone(context) && kind < 40; kind++)
    query_with_kind(loaded.searcher, kind); /* more than can be kept */

  /* One rank's want of room makes all give theirs up. */
  if (is_last_rank(context))
    setenv("SPATE_MEMORY_BYTES", "1", 1);
  query_with_kind(loaded.searcher, 3);
  query_with_kind(loaded.searcher, 2);
  CHECK(loaded.searcher->workspaces.count <= (context->team.size > 1 ? 2 : 1)); /* with the route */
  CHECK(info->resident_bytes < full.resident_bytes);
}

RANK_TEST(growth, groups_load_weights_together) {
  struct plain_graph graph = line_of(20, 2.5);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  SCOPED_SEARCHER copies = load_copies(loaded.graph, graph.direction, 1);
  if (context->team.rank == 0)
    setenv("SPATE_MEMORY_BYTES", "1", 1);
  for (int i = 0; i < 4; i++) /* by hops, only the first group gives its weights up */
    time_routes(copies, 19, false, i % 2);
}
