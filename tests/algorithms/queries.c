/* Every query and option, on random typed graphs under random tuning, against the oracle. */
#include "tests/algorithms/checks.h"
#include "tests/algorithms/random_cases.h"

RANK_SUITE(queries)

/* Either the default, or a value that forces the rare paths. */
static void set_random_tuning(spate_context *context, struct dice *dice) {
  static const struct {
    uint32_t *hook, value;
  } rare[] = {
      {&hooks.queue_capacity, 40}, {&hooks.hub_capacity, 3},      {&hooks.hub_degree, 5},
      {&hooks.wide_offsets, 1},    {&hooks.pass_arcs, 9000},      {&hooks.pulled_row, 2},
      {&hooks.burst_levels, 3},    {&hooks.levels_per_launch, 3}, {&hooks.listed_edges, 8},
      {&hooks.hub_percent, 70},    {&hooks.relay_after, 1},       {&hooks.relay_capacity, 3},
      {&hooks.window_ids, 4096},   {&hooks.sort_by_rows, 0},
  };
  for (size_t i = 0; i < COUNT_OF(rare); i++)
    *rare[i].hook = roll(dice, 4) == 0 ? rare[i].value : NO_HOOK;
  context->team.round_bytes = roll(dice, 4) == 0 ? 1 << 16 : 1 << 28;
}

static void check_nearest(spate_searcher *searcher, const struct plain_graph *graph,
                          spate_query query) {
  struct plain_tree tree = plain_bfs(graph, &query);
  query.validates = true;
  CHECK_OK(spate_bfs_nearest(searcher, &query, &(const spate_bfs_result *){0}));
  check_vertex_column(searcher, "source", tree.origins);
  check_vertex_column(searcher, "parent", tree.origin_parents);
}

/* A validated path is traced in another way. */
static void check_paths(spate_searcher *searcher, const struct plain_graph *graph,
                        spate_query query, spate_vertex target) {
  struct plain_tree tree = plain_bfs(graph, &query);
  for (int validates = 0; validates < 2; validates++) {
    const spate_path_result *path;
    spate_vertex vertex = target;
    query.validates = validates;
    CHECK_OK(spate_path(searcher, &query, target, &path));
    CHECK_EQUAL(path->length, tree.depths[target]);
    for (int64_t step = path->length; step >= 0; step--, vertex = tree.lowest_parents[vertex]) {
      CHECK_EQUAL(path->vertices[step], vertex);
      CHECK((path->kinds != NULL) == (graph->kinds != NULL));
      if (step == 0)
        break;
      double weight = check_path_edge(graph, &query, path, step);
      CHECK(!graph->weights || path->weights[step] == weight);
    }
  }
}

RANK_TEST(queries, match_the_oracle) {
  /* Ranks that share a card or a core pay milliseconds for each level. */
  bool alone = context->team.size == 1;
  uint32_t graphs = alone ? 8 * SHAPES : 2 * SHAPES;
  uint32_t queries = shares_a_card(context) ? 1 : 3;
  for (uint32_t seed = 0; seed < graphs; seed++) {
    struct dice dice = {mix_u64(1000 * (uint64_t)context->team.size + seed)};
    struct plain_graph graph = random_graph(&dice, seed % SHAPES, alone ? 150 : 12);
    graph.direction = (spate_direction)roll(&dice, 3);
    graph.undirected = roll(&dice, 3) == 0;
    if (roll(&dice, 3))
      add_kinds(&graph, &dice);
    set_random_tuning(context, &dice);
    SCOPED_LOADED loaded = load_plain(context, &graph);
    for (uint32_t i = 0; i < queries; i++) {
      spate_query query = random_query(&dice, graph.vertices);
      hooks.ball_arcs = roll(&dice, 3) ? 99999 : roll(&dice, 2) ? 2000 : 0;
      check_bfs(loaded.searcher, &graph, query);
      check_step(loaded.searcher, &graph, query);
      if (query.source_count > 1 || seed < SHAPES)
        check_nearest(loaded.searcher, &graph, query);
      spate_query few = query;
      few.source_count = min_u64(query.source_count, 3);
      check_each(loaded.searcher, &graph, few);
      /* A second path reads no input. */
      for (uint32_t paths = 1 + seed % 2; paths > 0; paths--)
        check_paths(loaded.searcher, &graph, query, roll(&dice, graph.vertices));
      check_components(loaded.searcher, &graph, query);
    }
  }
}

