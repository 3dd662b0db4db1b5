/* The diameter, against a plain search from every vertex. */
#include "src/searcher/searcher.h"
#include "tests/algorithms/plain_weights.h"
#include "tests/algorithms/random_cases.h"

RANK_SUITE(diameter)

/* -1 for the unreached, and for all if the source is avoided. */
static double *distances_from(const struct plain_graph *graph, spate_query query,
                              const spate_sssp_options *weighted, spate_vertex source) {
  double *distances = test_array(graph->vertices, sizeof *distances);
  bool is_avoided = false;
  for (uint64_t i = 0; i < query.avoid_count; i++)
    is_avoided |= query.avoid[i] == source;
  spate_vertex *stops = test_array(query.stop_count + 1, sizeof *stops);
  uint64_t stop_count = 0;
  for (uint64_t i = 0; i < query.stop_count; i++)
    if (!query.leaves_stops || query.stop_at[i] != source)
      stops[stop_count++] = query.stop_at[i];
  query.stop_at = stops;
  query.stop_count = stop_count;
  query.sources = &source;
  query.source_count = 1;
  const double *sums = weighted ? plain_sssp(graph, &query, weighted).distances : NULL;
  const int64_t *depths = weighted ? NULL : plain_bfs(graph, &query).depths;
  for (uint32_t i = 0; i < graph->vertices; i++) {
    distances[i] = sums ? sums[i] : (double)depths[i];
    distances[i] = is_avoided || isinf(distances[i]) ? -1 : distances[i];
  }
  return distances;
}

static spate_diameter_result diameter_of(spate_searcher *searcher, const spate_query *query,
                                         const spate_sssp_options *weighted) {
  const spate_diameter_result *result;
  CHECK_OK(spate_diameter(searcher, query,
                          &(spate_diameter_options){sizeof(spate_diameter_options), weighted},
                          &result));
  return *result;
}

static spate_diameter_result check_diameter(spate_searcher *searcher,
                                            const struct plain_graph *graph, spate_query query,
                                            const spate_sssp_options *weighted) {
  spate_diameter_result result = diameter_of(searcher, &query, weighted);
  struct team *team = &searcher->context->team;
  double greatest = 0;
  for (int64_t source = team->rank; source < graph->vertices; source += team->size) {
    const double *distances = distances_from(graph, query, weighted, source);
    for (uint32_t target = 0; target < graph->vertices; target++)
      greatest = fmax(greatest, distances[target]);
  }
  CHECK_OK(team_reduce(team, &greatest, 1, MPI_DOUBLE, MPI_MAX));
  CHECK_THAT(result.diameter == greatest, "found %.17g, not %.17g", result.diameter, greatest);
  CHECK(distances_from(graph, query, weighted, result.ends[0])[result.ends[1]] == greatest);
  return result;
}

static spate_query random_limits(struct dice *dice, uint32_t vertices) {
  spate_query drawn = random_query(dice, vertices);
  return (spate_query){sizeof drawn,
                       .avoid = drawn.avoid,
                       drawn.avoid_count,
                       drawn.stop_at,
                       roll(dice, 2) ? drawn.stop_count : 0,
                       drawn.allow_mask,
                       .allows_none = drawn.allows_none,
                       .validates = roll(dice, 8) == 0,
                       .leaves_stops = roll(dice, 2)};
}

/* The ends and the searches do not depend on the groups either. */
RANK_TEST(diameter, matches_the_oracle) {
  bool alone = context->team.size == 1;
  for (uint32_t seed = 0; seed < by_cost(context, 12 * LAWS, LAWS, 2); seed++) {
    struct dice dice = {mix_u64(seed + 1000 * (uint64_t)context->team.size)};
    uint32_t vertices = 2 + roll(&dice, alone ? 60 : 16);
    struct plain_graph graph =
        seed % 3 ? uniform_graph(&dice, vertices, vertices * (1 + roll(&dice, 5)) / 2)
                 : random_graph(&dice, roll(&dice, 6) ? MESH : TINY, alone ? 9 : 4);
    graph.direction = roll(&dice, 3);
    graph.undirected = roll(&dice, 3) == 0;
    if (roll(&dice, 4) == 0)
      add_kinds(&graph, &dice);
    add_weights(&graph, &dice, seed % LAWS);
    SCOPED_LOADED loaded = load_plain(context, &graph);
    SCOPED_SEARCHER copies = load_copies(loaded.graph, graph.direction, 1);
    for (uint32_t i = 0; i < (alone ? 3 : 2); i++) {
      spate_sssp_options options = {sizeof options, .precision = (seed + i) % 2};
      const spate_sssp_options *weighted = i ? &options : NULL;
      spate_query query = random_limits(&dice, graph.vertices);
      hooks.search_worth = roll(&dice, 2) * roll(&dice, 4);
      spate_diameter_result sharded = check_diameter(loaded.searcher, &graph, query, weighted);
      spate_diameter_result copied = diameter_of(copies, &query, weighted);
      CHECK(memcmp(&sharded, &copied, offsetof(spate_diameter_result, seconds)) == 0);
    }
  }
}

