/* Strong components against a textbook search, on the shapes that are hard for them, and their
 * validation. */
#include "src/algorithms/strong/strong.h"
#include "base/hooks.h"
#include "tests/algorithms/checks.h"
#include "tests/algorithms/condensation.h"

ROUTED_SUITE(strong)

enum shape {
  SPARSE,
  BOW_TIE,
  MESH,
  HUBS,
  CHAIN_OF_RINGS,
  RING,
  DOWNHILL_MESH,
  PATH,
  DENSE,
  DECOY,
  SHAPES
};

enum { MESH_WIDTH = 40, RING_VERTICES = 3, DECOY_ARCS = 600 };

static void add_either_way(struct plain_graph *graph, uint32_t from, uint32_t to, bool turned) {
  add_edge(graph, turned ? to : from, turned ? from : to);
}

static void add_edges_of(struct plain_graph *graph, enum shape shape, uint32_t v,
                         struct dice *dice) {
  uint32_t vertices = graph->vertices;
  bool is_mesh = shape == MESH || shape == DOWNHILL_MESH;
  if (shape == RING || (v && (shape == PATH || shape == CHAIN_OF_RINGS)))
    add_edge(graph, (v + vertices - 1) % vertices, v);
  if (shape == CHAIN_OF_RINGS && v % RING_VERTICES == RING_VERTICES - 1)
    add_edge(graph, v, v + 1 - RING_VERTICES);
  if (is_mesh && v % MESH_WIDTH)
    add_either_way(graph, v - 1, v, shape == MESH && roll(dice, 2));
  if (is_mesh && v >= MESH_WIDTH)
    add_either_way(graph, v - MESH_WIDTH, v, shape == MESH && roll(dice, 2));
  for (uint32_t k = 0; k < (shape == SPARSE ? 3U : shape == DENSE ? 12U : 0); k++)
    if (roll(dice, 2))
      add_edge(graph, v, roll(dice, 8) ? roll(dice, vertices) : v);
  /* The one hub has the most arcs in and out, but they are from sources and to sinks. */
  if (shape == DECOY && v && v < DECOY_ARCS)
    add_either_way(graph, 0, v, v % 2);
  for (uint32_t k = 0; shape == DECOY && v >= DECOY_ARCS && k < 6; k++)
    add_edge(graph, v, DECOY_ARCS + roll(dice, vertices - DECOY_ARCS));
  /* No edge leads to an earlier third, and only the middle one is dense. */
  for (uint32_t k = 0; shape == BOW_TIE && k < (v * 3 / vertices == 1 ? 28U : 2U); k++) {
    uint32_t first = v * 3 / vertices * (vertices / 3 + 1);
    add_edge(graph, v, first + roll(dice, 1 + roll(dice, vertices - first)));
  }
  for (uint32_t hub = 0; shape == HUBS && hub < 3; hub++)
    if (v > 3 && roll(dice, 8))
      add_either_way(graph, hub, v, hub == 2 ? roll(dice, 8) == 0 : hub == 1);
}

static struct plain_graph make_shape(enum shape shape, uint32_t vertices, bool shuffled,
                                     struct dice *dice) {
  struct plain_graph graph =
      plain_graph(vertices, (shape == BOW_TIE || shape >= DENSE ? 12 : 3) * vertices);
  for (uint32_t v = 0; v < vertices; v++)
    add_edges_of(&graph, shape, v, dice);
  if (shuffled)
    shuffle_vertices(&graph, dice);
  return graph;
}

RANK_TEST(strong, match_tarjan_on_hard_shapes) {
  uint64_t round_bytes = context->team.round_bytes;
  for (uint32_t seed = 0; seed < by_cost(context, 8 * SHAPES, SHAPES + 4, HUBS + 1); seed++) {
    struct dice dice = {mix_u64(100 * (uint64_t)context->team.size + seed)};
    enum shape shape = seed % SHAPES;
    uint32_t vertices = shape == HUBS ? 12000 : by_cost(context, 4000, 800, 200);
    struct plain_graph graph = make_shape(shape, vertices + roll(&dice, 99), roll(&dice, 2), &dice);
    spate_vertex avoided[8];
    spate_query query = {.avoid = avoided};
    if ((seed + seed / SHAPES) % 2) {
      add_kinds(&graph, &dice);
      for (uint32_t i = 0; i < graph.edges; i++)
        graph.kinds[i] |= roll(&dice, 4) != 0;
      query.allow_mask = 1 + 2 * roll(&dice, 8);
      for (; query.avoid_count < COUNT_OF(avoided); query.avoid_count++)
        avoided[query.avoid_count] = roll(&dice, graph.vertices);
    }
    graph.direction = (spate_direction)roll(&dice, 2);
    SCOPED_LOADED loaded = load_plain(context, &graph);
    if (seed % 3 != 1) /* labels cross in many pieces, and little is left to one rank */
      context->team.round_bytes =
          shape == HUBS ? 1 << 17 : by_cost(context, 1 << 14, 1 << 14, 1 << 12);
    hooks.floods_own = roll(&dice, 2); /* as a GPU does */
    const spate_vertex *labels = plain_strong(&graph, &query);
    check_strong(loaded.searcher, labels, query);
    check_condensation(loaded.searcher, &graph, &query, labels);
    check_sizes(loaded.searcher, labels);
    hooks.floods_own = NO_HOOK;
    context->team.round_bytes = round_bytes;
  }
}

