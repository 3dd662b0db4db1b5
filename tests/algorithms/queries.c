/* Every query and option, on random typed graphs under random tuning, against the oracle. */
#include <math.h>
#include <stdlib.h>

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

struct trial {
  struct plain_graph graph;
  spate_direction direction;
  spate_searcher *searcher;
};

static void check_step(const struct trial *trial, const spate_query *query) {
  bool *hit = plain_step(&trial->graph, trial->direction, query);
  const spate_step_result *step;
  CHECK_OK(spate_step(trial->searcher, query, &step));
  uint64_t next = 0;
  for (spate_vertex vertex = 0; vertex < trial->graph.vertices; vertex++)
    if (hit[vertex])
      CHECK(next < step->count && step->vertices[next++] == vertex);
  CHECK_EQUAL(step->count, next);
}

static void check_nearest(const struct trial *trial, spate_query query) {
  uint32_t vertices = trial->graph.vertices;
  struct plain_tree tree = plain_bfs(&trial->graph, trial->direction, &query);
  spate_vertex *origins = test_array(vertices, sizeof *origins);
  spate_vertex *parents = test_array(vertices, sizeof *parents);
  const spate_bfs_result *result;
  query.validates = true;
  CHECK_OK(spate_bfs_nearest(trial->searcher, &query, &result));
  CHECK_OK(spate_searcher_read(trial->searcher, "source", 0, vertices, origins));
  CHECK_OK(spate_bfs_read(trial->searcher, 0, vertices, NULL, parents));
  for (uint32_t vertex = 0; vertex < vertices; vertex++) {
    CHECK_EQUAL(origins[vertex], tree.origins[vertex]);
    CHECK_EQUAL(parents[vertex], tree.origin_parents[vertex]);
  }
}

static void check_each(const struct trial *trial, spate_query query) {
  const spate_each_result *each;
  query.source_count = min_u64(query.source_count, 3);
  CHECK_OK(spate_bfs_each(trial->searcher, &query, &each));
  CHECK_EQUAL(each->count, query.source_count);
  for (uint64_t i = 0; i < each->count; i++) {
    spate_query alone = query;
    alone.sources += i;
    alone.source_count = 1;
    struct plain_tree tree = plain_bfs(&trial->graph, trial->direction, &alone);
    CHECK_EQUAL(each->sources[i], query.sources[i]);
    CHECK_EQUAL(each->reached[i], tree.reached);
    CHECK_EQUAL(each->max_depths[i], tree.max_depth);
    CHECK_EQUAL(each->depth_sums[i], tree.depth_sum);
  }
}

static int ways_between(const struct trial *trial, uint32_t mask, spate_vertex from,
                        spate_vertex to) {
  const struct plain_graph *graph = &trial->graph;
  int ways = 0;
  for (uint32_t i = 0; i < graph->edges; i++)
    if (((graph->kinds ? graph->kinds[i] : 1) & mask) &&
        edge_joins(graph, trial->direction, i, from, to))
      ways |= graph->sources[i] == from ? 1 : 2;
  return ways;
}

static void check_path(const struct trial *trial, spate_query query, spate_vertex vertex) {
  const struct plain_graph *graph = &trial->graph;
  struct plain_tree tree = plain_bfs(graph, trial->direction, &query);
  uint32_t mask = query.allow_mask ? query.allow_mask : UINT32_MAX;
  const spate_path_result *path;
  CHECK_OK(spate_path(trial->searcher, &query, vertex, &path));
  CHECK_EQUAL(path->length, tree.depths[vertex]);
  for (int64_t step = path->length; step >= 0; step--, vertex = tree.lowest_parents[vertex]) {
    CHECK_EQUAL(path->vertices[step], vertex);
    CHECK((path->kinds != NULL) == (graph->kinds != NULL));
    if (step > 0 && !graph->undirected)
      CHECK_EQUAL(path->ways[step], ways_between(trial, mask, tree.lowest_parents[vertex], vertex));
    if (step == 0 || !path->kinds)
      continue;
    uint32_t kinds = 0;
    double weight = INFINITY;
    for (uint32_t i = 0; i < graph->edges; i++)
      if (edge_joins(graph, trial->direction, i, tree.lowest_parents[vertex], vertex)) {
        kinds |= graph->kinds[i];
        if (graph->kinds[i] & mask)
          weight = fmin(weight, graph->weights[i]);
      }
    CHECK_EQUAL(path->kinds[step], kinds);
    CHECK(path->weights[step] == weight);
  }
}

/* A validated path is traced in another way. */
static void check_paths(const struct trial *trial, spate_query query, spate_vertex vertex) {
  for (int validates = 0; validates < 2; validates++) {
    query.validates = validates;
    check_path(trial, query, vertex);
  }
}

