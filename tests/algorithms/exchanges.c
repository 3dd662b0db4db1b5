/* Searches that ranks share, by all-gather or between peers: relays, overflows and pauses. */
#include "src/algorithms/bfs/tree.h"
#include "tests/algorithms/checks.h"

RANK_SUITE(exchanges)
PEER_TEST(exchanges, ranks_as_peers)
SUITE_BODY(exchanges)

/* Ranks that share a card take milliseconds for a level, so the graphs are just deep enough. */
enum { WIDTH = 160, DEPTH = 14 };

/* Layers with random arcs from each to the next, and a few that lead back. */
static struct plain_graph layers(struct dice *dice, uint32_t width, uint32_t depth) {
  enum { PAIRS = 30000, DEGREE = 4 };
  uint32_t vertices = width * depth;
  struct plain_graph graph = plain_graph(vertices + 2 * PAIRS, (DEGREE + 1) * vertices + PAIRS);
  /* A step of 3,607 scatters the layers over the ranks, among pairs that make the bitset long. */
  uint32_t count = graph.vertices;
  uint64_t step = 3607;
  for (uint32_t vertex = 0; vertex + width < vertices; vertex++) {
    uint32_t from = (uint32_t)(vertex * step % count);
    for (uint32_t k = 0; k < DEGREE; k++)
      add_edge(&graph, from,
               (uint32_t)(((vertex / width + 1) * width + roll(dice, width)) * step % count));
    add_edge(&graph, from, (uint32_t)(roll(dice, vertex + 1) * step % count));
  }
  for (uint32_t vertex = vertices; vertex < count; vertex += 2)
    add_edge(&graph, (uint32_t)(vertex * step % count), (uint32_t)((vertex + 1) * step % count));
  return graph;
}

static void ask_in_every_way(spate_searcher *searcher, const struct plain_graph *graph) {
  spate_query query = {sizeof query, (const spate_vertex[]){0, 3607}, 1};
  check_bfs(searcher, graph, query);
  struct plain_tree tree = plain_bfs(graph, &query);
  CHECK(tree.max_depth >= DEPTH - 1);
  spate_vertex middle[8];
  for (uint32_t vertex = 0, count = 0; count < COUNT_OF(middle); vertex++)
    if (tree.depths[vertex] == 6 + count % 2)
      middle[count++] = vertex;
  const spate_path_result *path;
  CHECK_OK(spate_path(searcher, &query, middle[1], &path));
  CHECK_EQUAL(path->length, 7);

  query.source_count = 2;
  query.allow_mask = 0x7;
  query.avoid = middle;
  query.stop_at = middle + 4;
  query.avoid_count = query.stop_count = 4;
  query.max_depth = DEPTH - 3;
  check_bfs(searcher, graph, query);
}

static struct plain_graph layers_with_kinds(uint64_t seed) {
  struct dice dice = {seed};
  struct plain_graph graph = layers(&dice, WIDTH, DEPTH);
  add_kinds(&graph, &dice);
  return graph;
}

RANK_TEST(exchanges, relays_obey_masks_targets_and_limits) {
  hooks.relay_after = 1;
  struct plain_graph graph = layers_with_kinds(1);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  ask_in_every_way(loaded.searcher, &graph);
}

RANK_TEST(exchanges, survive_full_segments_and_full_records) {
  hooks.relay_after = 1;
  hooks.relay_blocks = 2;
  hooks.relay_capacity = 2;
  hooks.levels_per_launch = 5;
  /* A broom: a handle that is relayed, and bristles that no segment holds. */
  enum { HANDLE = 3, BRISTLES = 100, VERTICES = 40000 };
  struct plain_graph graph = plain_graph(VERTICES, VERTICES);
  for (uint32_t vertex = 0; vertex < HANDLE + BRISTLES; vertex++)
    add_edge(&graph, min_u32(vertex, HANDLE), vertex + 1);
  add_path(&graph, HANDLE + BRISTLES, HANDLE + BRISTLES + 7);
  for (uint32_t vertex = 1000; vertex < VERTICES; vertex += 2)
    add_edge(&graph, vertex, vertex + 1);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  check_bfs(loaded.searcher, &graph, QUERY_FROM(0));
  if (!latest_tree(loaded.searcher)->traversal->resident_state)
    CHECK(spate_bfs_get_level(loaded.searcher, HANDLE)->programs >> PROGRAM_POPCOUNT & 1);
}

