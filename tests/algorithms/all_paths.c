/* All shortest paths against a plain count, huge counts against their formulas, and validation. */
#include "src/algorithms/all_paths/all_paths.h"

#include <stdlib.h>

#include "base/fault.h"
#include "tests/algorithms/condensation.h"
#include "tests/algorithms/plain_weights.h"
#include "tests/algorithms/random_cases.h"

ROUTED_SUITE(all_paths)

struct plain_paths {
  struct plain_distances tree;
  uint32_t *flat_arcs;
  uint64_t *ways; /* each end above a start, ascending; some are repeated */
  uint32_t way_count;
  long double *paths; /* to each vertex that leads to the target, and else 0 */
  uint64_t arcs;
};

static bool is_way(const struct plain_paths *plain, struct plain_arc arc) {
  const double *distances = plain->tree.distances;
  double start = distances[arc.from];
  double sum = plain->tree.single ? (float)start + (float)arc.weight : start + arc.weight;
  return sum < INFINITY && sum == distances[arc.to] &&
         plain->flat_arcs[arc.to] == (sum == start ? plain->flat_arcs[arc.from] + 1 : 0);
}

// NOLINTNEXTLINE(misc-no-recursion)
static long double count_to(struct plain_paths *plain, uint64_t vertex) {
  if (plain->paths[vertex] > 0)
    return plain->paths[vertex];
  long double paths = plain->tree.parents[vertex] == (spate_vertex)vertex;
  for (uint64_t i = lower_bound_u64(plain->ways, plain->way_count, vertex << 32);
       i < plain->way_count && plain->ways[i] >> 32 == vertex; i++)
    if (i == 0 || plain->ways[i] != plain->ways[i - 1]) {
      plain->arcs++;
      paths += count_to(plain, (uint32_t)plain->ways[i]);
    }
  return plain->paths[vertex] = paths;
}

static struct plain_paths plain_ways(struct plain_graph graph, const spate_query *query,
                                     const spate_sssp_options *weighted) {
  spate_sssp_options by_hops = {.max_distance = query->max_depth,
                                .zero_distance_only = query->sources_only};
  if (!weighted) {
    graph.weights = test_array(graph.edges + 1, sizeof *graph.weights);
    for (uint32_t i = 0; i < graph.edges; i++)
      graph.weights[i] = 1;
  }
  struct plain_paths plain = {plain_sssp(&graph, query, weighted ? weighted : &by_hops),
                              test_array(graph.vertices, sizeof *plain.flat_arcs),
                              test_array(2 * graph.edges + 1, sizeof *plain.ways),
                              .paths = test_array(graph.vertices, sizeof *plain.paths)};
  const struct plain_distances *tree = &plain.tree;
  for (spate_vertex vertex = 0; vertex < graph.vertices; vertex++)
    for (spate_vertex at = vertex; tree->parents[at] >= 0 && tree->parents[at] != at &&
                                   tree->distances[tree->parents[at]] == tree->distances[at];
         at = tree->parents[at])
      plain.flat_arcs[vertex]++;
  for (uint32_t i = 0; i < tree->arcs; i++)
    if (is_way(&plain, tree->arc[i]))
      plain.ways[plain.way_count++] = (uint64_t)tree->arc[i].to << 32 | (uint64_t)tree->arc[i].from;
  qsort(plain.ways, plain.way_count, sizeof *plain.ways, compare_u64);
  return plain;
}

/* The place of the arc among the ways, or -1 unless it is on a path. */
static int64_t place_of(const struct plain_paths *plain, spate_vertex from, spate_vertex to) {
  uint64_t way = (uint64_t)to << 32 | (uint64_t)from;
  uint64_t place = lower_bound_u64(plain->ways, plain->way_count, way);
  return plain->paths[to] > 0 && place < plain->way_count && plain->ways[place] == way
             ? (int64_t)place
             : -1;
}

static int64_t place_of_edge(const struct plain_graph *graph, const struct plain_paths *plain,
                             uint32_t i, bool *is_turned) {
  for (int turn = 0; turn < 2; turn++) {
    spate_vertex from = (turn ? graph->targets : graph->sources)[i];
    spate_vertex to = (turn ? graph->sources : graph->targets)[i];
    *is_turned = turn && graph->undirected;
    if (edge_joins(graph, i, from, to) && place_of(plain, from, to) >= 0)
      return place_of(plain, from, to);
  }
  return -1;
}

static int compare_rows(const void *a, const void *b) {
  const struct edge_row *left = a;
  const struct edge_row *right = b;
  const double gaps[] = {(double)left->source - right->source, (double)left->target - right->target,
                         (double)left->kind - right->kind,
                         (left->weight > right->weight) - (left->weight < right->weight)};
  for (size_t i = 0; i < COUNT_OF(gaps); i++)
    if (gaps[i] != 0)
      return gaps[i] < 0 ? -1 : 1;
  return 0;
}