RANK_TEST(strong, cope_with_no_edges_and_are_the_weak_ones_both_ways) {
  static const uint32_t edges[][2] = {{4, 1}, {1, 4}, {2, 2}, {2, 1}};
  static const struct {
    size_t edges;
    spate_direction direction;
    spate_vertex labels[5];
  } cases[] = {{0, SPATE_DIRECTION_FORWARD, {0, 1, 2, 3, 4}},
               {4, SPATE_DIRECTION_FORWARD, {0, 1, 2, 3, 1}},
               {4, SPATE_DIRECTION_UNDIRECTED, {0, 1, 1, 3, 1}}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    struct plain_graph graph = listed_graph(5, edges, cases[i].edges);
    graph.direction = cases[i].direction;
    SCOPED_LOADED loaded = load_plain(context, &graph);
    check_strong(loaded.searcher, cases[i].labels, (spate_query){0});
    check_condensation(loaded.searcher, &graph, &(spate_query){0}, cases[i].labels);
    check_sizes(loaded.searcher, cases[i].labels);
    check_strong(loaded.searcher, cases[0].labels, (spate_query){.allows_none = true});
  }
}

RANK_TEST(strong, chains_take_few_rounds) {
  uint64_t round_bytes = context->team.round_bytes;
  uint32_t rings = by_cost(context, 1 << 16, 1 << 11, 1 << 8);
  uint32_t vertices = RING_VERTICES * rings;
  for (uint32_t shuffled = context->team.size > 1; shuffled < 2; shuffled++) {
    struct plain_graph graph = make_shape(CHAIN_OF_RINGS, vertices, shuffled, &(struct dice){7});
    SCOPED_LOADED loaded = load_plain(context, &graph);
    const spate_components_result *result;
    context->team.round_bytes = 32ULL * vertices; /* too little for one rank to finish early */
    CHECK_OK(spate_strong_components(loaded.searcher, NULL, &result));
    CHECK(result->components == rings && result->largest == RING_VERTICES);
    uint64_t rounds = components_of(loaded.searcher)->rounds;
    CHECK_THAT(rounds <= 2ULL * bit_width(vertices) * bit_width(vertices), "%lu rounds", rounds);
    context->team.round_bytes = round_bytes;
  }
}

/* Each is too large for rank 0, and has a step of its own: the giant, a second pivot, the ranks'
 * own components, and a pass for each two ranks. */
RANK_TEST(strong, giants_and_ordered_meshes_take_no_floods_between_ranks) {
  uint64_t round_bytes = context->team.round_bytes;
  for (uint32_t i = 0; i < 4; i++) {
    enum shape shape = (enum shape[]){DENSE, DECOY, MESH, DOWNHILL_MESH}[i];
    uint32_t vertices = (shape >= DENSE ? 1500 : 4000) * (uint32_t)context->team.size;
    struct plain_graph graph = make_shape(shape, vertices, false, &(struct dice){5});
    SCOPED_LOADED loaded = load_plain(context, &graph);
    const spate_components_result *result;
    context->team.round_bytes = 12ULL * vertices;
    const spate_vertex *expected = plain_strong(&graph, &(spate_query){0});
    spate_vertex *labels = test_array(vertices, sizeof *labels);
    for (hooks.floods_own = 0; hooks.floods_own < 2; hooks.floods_own++) {
      CHECK_OK(spate_strong_components(loaded.searcher, NULL, &result));
      CHECK(context->team.size == 1 || components_of(loaded.searcher)->rounds == 0);
      CHECK_OK(spate_components_read(loaded.searcher, 0, vertices, labels));
      CHECK(memcmp(labels, expected, vertices * sizeof *labels) == 0);
    }
    hooks.floods_own = NO_HOOK;
    context->team.round_bytes = round_bytes;
  }
}