/* The roots' neighbours are more than a slice has words, and lie on the last rank. A ring
 * around them is so even that the vertices are cut into runs. */
RANK_TEST(exchanges, send_a_bitset_when_a_list_outgrows_the_slice) {
  enum { VERTICES = 100000 };
  uint32_t fan = VERTICES / 32 * 45 / 100;
  struct plain_graph graph = plain_graph(VERTICES, 3 * VERTICES + fan);
  for (uint32_t i = 0; i < 3 * VERTICES; i++)
    add_edge(&graph, i / 3, (i / 3 + 1 + i % 3) % VERTICES);
  /* Several sources, as one row of this length would have the vertices ordered by degree. */
  const spate_vertex roots[] = {0, 64, 128, 192, 256, 320};
  for (uint32_t i = 0; i < fan; i++)
    add_edge(&graph, (uint32_t)roots[i % COUNT_OF(roots)], VERTICES - 1 - i);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_query query = {sizeof query, roots, COUNT_OF(roots)};
  query.max_depth = 1;
  check_bfs(loaded.searcher, &graph, query);
  CHECK_EQUAL(levels_with(loaded.searcher, PROGRAM_POPCOUNT), context->team.size > 2);
}

RANK_TEST(exchanges, serve_pulls_and_steps_on_a_skewed_graph) {
  struct dice dice = {3};
  struct plain_graph graph = plain_graph(9001, 120000);
  for (uint32_t i = 0; i < graph.capacity; i++)
    add_edge(&graph, roll(&dice, 1 + roll(&dice, 1 + roll(&dice, 1 + roll(&dice, graph.vertices)))),
             roll(&dice, graph.vertices));
  add_kinds(&graph, &dice);
  graph.direction = SPATE_DIRECTION_UNDIRECTED;
  SCOPED_LOADED loaded = load_plain(context, &graph);
  CHECK(loaded.searcher->sharded.numbering.skewed);
  spate_query query = QUERY_FROM(8000);
  for (query.strategy = SPATE_STRATEGY_AUTO; query.strategy <= SPATE_STRATEGY_DENSE;
       query.strategy++) {
    query.allow_mask = query.strategy == SPATE_STRATEGY_QUEUE ? 0x3 : 0;
    check_bfs(loaded.searcher, &graph, query);
  }
  query.strategy = SPATE_STRATEGY_AUTO;
  check_step(loaded.searcher, &graph, query);
}

RANK_TEST(exchanges, keep_a_launch_graph_for_the_next_search) {
  struct dice dice = {4};
  struct plain_graph graph = layers(&dice, 4, 40);
  struct loaded loaded = load_plain(context, &graph);
  const spate_plan_cache_info *counts = spate_searcher_get_plan_cache(loaded.searcher);
  check_bfs(loaded.searcher, &graph, QUERY_FROM(0));
  spate_plan_cache_info before = *counts;
  CHECK_EQUAL(before.graphs, context->info.exchange == SPATE_EXCHANGE_NCCL &&
                                 !getenv("NCCL_GRAPH_MIXING_SUPPORT"));
  check_bfs(loaded.searcher, &graph, QUERY_FROM(3607));
  CHECK(counts->misses == before.misses && counts->saved_seconds > before.saved_seconds);
  unload(&loaded);
  CHECK_EQUAL(context->plan_cache->counts.graphs, 0);
}

Test(exchanges, gpu_nccl_gets_no_launch_graph_where_it_cannot_mix_them) {
  setenv("NCCL_GRAPH_MIXING_SUPPORT", "0", 1);
  launch_suite(ON_NCCL(2), "exchanges/keep_a_launch_graph_for_the_next_search");
}

DEVICE_SUITE(one_device)

RANK_TEST(one_device, runs_shards_in_turn_and_at_once) {
  hooks.relay_after = 1;
  struct plain_graph graph = layers_with_kinds(5);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  static const uint32_t shard_counts[] = {1, 2, 3, 7, MOST_PEERS};
  for (size_t i = 0; i < COUNT_OF(shard_counts); i++) {
    for (int at_once = 0; at_once <= context->device.is_gpu; at_once++) {
      SCOPED_SEARCHER searcher = NULL;
      CHECK_OK(searcher_create(loaded.graph, NULL, shard_counts[i], &searcher));
      searcher->between_peers = at_once;
      ask_in_every_way(searcher, &graph);
    }
  }
}