/* Many pairs tie but for their rounding, which differs with the end that the sum starts at. */
RANK_TEST(diameter, is_exact_to_the_bit) {
  hooks.search_worth = 0;
  for (uint32_t seed = 0; seed < by_cost(context, 60, 2, 1); seed++) {
    struct dice dice = {mix_u64(seed)};
    enum { LEGS = 5, EDGES = 7 };
    struct plain_graph graph = plain_graph(1 + LEGS * EDGES, 2 * LEGS * EDGES);
    graph.undirected = seed % 2;
    for (uint32_t leg = 0; leg < LEGS; leg++) {
      uint32_t turn = roll(&dice, EDGES);
      for (uint32_t i = 0, end = 1 + leg * EDGES; i < EDGES; i++, end++) {
        double weight = (1 + (i + turn) % EDGES) * (seed % 3 ? 0.1 : 0x1p22 + 1);
        add_weighted_edge(&graph, i ? end - 1 : 0, end, weight);
        add_weighted_edge(&graph, end, i ? end - 1 : 0, weight);
      }
    }
    shuffle_vertices(&graph, &dice);
    SCOPED_LOADED loaded = load_plain(context, &graph);
    spate_sssp_options weighted = {sizeof weighted, .precision = seed / 2 % 2};
    check_diameter(loaded.searcher, &graph, (spate_query)SPATE_QUERY_INIT, &weighted);
  }
}

RANK_TEST(diameter, takes_few_searches_where_bounds_apply) {
  uint32_t scale = by_cost(context, 12, 10, 8);
  SCOPED_LOADED loaded =
      load_generated(context, (spate_generate_options){sizeof(spate_generate_options),
                                                       SPATE_GENERATOR_GRID, scale});
  spate_diameter_result result = diameter_of(loaded.searcher, NULL, NULL);
  CHECK_EQUAL(result.diameter, (2 << scale / 2) - 2);
  CHECK_EQUAL(result.ends[0] + result.ends[1], (1 << scale) - 1);
  CHECK(result.searches < 40);
  int64_t ends[2];
  CHECK_OK(spate_searcher_read(loaded.searcher, "source", 0, 1, ends));
  CHECK_OK(spate_searcher_read(loaded.searcher, "target", 0, 1, ends + 1));
  CHECK(ends[0] == result.ends[0] && ends[1] == result.ends[1]);
}

RANK_TEST(diameter, of_nothing_and_of_bad_queries) {
  struct plain_graph graph = weighted_line(3, 2);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  const spate_diameter_result *result;
  spate_query query = {sizeof query, .avoid = (const spate_vertex[]){0, 2, 1}, 2};
  spate_diameter_result lone = diameter_of(loaded.searcher, &query, NULL);
  CHECK(lone.diameter == 0 && lone.ends[0] == 1 && lone.ends[1] == 1);
  query.avoid_count = 3;
  CHECK_EQUAL(diameter_of(loaded.searcher, &query, NULL).ends[0], -1);
  CHECK_EQUAL(spate_searcher_get_column(loaded.searcher, 0)->rows, 0);
  CHECK_REFUSED(spate_diameter(loaded.searcher, &QUERY_FROM(0), NULL, &result), "no sources");
  query.max_depth = 1;
  CHECK_REFUSED(spate_diameter(loaded.searcher, &query, NULL, &result), "no greatest depth");
  spate_diameter_options options = {sizeof options,
                                    &(spate_sssp_options){sizeof(spate_sssp_options), 5}};
  CHECK_REFUSED(spate_diameter(loaded.searcher, NULL, &options, &result), "or distance");
}

/* Also while the opposite direction is loaded, and in one group of several. */
RANK_TEST(diameter, fails_on_all_ranks_or_none) {
  SKIP_IF(context->team.size > 3 || shares_a_card(context), "it would take long");
  struct plain_graph graph = line_graph(6);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  SCOPED_SEARCHER copies = load_copies(loaded.graph, graph.direction, 1);
  const spate_diameter_result *result;
  hooks.search_worth = 2;
  spate_status status = SPATE_ERROR_MEMORY;
  for (int visit = 1; status != SPATE_OK; visit += (int)by_cost(context, 1, 5, 5)) {
    CHECK_EQUAL(status, SPATE_ERROR_MEMORY);
    fail_allocation(context, visit);
    status = spate_diameter(copies, NULL, NULL, &result);
  }
  fail_allocation(context, 0);
  CHECK_EQUAL(result->diameter, 5);
}
