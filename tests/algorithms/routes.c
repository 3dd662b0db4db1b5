/* Routes between many pairs, on random graphs with every option, against the plainest answers. */
#include <time.h>

#include "src/algorithms/routes/routes.h"
#include "tests/algorithms/plain_weights.h"
#include "tests/algorithms/random_cases.h"

RANK_SUITE(routes)

enum { MOST_PAIRS = 24 };

static void check_pair(const struct plain_graph *graph, spate_query query,
                       const spate_sssp_options *weighted, const spate_routes_result *routes,
                       uint64_t pair) {
  spate_vertex target = routes->targets[pair];
  int64_t length = -1;
  double distance = INFINITY;
  bool is_avoided = false;
  query.sources = &routes->sources[pair];
  query.source_count = 1;
  for (uint64_t i = 0; i < query.avoid_count; i++)
    is_avoided |= query.avoid[i] == *query.sources;
  if (!is_avoided && weighted) {
    struct plain_distances answer = plain_sssp(graph, &query, weighted);
    distance = answer.distances[target];
    for (length = isinf(distance) ? -1 : 0; length >= 0 && target != *query.sources; length++)
      target = answer.parents[target];
  } else if (!is_avoided) {
    length = plain_bfs(graph, &query).depths[target];
    distance = length < 0 ? INFINITY : (double)length;
  }
  CHECK_THAT(routes->distances[pair] == distance, "pair %d has %.17g, not %.17g", (int)pair,
             routes->distances[pair], distance);
  CHECK_EQUAL(routes->lengths[pair], length);
}

static void check_routes(spate_searcher *searcher, const struct plain_graph *graph,
                         struct dice *dice, bool by_weight, uint32_t most_pairs) {
  uint32_t vertices = graph->vertices;
  spate_query query = random_query(dice, vertices);
  spate_sssp_options weighted = {sizeof weighted, roll(dice, 4) ? 0 : roll(dice, 9),
                                 (spate_precision)roll(dice, 2)};
  query.source_count = 0;
  query.validates = roll(dice, 4) == 0;
  if (by_weight) {
    query.max_depth = query.dense_threshold_pct = query.sources_only = false;
    query.strategy = SPATE_STRATEGY_AUTO;
  }
  spate_vertex sources[MOST_PAIRS];
  spate_vertex targets[MOST_PAIRS];
  spate_routes_options options = {sizeof options, sources, targets, roll(dice, most_pairs + 1),
                                  by_weight ? &weighted : NULL};
  for (uint32_t i = 0; i < options.count; i++) {
    sources[i] = i && roll(dice, 2) ? sources[roll(dice, i)] : roll(dice, vertices);
    targets[i] = roll(dice, 3) ? roll(dice, vertices) : (sources[i] + roll(dice, 4)) % vertices;
    targets[i] = i && roll(dice, 2) ? targets[roll(dice, i)] : targets[i];
  }
  const spate_routes_result *routes;
  CHECK_OK(spate_routes(searcher, &query, &options, &routes));
  CHECK_EQUAL(routes->count, options.count);
  uint64_t connected = 0;
  for (uint64_t i = 0; i < routes->count; i++) {
    CHECK(routes->sources[i] == sources[i] && routes->targets[i] == targets[i]);
    if (searcher->team->rank == (int)i % searcher->team->size)
      check_pair(graph, query, options.weighted, routes, i);
    connected += routes->lengths[i] >= 0;
  }
  CHECK_EQUAL(routes->connected, connected);
}

