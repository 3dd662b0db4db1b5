/* Multi-source searches and centralities, in each way and grouping, against definitions. */
#include "src/algorithms/multi_source/costs.h"
#include "src/algorithms/near_far/validate.h"
#include "tests/algorithms/checks.h"

RANK_SUITE(multi_source)

enum { ALL_MEASURES = 15 };

/* Collectives are slow on these, so the sharded graph gets few sources. */
static bool is_crowded(const spate_context *context) {
  return context->team.size > 2 || shares_a_card(context);
}

struct scores {
  const double *vertex, *reached, *eccentricity, *closeness, *harmonic, *betweenness;
};

static struct scores read_scores(spate_searcher *searcher) {
  struct scores scores;
  scores.vertex = read_column(searcher, "vertex");
  scores.reached = read_column(searcher, "reached");
  scores.eccentricity = read_column(searcher, "eccentricity");
  scores.closeness = read_column(searcher, "closeness");
  scores.harmonic = read_column(searcher, "harmonic");
  scores.betweenness = read_column(searcher, "betweenness");
  return scores;
}

#define CHECK_NEAR(actual, expected)                                                               \
  CHECK_THAT(fabs((actual) - (expected)) <= 1e-10 * fmax(expected, 1), "%s is %.17g, not %.17g",   \
             #actual, actual, expected)

/* Depths and path counts between all pairs. Avoided vertices have no row. */
struct all_pairs {
  uint32_t vertices;
  struct plain_tree *trees;
  double **paths;
  bool undirected;
  uint64_t diameter; /* without the query's greatest depth and stop vertices */
};

static double *count_paths_from(const struct plain_graph *graph, const bool *follows,
                                const struct plain_tree *tree, uint32_t source) {
  uint32_t vertices = graph->vertices;
  double *paths = test_array(vertices, sizeof *paths);
  paths[source] = 1;
  for (int64_t depth = 0; depth < (int64_t)tree->max_depth; depth++)
    for (uint32_t u = 0; u < vertices; u++)
      for (uint32_t v = 0; tree->depths[u] == depth && v < vertices; v++)
        if (tree->depths[v] == depth + 1 && follows[u * vertices + v])
          paths[v] += paths[u];
  return paths;
}

static struct all_pairs all_pairs(const struct plain_graph *graph, spate_query query) {
  uint32_t vertices = graph->vertices;
  struct all_pairs pairs = {vertices, test_array(vertices, sizeof *pairs.trees),
                            test_array(vertices, sizeof *pairs.paths)};
  pairs.undirected = graph->undirected || graph->direction == SPATE_DIRECTION_UNDIRECTED;
  bool *follows = test_array((size_t)vertices * vertices, sizeof *follows);
  query.source_count = 1;
  for (spate_vertex u = 0; u < vertices; u++) {
    if (query.avoid_count && (u == query.avoid[0] || u == query.avoid[1]))
      continue;
    query.sources = &u;
    pairs.trees[u] = plain_bfs(graph, &query);
    spate_query unlimited = query;
    unlimited.max_depth = 0;
    unlimited.stop_count = 0;
    unlimited.sources_only = false;
    pairs.diameter = max_u64(pairs.diameter, plain_bfs(graph, &unlimited).max_depth);
    for (uint32_t v = 0; v < vertices; v++)
      follows[u * vertices + v] = pairs.trees[u].depths[v] == 1;
  }
  for (uint32_t u = 0; u < vertices; u++)
    if (pairs.trees[u].depths)
      pairs.paths[u] = count_paths_from(graph, follows, &pairs.trees[u], u);
  return pairs;
}

static double share_through(const struct all_pairs *pairs, uint32_t s, uint32_t v) {
  const int64_t *from_s = pairs->trees[s].depths;
  const int64_t *from_v = pairs->trees[v].depths;
  double share = 0;
  for (uint32_t t = 0; from_s[v] > 0 && t < pairs->vertices; t++)
    if (from_v[t] > 0 && from_s[v] + from_v[t] == from_s[t])
      share += pairs->paths[s][v] * pairs->paths[v][t] / pairs->paths[s][t];
  return share;
}

static void check_distances(const struct scores *scores, uint64_t row,
                            const struct all_pairs *pairs, uint64_t kept, uint64_t *counts) {
  const struct plain_tree *tree =
      &pairs->trees[scores->vertex ? (uint64_t)scores->vertex[row] : row];
  double others = (double)tree->reached - 1;
  double harmonic = 0;
  for (uint32_t v = 0; v < pairs->vertices; v++) {
    harmonic += tree->depths[v] > 0 ? 1 / (double)tree->depths[v] : 0;
    if (tree->depths[v] >= 0)
      counts[tree->depths[v]]++;
  }
  CHECK_EQUAL(scores->reached[row], tree->reached);
  CHECK_EQUAL(scores->eccentricity[row], tree->max_depth);
  CHECK_NEAR(scores->harmonic[row], harmonic);
  CHECK_NEAR(scores->closeness[row],
             others > 0 ? others * others / (double)(tree->depth_sum * (kept - 1)) : 0.0);
}

static void check_centrality(spate_searcher *searcher, const struct all_pairs *pairs,
                             const spate_query *query, spate_centrality_options options) {
  const spate_centrality_result *result;
  uint64_t kept = pairs->vertices - query->avoid_count;
  CHECK_OK(spate_centrality(searcher, query, &options, &result));
  CHECK_EQUAL(result->sources, options.sample ? options.sample : kept);
  bool may_be_unknown =
      options.sample || query->max_depth || query->sources_only || query->stop_count;
  if (result->diameter != -1 || !may_be_unknown)
    CHECK_EQUAL(result->diameter, pairs->diameter);
  const struct scores scores = read_scores(searcher);
  CHECK(scores.reached && scores.eccentricity && scores.closeness && scores.harmonic);
  uint64_t *counts = test_array(pairs->vertices + 1, sizeof *counts);
  for (uint64_t i = 0; i < result->rows; i++)
    if (scores.reached[i] >= 0)
      check_distances(&scores, i, pairs, kept, counts);
  CHECK_EQUAL(counts[0], result->sources);
  for (uint64_t depth = 0; depth <= pairs->vertices; depth++)
    CHECK_EQUAL(depth <= result->max_distance ? result->distance_counts[depth] : 0, counts[depth]);
  if (!(options.measures & SPATE_MEASURE_BETWEENNESS)) {
    CHECK_EQUAL(result->rows, options.sample ? options.sample : pairs->vertices);
    return;
  }
  double scale = (double)kept / (double)result->sources / (pairs->undirected ? 2 : 1);
  for (uint32_t v = 0; v < pairs->vertices; v++) {
    double expected = 0;
    for (uint32_t s = 0; s < pairs->vertices; s++)
      expected += scores.reached[s] >= 0 ? scale * share_through(pairs, s, v) : 0;
    CHECK_NEAR(scores.betweenness[v], expected);
  }
}

RANK_TEST(multi_source, centralities_follow_their_definitions) {
  for (uint32_t trial = 0; trial < (is_crowded(context) ? 2 : 12); trial++) {
    struct dice dice = {trial + 100 * (uint32_t)context->team.size};
    uint32_t vertices = 40 + roll(&dice, 50);
    struct plain_graph graph = uniform_graph(&dice, vertices, (2 + roll(&dice, 4)) * vertices);
    graph.undirected = roll(&dice, 4) == 0;
    spate_vertex special[] = {roll(&dice, 20), 20 + roll(&dice, 20), roll(&dice, vertices)};
    spate_query query = SPATE_QUERY_INIT;
    if (trial % 2) {
      add_kinds(&graph, &dice);
      query = (spate_query){sizeof query,
                            .avoid = special,
                            .avoid_count = 2,
                            .stop_at = special + 1,
                            .stop_count = 2,
                            .allow_mask = 1 + roll(&dice, 15),
                            .max_depth = 3 * roll(&dice, 2)};
    }
    graph.direction = (spate_direction)roll(&dice, 3);
    struct all_pairs pairs = all_pairs(&graph, query);
    SCOPED_LOADED whole = load_plain(context, &graph);
    SCOPED_SEARCHER apart = load_copies(whole.graph, graph.direction, 1);
    spate_centrality_options options = {sizeof options, .measures = ALL_MEASURES};
    for (enum way way = WAY_BATCH; way <= WAY_WALKS; way++) {
      hooks.multi_source_way = way;
      check_centrality(apart, &pairs, &query, options);
      options.sample = vertices - query.avoid_count;
    }
    options.sample = is_crowded(context) ? 9 : 37;
    context->team.round_bytes = is_crowded(context) ? 1 << 20 : 4096;
    check_centrality(whole.searcher, &pairs, &query, options);
    options.measures = 0;
    check_centrality(apart, &pairs, &query, options);
  }
}

/* Its hubs' rows take several segments. */
static struct plain_graph skewed_graph(struct dice *dice, uint32_t vertices) {
  struct plain_graph graph = plain_graph(vertices, 5 * vertices);
  while (graph.edges < graph.capacity) {
    uint32_t end = roll(dice, 2) ? roll(dice, 3) : roll(dice, vertices);
    uint32_t other = roll(dice, vertices);
    bool turns = roll(dice, 2);
    add_edge(&graph, turns ? end : other, turns ? other : end);
  }
  add_kinds(&graph, dice);
  return graph;
}

RANK_TEST(multi_source, batches_of_each_width_cross_long_rows) {
  enum { VERTICES = 2500, SOURCES = 1200 };
  struct dice dice = {5};
  struct plain_graph graph = skewed_graph(&dice, VERTICES);
  spate_vertex *sources = test_array(SOURCES, sizeof *sources);
  for (uint32_t i = 0; i < SOURCES; i++)
    sources[i] = 1 + roll(&dice, VERTICES - 1);
  SCOPED_LOADED whole = load_plain(context, &graph);
  SCOPED_SEARCHER apart = load_copies(whole.graph, graph.direction, 1);
  const spate_vertex hubs[] = {0, 1, sources[9]};
  const spate_query queries[] = {{sizeof *queries, sources, SOURCES},
                                 {sizeof *queries, sources, 40, hubs, 1, hubs + 1, 2},
                                 {sizeof *queries, sources, 200, .allow_mask = 1, .max_depth = 3},
                                 {sizeof *queries, sources, 600, .stop_at = hubs, .stop_count = 3,
                                  .allow_mask = 6, .max_depth = 9},
                                 {sizeof *queries, sources, 20, .sources_only = true}};
  for (size_t i = 0; i < COUNT_OF(queries); i++) {
    for (enum way way = WAY_BATCH; way <= WAY_WALKS; way++) {
      hooks.multi_source_way = way;
      check_each(apart, &graph, queries[i]);
    }
    if (context->team.size > 1 && queries[i].source_count <= (is_crowded(context) ? 40 : 200))
      check_each(whole.searcher, &graph, queries[i]);
  }
}

RANK_TEST(multi_source, a_batch_narrows_to_the_memory) {
  enum { VERTICES = 20000, SOURCES = 300 };
  SKIP_IF(context->team.size > 1, "one rank is needed");
  struct dice dice = {6};
  struct plain_graph graph = skewed_graph(&dice, VERTICES);
  SCOPED_LOADED whole = load_plain(context, &graph);
  spate_query query = {sizeof query, graph.sources, SOURCES};
  hooks.multi_source_way = WAY_BATCH;
  check_each(whole.searcher, &graph, QUERY_FROM(graph.sources[0]));
  for (uint64_t room = 1 << 18; room <= 1 << 22; room *= 4) {
    uint64_t limit = context->device.bytes_in_use + room;
    context->device.peak_bytes = 0;
    setenv("SPATE_MEMORY_BYTES", text_of("%llu", (unsigned long long)limit), 1);
    const spate_each_result *each;
    CHECK_OK(spate_bfs_each(whole.searcher, &query, &each));
    CHECK(context->device.peak_bytes <= limit);
    spate_query last = QUERY_FROM(query.sources[SOURCES - 1]);
    CHECK_EQUAL(each->depth_sums[SOURCES - 1], plain_bfs(&graph, &last).depth_sum);
  }
}

static spate_status score(spate_searcher *searcher, const spate_vertex *sources, uint64_t count) {
  spate_query query = {sizeof query, sources, count};
  spate_centrality_options options = {sizeof options, .measures = SPATE_MEASURE_BETWEENNESS};
  const spate_centrality_result *result;
  TRY(spate_centrality(searcher, &query, &options, &result));
  return team_finish(searcher->team,
                     validate_betweenness(searcher, &(struct metric){0}, sources, count, 1, false));
}

RANK_TEST(multi_source, betweenness_crosses_long_rows) {
  struct dice dice = {8};
  struct plain_graph graph = skewed_graph(&dice, 2500);
  SCOPED_LOADED whole = load_plain(context, &graph);
  spate_vertex sources[40];
  for (size_t i = 0; i < COUNT_OF(sources); i++)
    sources[i] = (spate_vertex)(i * i);
  for (enum way way = WAY_BATCH; way <= (context->team.size > 1 ? WAY_BATCH : WAY_WALKS); way++) {
    hooks.multi_source_way = way;
    CHECK_OK(score(whole.searcher, sources, is_crowded(context) ? 8 : COUNT_OF(sources)));
  }
}

/* Layers that are each joined fully to the next, beside a plain path that ends in the last. So one
 * level has counts of 1 and of 2^2000. */
RANK_TEST(multi_source, path_counts_past_any_double_are_right_or_refused) {
  enum { WIDTH = 8, LAYERS = 700, STRIDE = WIDTH + 1 };
  SKIP_IF(is_crowded(context), "too many ranks share the device or the cores");
  struct plain_graph graph = plain_graph(STRIDE * LAYERS, STRIDE * STRIDE * LAYERS);
  for (uint32_t first = 0; first < STRIDE * (LAYERS - 1); first += STRIDE) {
    for (uint32_t pair = 0; pair < WIDTH * WIDTH; pair++)
      add_edge(&graph, first + pair / WIDTH, first + STRIDE + pair % WIDTH);
    add_edge(&graph, first ? first + WIDTH : 0, first + STRIDE + WIDTH);
  }
  add_edge(&graph, STRIDE * (LAYERS - 2) + WIDTH, STRIDE * (LAYERS - 1));
  SCOPED_LOADED whole = load_plain(context, &graph);
  SCOPED_SEARCHER apart = load_copies(whole.graph, graph.direction, 1);
  const spate_vertex sources[] = {0, 1, (spate_vertex)STRIDE * 200};
  for (enum way way = WAY_BATCH; way <= WAY_WALKS; way++) {
    hooks.multi_source_way = way;
    CHECK_OK(score(apart, sources, COUNT_OF(sources)));
    CHECK_OK(score(apart, sources + 2, 1));
  }
  if (context->team.size > 1)
    CHECK_REFUSED(score(whole.searcher, sources, 1), "--graph-shards 1");
}