RANK_TEST(queries, refuse_what_makes_no_sense) {
  struct plain_graph graph = plain_graph(3, 1);
  add_edge(&graph, 0, 1);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_searcher *searcher = loaded.searcher;
  const spate_bfs_result *result;
  const spate_path_result *path;
  const spate_components_result *components;
  spate_query query = QUERY_FROM(3);
  CHECK_REFUSED(spate_bfs(searcher, &query, &result), "source 3 is not among");
  CHECK_REFUSED(spate_bfs(searcher, NULL, &result), "needs a source");
  CHECK_REFUSED(spate_bfs_read(searcher, 0, 0, NULL, NULL), "latest result");
  CHECK_REFUSED(spate_searcher_write(searcher, "none.tsv", NULL), "no result");
  query = QUERY_FROM(0);
  CHECK_REFUSED(spate_path(searcher, &query, -1, &path), "target -1");
  CHECK_REFUSED(spate_components(searcher, &query, &components), "only kinds");
  check_bfs(searcher, &graph, query);
  CHECK_REFUSED(spate_bfs_read(searcher, 2, 2, (int64_t[2]){0}, NULL), "not all among");
  query.avoid = query.sources;
  query.avoid_count = 1;
  CHECK_REFUSED(spate_bfs(searcher, &query, &result), "also an avoided");
}

RANK_TEST(queries, chain_steps_until_the_frontier_is_empty) {
  struct plain_graph graph = line_graph(4);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_query query = QUERY_FROM(0);
  const spate_step_result *step;
  for (int hop = 1; hop <= 4; hop++) {
    CHECK_OK(spate_step(loaded.searcher, &query, &step));
    CHECK(hop < 4 ? step->count == 1 && step->vertices[0] == hop : step->count == 0);
    query.sources = step->vertices;
    query.source_count = step->count;
  }
  spate_plan_cache_info before = *spate_searcher_get_plan_cache(loaded.searcher);
  CHECK_OK(spate_step(loaded.searcher, &query, &step));
  CHECK_EQUAL(step->count, 0);
  CHECK_EQUAL(spate_searcher_get_plan_cache(loaded.searcher)->hits, before.hits);
}

RANK_TEST(queries, that_differ_between_ranks_are_refused) {
  SKIP_IF(context->team.size == 1, "several ranks are needed");
  struct plain_graph graph = uniform_graph(&(struct dice){5}, 50, 200);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  bool is_odd = is_last_rank(context);
  const spate_vertex pair[] = {is_odd ? 1 : 2, is_odd ? 2 : 1};
  const char *cause = "not all given the same query";
  const spate_bfs_result *tree;
  const spate_each_result *each;
  const spate_path_result *path;
  spate_query query = {sizeof query, pair, 1};
  CHECK_REFUSED(spate_bfs(loaded.searcher, &query, &tree), cause);
  query.source_count = 2;
  CHECK_OK(spate_bfs(loaded.searcher, &query, &tree));
  CHECK_REFUSED(spate_bfs_each(loaded.searcher, &query, &each), cause);
  query = QUERY_FROM(3);
  CHECK_REFUSED(spate_path(loaded.searcher, &query, pair[0], &path), cause);
  CHECK_REFUSED(is_odd ? spate_bfs(loaded.searcher, &query, &tree)
                       : spate_bfs_each(loaded.searcher, &query, &each),
                cause);
  query.max_depth = is_odd;
  CHECK_REFUSED(spate_bfs(loaded.searcher, &query, &tree), cause);
  check_bfs(loaded.searcher, &graph, QUERY_FROM(3));
}