RANK_TEST(routes, match_the_oracle) {
  bool alone = context->team.size == 1;
  uint32_t graphs = alone ? 2 * SHAPES + 1 : shares_a_card(context) ? 3 : SHAPES;
  for (uint32_t seed = 0; seed < graphs; seed++) {
    struct dice dice = {mix_u64(77 * (uint64_t)context->team.size + seed)};
    enum shape shape = (SHAPES + MESH - seed % SHAPES) % SHAPES;
    struct plain_graph graph = random_graph(&dice, shape, alone ? 70 : 8);
    graph.direction = roll(&dice, 3);
    graph.undirected = roll(&dice, 2);
    if (roll(&dice, 3) == 0)
      add_kinds(&graph, &dice);
    add_weights(&graph, &dice, seed % LAWS);
    SCOPED_LOADED loaded = load_plain(context, &graph);
    bool is_sharded = !alone && seed % 2;
    SCOPED_SEARCHER copies = is_sharded ? NULL : load_copies(loaded.graph, graph.direction, 1);
    uint32_t most_pairs = is_sharded ? 4 : shape == MESH ? MOST_PAIRS : 10;
    for (int i = 0; i < (alone ? 4 : 2); i++) {
      hooks.near_far_slots = roll(&dice, 4) ? 1 : 99999;
      hooks.near_far_offers = roll(&dice, 4) ? 4096 : 20;
      hooks.plain_targets = roll(&dice, 4) ? 0 : 99;
      hooks.traced_vertices = roll(&dice, 2) ? 2 : 99999;
      hooks.fewest_saved = roll(&dice, 3) ? 99 : 1;
      check_routes(is_sharded ? loaded.searcher : copies, &graph, &dice, i % 2, most_pairs);
    }
  }
}

/* Ties abound, and the routes that tie differ in length. */
RANK_TEST(routes, to_one_target_match_the_oracle) {
  hooks.fewest_saved = 1;
  for (uint32_t seed = 0; seed < (context->team.size == 1 ? 60 : 4); seed++) {
    struct dice dice = {mix_u64(seed)};
    struct plain_graph graph = uniform_graph(&dice, MOST_PAIRS * 2, 60 + roll(&dice, 100));
    graph.direction = seed % 3;
    if (roll(&dice, 2))
      add_kinds(&graph, &dice);
    add_weights(&graph, &dice, seed % LAWS);
    for (uint32_t i = 0; seed % 2 && i < graph.edges; i++)
      graph.weights[i] = 1 + roll(&dice, 3) + (roll(&dice, 90) ? 0 : 1 << 24);
    SCOPED_LOADED loaded = load_plain(context, &graph);
    SCOPED_SEARCHER copies = load_copies(loaded.graph, graph.direction, 1);
    for (int i = 0; i < 8; i++)
      check_routes(i % 3 ? copies : loaded.searcher, &graph, &dice, i % 4, MOST_PAIRS);
  }
}

enum streets {
  TIMES,
  FEW_TIMES,
  ONE_TIME,
  BY_DIRECTION,
  WHOLE_OR_ZERO,
  TIMES_OR_ZERO,
  ABSORBED,
  HALF_UNITS,
  STREETS
};

static double draw_weight(struct dice *dice, enum streets streets, bool goes_down) {
  double time = (1 + roll(dice, 99)) / 10.0;
  const double weights[] = {[TIMES] = time,
                            [FEW_TIMES] = (1 + roll(dice, 3)) / 10.0,
                            [ONE_TIME] = 0.1,
                            [BY_DIRECTION] = goes_down ? 0.3 : 0.7,
                            [WHOLE_OR_ZERO] = roll(dice, 3),
                            [TIMES_OR_ZERO] = roll(dice, 3) ? time : 0,
                            [ABSORBED] = roll(dice, 2) ? roll(dice, 3) / 10.0
                                                       : ldexp(time, -45 - (int)roll(dice, 12)),
                            [HALF_UNITS] = 1 + ldexp(roll(dice, 4), -46 - (int)roll(dice, 4))};
  return weights[streets];
}

/* A mesh; a directed one has some arcs back. */
static struct plain_graph town(struct dice *dice, uint32_t width, uint32_t length,
                               enum streets streets, bool undirected) {
  uint32_t vertices = width * length;
  struct plain_graph graph = plain_graph(vertices, 4 * vertices);
  graph.undirected = undirected;
  for (uint32_t vertex = 0; vertex < vertices; vertex++)
    for (uint32_t side = 0; side < 4; side++) {
      uint32_t next = vertex + (side % 2 ? width : 1);
      if (next >= vertices || (side % 2 == 0 && next % width == 0) ||
          (side >= 2 && (undirected || roll(dice, 2))))
        continue;
      add_weighted_edge(&graph, side < 2 ? vertex : next, side < 2 ? next : vertex,
                        draw_weight(dice, streets, side % 2));
    }
  return graph;
}

