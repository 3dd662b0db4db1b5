/* Components on the shapes that are hard for them, and their validation. */
#include "src/algorithms/components/components.h"
#include "base/hooks.h"
#include "tests/algorithms/checks.h"

ROUTED_SUITE(components)

enum shape {
  SHUFFLED_PATH,
  SORTED_PATH,
  STARS,
  TINY_PIECES,
  DENSE_GIANT,
  CLIQUES,
  HUB_WITH_TAIL,
  SMALL_STARS,
  SHAPES,
};

static void add_shape(struct plain_graph *graph, enum shape shape, struct dice *dice) {
  uint32_t vertices = graph->vertices;
  for (uint32_t v = 1; v < vertices; v++) {
    if (shape == SHUFFLED_PATH || shape == SORTED_PATH || (shape == TINY_PIECES && roll(dice, 3)))
      add_edge(graph, v - 1, v);
    if (shape == STARS && v >= 3)
      add_edge(graph, v, v % 3);
    if (shape == SMALL_STARS && v % 600)
      add_edge(graph, v - v % 600, v);
    if (shape == HUB_WITH_TAIL)
      add_edge(graph, v < vertices / 4 ? 0 : v - 1, v);
    for (uint32_t k = 0; shape == DENSE_GIANT && v < vertices / 8 * 7 && k < 12; k++)
      add_edge(graph, v, roll(dice, vertices / 8 * 7));
    /* Paths that hang on the giant by an arc either way, or do not. */
    if (shape == DENSE_GIANT && v >= vertices / 8 * 7 && roll(dice, 8)) {
      uint32_t other = roll(dice, 8) ? v - 1 : roll(dice, vertices / 2);
      add_edge(graph, v % 2 ? v : other, v % 2 ? other : v);
    }
    for (uint32_t other = v - v % 25; shape == CLIQUES && other < v; other++)
      add_edge(graph, v, other);
  }
}

static struct plain_graph make_shape(enum shape shape, uint32_t vertices, struct dice *dice) {
  struct plain_graph graph = plain_graph(vertices, 13 * vertices);
  add_shape(&graph, shape, dice);
  if (shape != SORTED_PATH && shape != HUB_WITH_TAIL)
    shuffle_vertices(&graph, dice);
  return graph;
}

RANK_TEST(components, match_the_oracle_on_hard_shapes) {
  uint64_t round_bytes = context->team.round_bytes;
  for (uint32_t seed = 0; seed < by_cost(context, 6 * SHAPES, 2 * SHAPES, SHAPES); seed++) {
    struct dice dice = {mix_u64(100 * (uint64_t)context->team.size + seed)};
    struct plain_graph graph = make_shape(seed % SHAPES, 7000 + roll(&dice, 100), &dice);
    graph.undirected = (seed + seed / SHAPES + (uint32_t)context->team.size / 4) % 2;
    spate_vertex avoided[20];
    spate_query query = {.size = sizeof query, .avoid = avoided};
    if (roll(&dice, 3) == 0) {
      add_kinds(&graph, &dice);
      query.allow_mask = 1 + roll(&dice, 15);
      for (; query.avoid_count < COUNT_OF(avoided); query.avoid_count++)
        avoided[query.avoid_count] = roll(&dice, graph.vertices);
    }
    graph.direction = (spate_direction)roll(&dice, 2);
    SCOPED_LOADED loaded = load_plain(context, &graph);
    if (seed % 3 == 1 && !shares_a_card(context))
      context->team.round_bytes = 1 << 14; /* many batches, and several rounds for each */
    check_components(loaded.searcher, &graph, query);
    hooks.gathered_trees = roll(&dice, 2) * roll(&dice, 300); /* rounds first, or only rounds */
    if (context->team.size > 1)
      check_components(loaded.searcher, &graph, query);
    hooks.gathered_trees = NO_HOOK;
    context->team.round_bytes = round_bytes;
  }
}

/* A few pieces of random sizes and densities, some with a hub, and some edges between them. */
static struct plain_graph make_mixture(uint32_t vertices, struct dice *dice) {
  struct plain_graph graph = plain_graph(vertices, 9 * vertices + 8);
  for (uint32_t first = 0, count; first < vertices; first += count) {
    count = 1 + roll(dice, vertices - first);
    uint32_t tries = roll(dice, 9);
    uint32_t reach = roll(dice, 2) ? count : 1 + roll(dice, 9);
    bool has_hub = roll(dice, 4) == 0;
    for (uint32_t v = 0; v < count; v++) {
      uint32_t ends[2] = {first, first + v};
      uint32_t way = roll(dice, 2);
      if (has_hub)
        add_edge(&graph, ends[way], ends[!way]);
      for (uint32_t k = 0; k < tries; k++)
        if (roll(dice, 4))
          add_edge(&graph, first + v,
                   first + (v + count - reach / 3 % count + roll(dice, reach)) % count);
    }
  }
  add_random_edges(&graph, dice, roll(dice, 8));
  if (roll(dice, 2))
    shuffle_vertices(&graph, dice);
  return graph;
}