RANK_TEST(queries, match_the_oracle) {
  /* Ranks that share a card or a core pay milliseconds for each level. */
  bool alone = context->team.size == 1;
  bool shares_a_card = !alone && context->device.is_gpu;
  uint32_t graphs = alone ? 8 * SHAPES : 2 * SHAPES;
  uint32_t queries = shares_a_card ? 1 : 3;
  for (uint32_t seed = 0; seed < graphs; seed++) {
    struct dice dice = {mix_u64(1000 * (uint64_t)context->team.size + seed)};
    struct trial trial = {random_graph(&dice, seed % SHAPES, alone ? 150 : 12)};
    trial.direction = (spate_direction)roll(&dice, 3);
    trial.graph.undirected = roll(&dice, 3) == 0;
    if (roll(&dice, 3))
      add_kinds(&trial.graph, &dice);
    set_random_tuning(context, &dice);
    struct loaded loaded = load_plain(context, &trial.graph, trial.direction);
    trial.searcher = loaded.searcher;
    for (uint32_t i = 0; i < queries; i++) {
      spate_query query = random_query(&dice, trial.graph.vertices);
      hooks.ball_arcs = roll(&dice, 3) ? 99999 : roll(&dice, 2) ? 2000 : 0;
      check_bfs(trial.searcher, &trial.graph, trial.direction, query);
      check_step(&trial, &query);
      if (query.source_count > 1 || seed < SHAPES)
        check_nearest(&trial, query);
      check_each(&trial, query);
      /* A second path reads no input. */
      for (uint32_t paths = 1 + seed % 2; paths > 0; paths--)
        check_paths(&trial, query, roll(&dice, trial.graph.vertices));
      check_components(trial.searcher, &trial.graph, query);
    }
    unload(loaded);
  }
}

RANK_TEST(queries, refuse_what_makes_no_sense) {
  struct plain_graph graph = plain_graph(3, 1);
  add_edge(&graph, 0, 1);
  struct loaded loaded = load_plain(context, &graph, SPATE_DIRECTION_FORWARD);
  spate_searcher *searcher = loaded.searcher;
  const spate_vertex vertices[] = {0, 3, -1};
  const spate_bfs_result *result;
  const spate_path_result *path;
  const spate_components_result *components;
  spate_query query = query_from(&vertices[1]);
  CHECK_FAILS(spate_bfs(searcher, &query, &result), SPATE_ERROR_INPUT, "source 3 is not among");
  CHECK_FAILS(spate_bfs(searcher, NULL, &result), SPATE_ERROR_INPUT, "needs a source");
  CHECK_FAILS(spate_bfs_read(searcher, 0, 0, NULL, NULL), SPATE_ERROR_INPUT, "latest result");
  CHECK_FAILS(spate_searcher_write(searcher, "none.tsv", NULL), SPATE_ERROR_INPUT, "no result");
  query = query_from(vertices);
  CHECK_FAILS(spate_path(searcher, &query, -1, &path), SPATE_ERROR_INPUT, "target -1");
  CHECK_FAILS(spate_components(searcher, &query, &components), SPATE_ERROR_INPUT, "only kinds");
  check_bfs(searcher, &graph, SPATE_DIRECTION_FORWARD, query);
  CHECK_FAILS(spate_bfs_read(searcher, 2, 2, (int64_t[2]){0}, NULL), SPATE_ERROR_INPUT,
              "not all among");
  query.avoid = vertices;
  query.avoid_count = 1;
  CHECK_FAILS(spate_bfs(searcher, &query, &result), SPATE_ERROR_INPUT, "also an avoided");
  unload(loaded);
}

RANK_TEST(queries, chain_steps_until_the_frontier_is_empty) {
  struct plain_graph graph = plain_graph(4, 3);
  for (uint32_t vertex = 0; vertex < 3; vertex++)
    add_edge(&graph, vertex, vertex + 1);
  struct loaded loaded = load_plain(context, &graph, SPATE_DIRECTION_FORWARD);
  const spate_vertex first = 0;
  spate_query query = query_from(&first);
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
  unload(loaded);
}

RANK_TEST(queries, that_differ_between_ranks_are_refused) {
  SKIP_IF(context->team.size == 1, "several ranks are needed");
  struct dice dice = {5};
  struct plain_graph graph = plain_graph(50, 200);
  add_random_edges(&graph, &dice, 200);
  struct loaded loaded = load_plain(context, &graph, SPATE_DIRECTION_FORWARD);
  bool is_odd = context->team.rank == context->team.size - 1;
  const spate_vertex pair[] = {is_odd ? 1 : 2, is_odd ? 2 : 1};
  const spate_vertex root = 3;
  const char *cause = "not all given the same query";
  const spate_bfs_result *tree;
  const spate_each_result *each;
  const spate_path_result *path;
  spate_query query = query_from(pair);
  CHECK_FAILS(spate_bfs(loaded.searcher, &query, &tree), SPATE_ERROR_INPUT, cause);
  query.source_count = 2;
  CHECK_OK(spate_bfs(loaded.searcher, &query, &tree));
  CHECK_FAILS(spate_bfs_each(loaded.searcher, &query, &each), SPATE_ERROR_INPUT, cause);
  query = query_from(&root);
  CHECK_FAILS(spate_path(loaded.searcher, &query, pair[0], &path), SPATE_ERROR_INPUT, cause);
  CHECK_FAILS(is_odd ? spate_bfs(loaded.searcher, &query, &tree)
                     : spate_bfs_each(loaded.searcher, &query, &each),
              SPATE_ERROR_INPUT, cause);
  query.max_depth = is_odd;
  CHECK_FAILS(spate_bfs(loaded.searcher, &query, &tree), SPATE_ERROR_INPUT, cause);
  check_bfs(loaded.searcher, &graph, SPATE_DIRECTION_FORWARD, query_from(&root));
  unload(loaded);
}