static const spate_routes_result *route_all_to(spate_searcher *searcher, spate_vertex target,
                                               const spate_sssp_options *weighted) {
  uint64_t count = searcher->info.vertices;
  spate_vertex *ends = test_array(2 * count, sizeof *ends);
  for (uint64_t i = 0; i < count; i++) {
    ends[i] = (spate_vertex)i;
    ends[count + i] = target;
  }
  spate_routes_options options = {sizeof options, ends, ends + count, count, weighted};
  const spate_routes_result *routes;
  CHECK_OK(spate_routes(searcher, NULL, &options, &routes));
  return routes;
}

/* The routes are long enough to share shortcuts, and to tie but for their rounding. */
RANK_TEST(routes, from_everywhere_match_the_oracle) {
  bool alone = context->team.size == 1;
  for (uint32_t seed = 0; seed < (alone ? 6 : 1) * STREETS; seed++) {
    struct dice dice = {mix_u64(seed + 1000 * (uint64_t)context->team.size)};
    uint32_t width = (const uint32_t[]){3, 1, 14, 2, 6}[seed % 5];
    struct plain_graph graph = town(&dice, width, 200 / width, seed % STREETS, roll(&dice, 2));
    SCOPED_LOADED loaded = load_plain(context, &graph);
    spate_sssp_options weighted = {sizeof weighted, roll(&dice, 4) ? 0 : roll(&dice, 200) / 10.0,
                                   (spate_precision)(roll(&dice, 4) == 0)};
    hooks.fewest_saved = 1;
    const spate_routes_result *routes =
        route_all_to(loaded.searcher, graph.vertices - 1 - roll(&dice, 30), &weighted);
    for (uint64_t i = (uint64_t)context->team.rank; i < routes->count;
         i += (uint64_t)context->team.size)
      check_pair(&graph, (spate_query)SPATE_QUERY_INIT, &weighted, routes, i);
  }
}

/* Added up from the target, the route of four edges is a little over 0.6. From the source it ties,
 * and has the lighter last edge. */
RANK_TEST(routes, may_pass_what_is_farther_than_their_source) {
  struct plain_graph graph = line_graph(5);
  add_edge(&graph, 0, 4);
  graph.weights = (double[]){0, 0.3, 0.2, 0.1, 0.6};
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_sssp_options weighted = SPATE_SSSP_OPTIONS_INIT;
  spate_routes_options options = {sizeof options, &(spate_vertex){0}, &(spate_vertex){4}, 1,
                                  &weighted};
  const spate_routes_result *routes;
  hooks.fewest_saved = 1;
  CHECK_OK(spate_routes(loaded.searcher, NULL, &options, &routes));
  CHECK(routes->distances[0] == 0.6 && routes->lengths[0] == 4);
}

RANK_TEST(routes, that_all_tie_are_left_to_searches) {
  struct plain_graph graph = town(&(struct dice){1}, 40, 40, BY_DIRECTION, true);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_sssp_options weighted = SPATE_SSSP_OPTIONS_INIT;
  SCOPED_SEARCHER copies = load_copies(loaded.graph, graph.direction, 1);
  hooks.fewest_saved = 1500;
  const spate_routes_result *routes = route_all_to(copies, 0, &weighted);
  for (uint32_t source = 0; source < routes->count; source += 37)
    check_pair(&graph, (spate_query)SPATE_QUERY_INIT, &weighted, routes, source);
}

/* By processor time, against the same job by hops, with a wide margin. */
RANK_TEST(routes, to_one_target_grow_as_the_graph_does) {
  static const struct {
    uint32_t width;
    enum streets streets;
  } CASES[] = {{1, TIMES},      {1, TIMES_OR_ZERO},   {1, HALF_UNITS},     {250, TIMES},
               {250, ONE_TIME}, {250, WHOLE_OR_ZERO}, {250, TIMES_OR_ZERO}};
  bool alone = context->team.size == 1;
  uint32_t vertices = alone && !context->device.is_gpu ? 100000 : 1000;
  hooks.fewest_saved = 64;
  for (uint32_t i = 0; i < COUNT_OF(CASES); i++) {
    struct dice dice = {mix_u64(i)};
    struct plain_graph graph =
        town(&dice, CASES[i].width, vertices / CASES[i].width, CASES[i].streets, true);
    SCOPED_LOADED loaded = load_plain(context, &graph);
    spate_sssp_options weighted = SPATE_SSSP_OPTIONS_INIT;
    const spate_routes_result *routes;
    double seconds[2];
    for (int by_weight = 0; by_weight < 2; by_weight++) {
      clock_t start = clock();
      routes = route_all_to(loaded.searcher, vertices - 1, by_weight ? &weighted : NULL);
      seconds[by_weight] = (double)(clock() - start) / CLOCKS_PER_SEC;
    }
    CHECK_THAT(!alone || seconds[1] < 30 * seconds[0] + 3, "case %u took %g s, against %g", i,
               seconds[1], seconds[0]);
    for (uint32_t source = 0; source < vertices; source += vertices / 3 + 7)
      check_pair(&graph, (spate_query)SPATE_QUERY_INIT, &weighted, routes, source);
  }
}