/* Sorted, with the lightest first among those of one kind. */
static struct listed_edges plain_rows(const struct plain_graph *graph, const spate_query *query,
                                      const struct plain_paths *plain, bool weighted) {
  struct listed_edges all = {.rows = test_array(4 * graph->edges + 1, sizeof *all.rows)};
  double *least = test_array(plain->way_count + 1, sizeof *least);
  for (uint32_t i = 0; i < plain->way_count; i++)
    least[i] = INFINITY;
  for (uint32_t turn = 0; turn < 2 * graph->edges; turn++) {
    uint32_t i = turn % graph->edges;
    bool is_turned;
    int64_t place = place_of_edge(graph, plain, i, &is_turned);
    double weight = graph->weights ? graph->weights[i] : 0;
    if (place < 0 || !edge_is_allowed(graph, i, query))
      continue;
    least[place] = fmin(least[place], weight);
    uint32_t kinds =
        graph->kinds ? graph->kinds[i] & (query->allow_mask ? query->allow_mask : 15) : 1;
    for (; turn > i && kinds && (!weighted || weight == least[place]); kinds &= kinds - 1)
      all.rows[all.count++] = (struct edge_row){
          (stored_index)(is_turned ? graph->targets : graph->sources)[i],
          (stored_index)(is_turned ? graph->sources : graph->targets)[i], kinds & -kinds, weight};
  }
  qsort(all.rows, all.count, sizeof *all.rows, compare_rows);
  return all;
}

static void check_rows(spate_searcher *searcher, const struct plain_graph *graph,
                       struct listed_edges expected) {
  SCOPED_GRAPH derived = NULL;
  CHECK_OK(spate_all_paths_graph(searcher, &derived));
  struct listed_edges listed = list_derived(derived);
  const struct edge_row *row = listed.rows;
  for (const struct edge_row *right = expected.rows; right < expected.rows + expected.count;
       right++) {
    if (right > expected.rows && memcmp(right, right - 1, 3 * sizeof(uint32_t)) == 0)
      continue;
    CHECK(row < listed.rows + listed.count);
    CHECK(row->source == right->source && row->target == right->target);
    CHECK(!graph->kinds || row->kind == right->kind);
    CHECK(!graph->weights || row->weight == right->weight);
    row++;
  }
  CHECK_EQUAL(listed.count, row - listed.rows);
}

static void check_all_paths(spate_searcher *searcher, const struct plain_graph *graph,
                            spate_query query, const spate_sssp_options *weighted,
                            struct dice *dice) {
  struct plain_paths plain = plain_ways(*graph, &query, weighted);
  const spate_all_paths_result *found;
  uint32_t target = roll(dice, graph->vertices);
  for (int tries = 0; tries < 8 && plain.tree.parents[target] < 0; tries++)
    target = roll(dice, graph->vertices);
  long double paths = count_to(&plain, target);
  query.validates = roll(dice, 2);
  CHECK_OK(spate_all_paths(searcher, &query, weighted, target, &found));
  CHECK(found->distance == plain.tree.distances[target]);
  CHECK_EQUAL(found->arcs, plain.arcs);
  CHECK_EQUAL(found->paths, paths < 0x1p63L ? (uint64_t)paths : UINT64_MAX);
  CHECK(fabsl(found->rounded_paths - paths) <= 1e-14L * paths);
  check_rows(searcher, graph, plain_rows(graph, &query, &plain, weighted));
}

RANK_TEST(all_paths, match_a_plain_count) {
  uint64_t round_bytes = context->team.round_bytes;
  for (uint32_t seed = 0; seed < by_cost(context, 3 * SHAPES, SHAPES, MESH + 1); seed++) {
    struct dice dice = {mix_u64(1000 * (uint64_t)context->team.size + seed)};
    struct plain_graph graph = random_graph(&dice, seed % SHAPES, by_cost(context, 60, 16, 10));
    if (roll(&dice, 2))
      add_kinds(&graph, &dice);
    if (graph.kinds || roll(&dice, 4))
      add_weights(&graph, &dice, roll(&dice, 2) ? roll(&dice, 2) : roll(&dice, LAWS));
    graph.undirected = roll(&dice, 4) == 0;
    graph.direction = (spate_direction)roll(&dice, 3);
    SCOPED_LOADED loaded = load_plain(context, &graph);
    for (uint32_t i = 0; i < by_cost(context, 4, 4, 2); i++) {
      spate_query query = random_query(&dice, graph.vertices);
      spate_sssp_options options = {sizeof options, roll(&dice, 4) ? 0 : 9, roll(&dice, 4) == 0};
      bool weighted = graph.weights && i % 2;
      if (weighted)
        query = (spate_query){sizeof query,
                              query.sources,
                              query.source_count,
                              query.avoid,
                              query.avoid_count,
                              query.stop_at,
                              query.stop_count,
                              query.allow_mask,
                              .allows_none = query.allows_none,
                              .leaves_stops = query.leaves_stops};
      /* The lists must then grow, and a mesh's paths are counted on all ranks. */
      if (roll(&dice, 2) && (seed % SHAPES == MESH || context->team.size == 1))
        context->team.round_bytes = 1 << 12;
      check_all_paths(loaded.searcher, &graph, query, weighted ? &options : NULL, &dice);
      context->team.round_bytes = round_bytes;
    }
  }
}