RANK_TEST(components, weak_and_strong_match_the_oracles_on_random_mixtures) {
  uint64_t round_bytes = context->team.round_bytes;
  for (uint32_t seed = 0; seed < by_cost(context, 24, 6, 2); seed++) {
    struct dice dice = {mix_u64(10000 * (uint64_t)context->team.size + seed)};
    struct plain_graph graph = make_mixture(1 + roll(&dice, 8U << roll(&dice, 11)), &dice);
    graph.undirected = roll(&dice, 4) == 0;
    graph.direction = (spate_direction)roll(&dice, 2);
    if (roll(&dice, 2))
      add_kinds(&graph, &dice);
    SCOPED_LOADED loaded = load_plain(context, &graph);
    for (int again = 0; again < 2; again++) {
      spate_vertex avoided[4] = {0, roll(&dice, graph.vertices), roll(&dice, graph.vertices),
                                 graph.vertices - 1};
      spate_query query = {
          .size = sizeof query, .avoid = avoided, .avoid_count = roll(&dice, 2) * roll(&dice, 5)};
      query.allow_mask = graph.kinds ? 1 + roll(&dice, 15) : 0;
      context->team.round_bytes = roll(&dice, 2) ? round_bytes : 1024 + 4ULL * graph.vertices;
      hooks.gathered_trees = roll(&dice, 2) ? NO_HOOK : roll(&dice, 2) * roll(&dice, 300);
      hooks.floods_own = roll(&dice, 2);
      check_components(loaded.searcher, &graph, query);
      check_strong(loaded.searcher, plain_strong(&graph, &query), query);
    }
    hooks.gathered_trees = hooks.floods_own = NO_HOOK;
    context->team.round_bytes = round_bytes;
  }
}

/* From any seed, the search for a giant fails with a push of the second hub. A GPU cuts that row
 * into pieces, which must be gone from its queue when the ranks grow their forests. */
RANK_TEST(components, forget_the_long_rows_of_a_failed_search_for_a_giant) {
  enum { PIECES = 10 };
  uint32_t size = 300 * min_u32((uint32_t)context->team.size, 3);
  struct plain_graph graph = plain_graph(PIECES * size, 3 * PIECES * size);
  for (uint32_t v = 0; v < graph.vertices; v++) {
    uint32_t hub = v - v % size;
    add_edge(&graph, hub, v);
    add_edge(&graph, v, hub);
    add_edge(&graph, hub + 1, v);
  }
  shuffle_vertices(&graph, &(struct dice){1});
  SCOPED_LOADED loaded = load_plain(context, &graph);
  check_components(loaded.searcher, &graph, (spate_query){0});
}

RANK_TEST(components, take_few_rounds) {
  const enum shape shapes[] = {SHUFFLED_PATH, HUB_WITH_TAIL};
  for (size_t i = 0; i < COUNT_OF(shapes); i++) {
    struct dice dice = {i};
    struct plain_graph graph = make_shape(shapes[i], 1 << 17, &dice);
    graph.direction = SPATE_DIRECTION_UNDIRECTED;
    SCOPED_LOADED loaded = load_plain(context, &graph);
    const spate_components_result *result;
    CHECK_OK(spate_components(loaded.searcher, NULL, &result));
    CHECK(result->components == 1 && result->largest == graph.vertices);
    CHECK(components_of(loaded.searcher)->rounds <= 17);
  }
}

RANK_TEST(components, validation_refuses_every_kind_of_wrong_answer) {
  const stored_index right[8] = {0, 1, 0, 1, 4, 0, NO_VERTEX, 7};
  const stored_index wrong[][8] = {
      {0, 1, 0, 1, 4, 5, NO_VERTEX, 7},         /* split */
      {0, 0, 0, 0, 4, 0, NO_VERTEX, 7},         /* merged */
      {0, 3, 0, 3, 4, 0, NO_VERTEX, 7},         /* misnamed */
      {0, 1, 0, 1, 4, 0, NO_VERTEX, 0},         /* joined through the avoided vertex */
      {0, 1, 0, 1, 4, 0, 6, 7},                 /* which has a label */
      {0, 1, 0, 1, NO_VERTEX, 0, NO_VERTEX, 7}, /* and another has none */
  };
  const uint32_t edges[][2] = {{5, 0}, {5, 2}, {3, 1}, {5, 6}, {6, 7}};
  struct plain_graph graph = listed_graph(8, edges, COUNT_OF(edges));
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_searcher *searcher = loaded.searcher;
  check_components(searcher, &graph, (spate_query){.avoid = &(spate_vertex){6}, .avoid_count = 1});
  CHECK_OK(validate_claim(searcher, false, right, 4, 3));
  CHECK_INVALID(validate_claim(searcher, false, right, 5, 3), "miscounted");
  CHECK_INVALID(validate_claim(searcher, false, right, 4, 2), "miscounted");
  for (size_t i = 0; i < COUNT_OF(wrong); i++)
    CHECK_INVALID(validate_claim(searcher, false, wrong[i], 4, 3), "the label of");
}