RANK_TEST(strong, validation_refuses_every_kind_of_wrong_answer) {
  const stored_index right[8] = {0, 1, 0, 1, 4, 0, NO_VERTEX, 7};
  const struct {
    stored_index labels[8];
    const char *fault;
  } wrong[] = {
      {{0, 1, 0, 3, 4, 0, NO_VERTEX, 7}, "on a cycle"},
      {{0, 1, 0, 1, 4, 5, NO_VERTEX, 7}, "does not reach its label"}, /* only through another */
      {{0, 0, 0, 0, 4, 0, NO_VERTEX, 7}, "does not reach its label"},
      {{0, 1, 0, 1, 0, 0, NO_VERTEX, 7}, "is not reached from its label"},
      {{0, 1, 0, 1, 4, 0, NO_VERTEX, 0}, "is not reached from its label"}, /* but for the avoided */
      {{0, 3, 0, 3, 4, 0, NO_VERTEX, 7}, "index 1 is not labelled"},
      {{0, 1, 0, 1, 4, 2, NO_VERTEX, 7}, "index 5 is not labelled"},
      {{0, 1, 0, 1, 4, 0, 6, 7}, "index 6 is not labelled"},
      {{0, 1, 0, 1, NO_VERTEX, 0, NO_VERTEX, 7}, "index 4 is not labelled"},
  };
  const uint32_t edges[][2] = {{0, 2}, {2, 5}, {5, 0}, {1, 3}, {3, 1}, {2, 3},
                               {4, 0}, {4, 4}, {5, 6}, {6, 7}, {7, 0}};
  struct plain_graph graph = listed_graph(8, edges, COUNT_OF(edges));
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_searcher *searcher = loaded.searcher;
  check_strong(searcher, (spate_vertex[]){0, 1, 0, 1, 4, 0, -1, 7},
               (spate_query){.avoid = &(spate_vertex){6}, .avoid_count = 1});
  CHECK_OK(validate_claim(searcher, true, right, 4, 3));
  CHECK_INVALID(validate_claim(searcher, true, right, 5, 3), "miscounted");
  CHECK_INVALID(validate_claim(searcher, true, right, 4, 2), "miscounted");
  for (size_t i = 0; i < COUNT_OF(wrong); i++)
    CHECK_INVALID(validate_claim(searcher, true, wrong[i].labels, 4, 3), wrong[i].fault);
}

/* On several ranks, this wave is deep enough to be handed to one. */
RANK_TEST(strong, validation_finds_a_cycle_at_the_end_of_a_long_path) {
  enum { VERTICES = 1000 };
  struct plain_graph graph = plain_graph(VERTICES, VERTICES);
  stored_index labels[VERTICES];
  for (uint32_t i = 0; i < VERTICES; i++) {
    add_edge(&graph, i * 381 % VERTICES, (i + 1 < VERTICES ? i + 1 : i - 1) * 381 % VERTICES);
    labels[i] = i;
  }
  SCOPED_LOADED loaded = load_plain(context, &graph);
  check_strong(loaded.searcher, plain_strong(&graph, &(spate_query){0}), (spate_query){0});
  CHECK_INVALID(validate_claim(loaded.searcher, true, labels, VERTICES, 1), "on a cycle");
}

RANK_TEST(strong, validation_refuses_every_kind_of_wrong_order) {
  const struct {
    uint32_t orders[6];
    const char *fault;
  } claims[] = {
      {{2, 0, 2, 1, NO_VERTEX, 3}, NULL},
      {{3, 1, 3, 2, NO_VERTEX, 0}, NULL},
      {{1, 0, 1, 2, NO_VERTEX, 3}, "index 3 has an arc to an earlier"},
      {{2, 0, 3, 1, NO_VERTEX, 3}, "does not have a number"},
      {{2, 0, 2, 1, NO_VERTEX, 0}, "does not have a number"},
      {{2, 0, 2, 1, NO_VERTEX, 4}, "index 5 does not have a number"},
      {{2, 0, 2, 1, 3, 3}, "does not have a number"},
  };
  const uint32_t edges[][2] = {{0, 2}, {2, 0}, {1, 3}, {3, 2}, {0, 4}, {4, 1}};
  struct plain_graph graph = listed_graph(6, edges, COUNT_OF(edges));
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_searcher *searcher = loaded.searcher;
  struct share slab = team_share(&context->team, graph.vertices);
  SCOPED_GRAPH condensation = NULL;
  CHECK_REFUSED(spate_components_add_order(searcher), "no components");
  CHECK_REFUSED(spate_components_add_sizes(searcher), "no components");
  CHECK_REFUSED(spate_components_graph(searcher, &condensation), "no components");
  check_strong(searcher, (spate_vertex[]){0, 1, 0, 3, -1, 5},
               (spate_query){.avoid = &(spate_vertex){4}, .avoid_count = 1});
  for (size_t i = 0; i < COUNT_OF(claims); i++) {
    SCOPED_POOL(pool);
    const uint32_t *orders =
        device_copy_of(context, &pool, claims[i].orders + slab.first, slab.count * sizeof *orders);
    spate_status status =
        team_finish(&context->team, order_validate(searcher, components_of(searcher), orders));
    if (claims[i].fault)
      CHECK_INVALID(status, claims[i].fault);
    else
      CHECK_OK(status);
  }
}

/* With a round between ranks for each link, this would outlast any time-out. */
RANK_TEST(strong, order_a_long_shuffled_chain) {
  uint32_t vertices = by_cost(context, 1 << 17, 1 << 16, 1 << 14);
  struct plain_graph graph = make_shape(PATH, vertices, true, &(struct dice){3});
  SCOPED_LOADED loaded = load_plain(context, &graph);
  const spate_components_result *result;
  spate_vertex *expected = test_array(vertices, sizeof *expected);
  for (uint32_t i = 0; i < graph.edges; i++)
    expected[graph.targets[i]] = i + 1;
  CHECK_OK(spate_strong_components(loaded.searcher, NULL, &result));
  CHECK_OK(spate_components_add_order(loaded.searcher));
  check_vertex_column(loaded.searcher, "order", expected);
}