/* Each has two ways from vertex 3i to vertex 3i + 3. */
static struct plain_graph diamonds(uint32_t count) {
  struct plain_graph graph = plain_graph(3 * count + 1, 4 * count);
  for (uint32_t i = 0; i < 2 * count; i++) {
    add_weighted_edge(&graph, i / 2 * 3, i / 2 * 3 + 1 + i % 2, i % 2);
    add_weighted_edge(&graph, i / 2 * 3 + 1 + i % 2, i / 2 * 3 + 3, 2 - i % 2);
  }
  return graph;
}

RANK_TEST(all_paths, say_when_a_count_is_rounded) {
  static const struct {
    spate_vertex diamonds;
    uint64_t paths;
    double rounded;
    const char *text;
  } cases[] = {{0, 1, 1, "1"},
               {62, 1ULL << 62, 0x1p62, "4611686018427387904"},
               {63, UINT64_MAX, 0x1p63, "9.22337203685e+18"},
               {200, UINT64_MAX, 0x1p200, "1.60693804426e+60"},
               {1100, UINT64_MAX, INFINITY, "1.35829852905e+331"},
               {20000, UINT64_MAX, INFINITY, "3.98027684034e+6020"}};
  size_t count = by_cost(context, 6, 5, 3);
  struct plain_graph graph = diamonds((uint32_t)cases[count - 1].diamonds);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_sssp_options options = SPATE_SSSP_OPTIONS_INIT;
  for (size_t turn = 0; turn < 2 * count; turn++) {
    size_t i = turn / 2;
    spate_query query = QUERY_FROM(0);
    const spate_all_paths_result *found;
    query.validates = i < 5;
    CHECK_OK(spate_all_paths(loaded.searcher, &query, turn % 2 ? &options : NULL,
                             3 * cases[i].diamonds, &found));
    CHECK(found->paths == cases[i].paths && found->rounded_paths == cases[i].rounded);
    CHECK_TEXT(found->paths_text, cases[i].text);
    CHECK_EQUAL(found->arcs, 4 * cases[i].diamonds);
  }
}

RANK_TEST(all_paths, validation_refuses_every_kind_of_wrong_answer) {
  struct plain_graph graph = diamonds(3);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_searcher *searcher = loaded.searcher;
  const spate_all_paths_result *found;
  SCOPED_GRAPH derived = NULL;
  CHECK_REFUSED(spate_all_paths_graph(searcher, &derived), "latest result");
  CHECK_REFUSED(spate_all_paths(searcher, &QUERY_FROM(0), NULL, 10, &found), "target");
  CHECK_OK(spate_all_paths(searcher, &QUERY_FROM(0), NULL, 6, &found));
  const char *const faults[] = {"4 paths, not", "at the distance 4", "is missing", "8 arcs, not 9"};
  for (size_t i = 0; i < COUNT_OF(faults); i++) {
    struct all_paths claim = *(struct all_paths *)searcher->result.state;
    uint64_t arcs[9];
    memcpy(arcs, claim.arcs.arcs, claim.arcs.count * sizeof *arcs);
    claim.arcs.arcs = arcs;
    claim.totals.paths += i == 0;
    claim.totals.distance += i == 1;
    claim.arcs.count -= i == 2 && claim.arcs.count;
    if (i == 3 && is_last_rank(context))
      arcs[claim.arcs.count++] = 8ULL << 32 | 9;
    CHECK_INVALID(team_finish(&context->team, all_paths_validate(searcher, &claim)), faults[i]);
  }
}

static spate_status order_and_count(spate_searcher *searcher) {
  SCOPED_GRAPH condensation = NULL;
  SCOPED_GRAPH derived = NULL;
  spate_query query = QUERY_FROM(0);
  const spate_components_result *components;
  const spate_all_paths_result *paths;
  TRY(spate_strong_components(searcher, NULL, &components));
  TRY(spate_components_add_order(searcher));
  TRY(spate_components_add_sizes(searcher));
  TRY(spate_components_graph(searcher, &condensation));
  TRY(spate_all_paths(searcher, &query, NULL, 6, &paths));
  CHECK_EQUAL(paths->paths, 4);
  return spate_all_paths_graph(searcher, &derived);
}

RANK_TEST(all_paths, and_orders_survive_any_failed_allocation) {
  SKIP_IF(by_cost(context, 0, context->team.size > 2, 1), "two ranks show all");
  struct plain_graph graph = diamonds(2);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  for (int warming = 0; warming < 2; warming++)
    CHECK_OK(order_and_count(loaded.searcher));
  uint64_t is_past_the_last = false;
  for (int visit = 1; !is_past_the_last; visit++) {
    fail_allocation(context, visit);
    spate_status status = order_and_count(loaded.searcher);
    is_past_the_last = fault_is_pending();
    CHECK_OK(team_max(&context->team, &is_past_the_last));
    CHECK_EQUAL(status, is_past_the_last ? SPATE_OK : SPATE_ERROR_MEMORY);
  }
}