/* The validated path by hops is traced through its tree, as every path by weight is. */
RANK_TEST(routes, a_path_outgrows_its_first_room) {
  enum { LENGTH = 1100 };
  struct plain_graph graph = weighted_line(LENGTH + 1, 2);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_query query = QUERY_FROM(0);
  query.validates = true;
  for (int weighted = 0; weighted < 2; weighted++) {
    const spate_path_result *path;
    CHECK_OK(weighted ? spate_weighted_path(loaded.searcher, &query, NULL, LENGTH, &path)
                      : spate_path(loaded.searcher, &query, LENGTH, &path));
    CHECK(path->length == LENGTH && path->vertices[0] == 0);
    for (int step = 1; step <= LENGTH; step++)
      CHECK(path->vertices[step] == step && path->weights[step] == 2 && path->ways[step] == 1);
  }
}

RANK_TEST(routes, refuse_what_makes_no_sense) {
  struct plain_graph graph = weighted_line(4, 3e38F);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  const spate_vertex ends[] = {0, 3, 4};
  const spate_routes_result *routes;
  spate_query query = QUERY_FROM(0);
  spate_routes_options options = {sizeof options, ends, ends + 1, 2};
  hooks.near_far_slots = 1;
  CHECK_REFUSED(spate_routes(loaded.searcher, NULL, &options, &routes), "target 4 is not among");
  options.count = 1;
  CHECK_REFUSED(spate_routes(loaded.searcher, &query, &options, &routes), "the query takes none");
  options.weighted =
      &(spate_sssp_options){sizeof *options.weighted, .precision = SPATE_PRECISION_SINGLE};
  CHECK_REFUSED(spate_routes(loaded.searcher, NULL, &options, &routes), "too large to add up");
  options.weighted = NULL;
  options.sources += context->team.rank == 1;
  if (context->team.size > 1)
    CHECK_REFUSED(spate_routes(loaded.searcher, NULL, &options, &routes), "the same pairs");
  options.sources = ends;
  CHECK_OK(spate_routes(loaded.searcher, NULL, &options, &routes));
  options.sources = routes->targets; /* which the next query forgets */
  options.targets = routes->targets;
  CHECK_OK(spate_routes(loaded.searcher, NULL, &options, &routes));
  CHECK(routes->sources[0] == 3 && routes->lengths[0] == 0);
}

RANK_TEST(routes, validator_sees_a_wrong_length_or_distance) {
  static const struct route claims[] = {{3, 4}, {3, 3.5}, {3, 4.5}, {2, 4}, {NO_ROUTE, INFINITY}};
  struct plain_graph graph = weighted_line(4, 2);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_searcher *searcher = loaded.searcher;
  SCOPED_POOL(pool);
  stored_index ends[] = {0, 2};
  bit_id target;
  struct route claim;
  struct routing routing = {.metric = {true, .options = SPATE_SSSP_OPTIONS_INIT},
                            .count = 1,
                            .sources = ends,
                            .targets = ends + 1,
                            .places = ends,
                            .routes = &claim,
                            .run_count = 1,
                            .runs = &(struct pair_run){0, 1}};
  const struct numbering *numbering = &searcher->sharded.numbering;
  CHECK_OK(spread_share(context, &numbering->by_stored, numbering->id_of, ends[1], &target));
  CHECK_OK(DEVICE_COPY(&context->device, &pool, routing.target_ids, &target, 1));
  CHECK_OK(query_take_for_jobs(searcher, "routes", NULL));
  CHECK_OK(metric_load(searcher, &routing.metric));
  for (size_t i = 0; i < COUNT_OF(claims); i++) {
    claim = claims[i];
    CHECK_EQUAL(team_finish(&context->team, routes_validate(searcher, &routing)),
                i ? SPATE_ERROR_VALIDATION : SPATE_OK);
  }
}
