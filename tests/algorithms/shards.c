/* The partition, the exchange of frontiers, and the validator that watches both. */
#include "src/algorithms/bfs/tree.h"
#include "tests/algorithms/checks.h"

RANK_SUITE(shards)

RANK_TEST(shards, are_balanced_by_edges) {
  for (spate_generator kind = SPATE_GENERATOR_KRON; kind <= SPATE_GENERATOR_GRID; kind++) {
    SCOPED_LOADED loaded =
        load_generated(context, (spate_generate_options){.generator = kind, .scale = 14});
    const spate_searcher_info *info = spate_searcher_get_info(loaded.searcher);
    CHECK_EQUAL(loaded.searcher->sharded.numbering.skewed, kind == SPATE_GENERATOR_KRON);
    CHECK(info->largest_shard_arcs * (uint64_t)context->team.size <= info->arcs * 105 / 100);
  }
}

RANK_TEST(shards, stay_even_when_many_vertices_point_at_a_few) {
  enum { USERS = 20000, ITEMS = 2000 };
  struct dice dice = {1};
  struct plain_graph graph = plain_graph(USERS + ITEMS, 8 * USERS);
  for (uint32_t i = 0; i < graph.capacity; i++)
    add_edge(&graph, i % USERS, USERS + roll(&dice, ITEMS));
  SCOPED_LOADED loaded = load_plain(context, &graph);
  uint64_t ranks = (uint64_t)context->team.size;
  CHECK(numbering_ids(&loaded.searcher->sharded.numbering) <= graph.vertices + 1024 * ranks);
  CHECK(loaded.searcher->info.largest_shard_arcs * ranks <= loaded.searcher->info.arcs * 105 / 100);
  spate_query query = QUERY_FROM(7);
  query.reproducible = true;
  check_bfs(loaded.searcher, &graph, query);
}

RANK_TEST(shards, stay_even_when_sources_and_sinks_alternate) {
  enum { PAIRS = 6000, DEGREE = 4, FAN = 600 };
  struct plain_graph graph = plain_graph(2 * PAIRS + 1 + FAN, DEGREE * PAIRS + FAN);
  for (uint32_t i = 0; i < DEGREE * PAIRS; i++)
    add_edge(&graph, i / DEGREE * 2, (i / DEGREE + i % DEGREE) % PAIRS * 2 + 1);
  for (uint32_t i = 1; i <= FAN; i++)
    add_edge(&graph, 2 * PAIRS, 2 * PAIRS + i);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  const spate_searcher_info *info = spate_searcher_get_info(loaded.searcher);
  CHECK(loaded.searcher->sharded.numbering.skewed);
  CHECK(info->largest_shard_arcs * (uint64_t)context->team.size <= info->arcs * 110 / 100);
}

RANK_TEST(shards, that_will_not_fit_are_refused_with_a_rank_count) {
  spate_generate_options options = {.size = sizeof options, .scale = 14};
  SCOPED_GRAPH graph = NULL;
  spate_searcher *searcher;
  const spate_estimate_result *estimate;
  const spate_searcher_options on_the_device = {sizeof on_the_device, .no_host_rows = true};
  context->team.round_bytes = 1 << 17;
  CHECK_OK(spate_graph_generate(context, &options, &graph));
  setenv("SPATE_MEMORY_BYTES", "1100000", 1);
  CHECK_FAILS(spate_searcher_create(graph, &on_the_device, &searcher), SPATE_ERROR_MEMORY,
              " ranks with that much each would do");
  spate_estimate_options asked = {
      .size = sizeof asked,
      .ranks = (uint32_t)strtoul(strrchr(spate_error_message(), ';') + 1, NULL, 10)};
  CHECK_OK(spate_estimate(context, graph, &asked, &estimate));
  CHECK(asked.ranks > 7 && estimate->device_bytes <= 1100000);
  setenv("SPATE_MEMORY_BYTES", "100000", 1);
  CHECK_FAILS(spate_searcher_create(graph, NULL, &searcher), SPATE_ERROR_MEMORY, "no rank count");
}

/* Pairs keep every vertex connected. The root's neighbours all lie at the far end, on one rank. */
RANK_TEST(shards, repeat_an_exchange_when_one_slot_overflows) {
  enum { VERTICES = 100000, FAN = 250 };
  struct plain_graph graph = plain_graph(VERTICES, VERTICES / 2 + FAN);
  for (uint32_t vertex = 0; vertex < VERTICES; vertex += 2)
    add_edge(&graph, vertex, vertex + 1);
  for (uint32_t i = 1; i < FAN; i++)
    add_edge(&graph, 0, VERTICES - 2 * i);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  check_bfs(loaded.searcher, &graph, QUERY_FROM(0));
  uint64_t ranks = (uint64_t)context->team.size;
  uint64_t bitset_bytes = ranks * slot_bytes(loaded.searcher->sharded.numbering.layout.slice_words);
  /* A slot has room for twice an even share, so two ranks cannot overflow. */
  CHECK_EQUAL(spate_bfs_get_level(loaded.searcher, 0)->exchanged_bytes > bitset_bytes, ranks > 2);
  uint64_t listed_bytes = spate_bfs_get_level(loaded.searcher, 2)->exchanged_bytes;
  CHECK(listed_bytes < bitset_bytes);
  CHECK_EQUAL(listed_bytes > 0, context->info.exchange != SPATE_EXCHANGE_NONE);
}

/* 0 - 1 - 2 - 3 and 0 - 4, with 5 - 6 apart. */
static struct loaded load_small_tree(spate_context *context) {
  static const uint32_t edges[][2] = {{0, 1}, {1, 2}, {2, 3}, {0, 4}, {5, 6}};
  struct plain_graph graph = listed_graph(7, edges, COUNT_OF(edges));
  graph.direction = SPATE_DIRECTION_UNDIRECTED;
  return load_plain(context, &graph);
}

RANK_TEST(shards, validator_sees_a_wrong_depth_or_parent) {
  static const struct {
    uint32_t vertex;
    struct visit visit;
    const char *cause;
  } corruptions[] = {
      {3, {4, 2}, "vertex 3 is too deep"},
      {3, {2, 2}, "vertex 3 is not one level below its parent 2"},
      {2, {2, 4}, "vertex 2 has no edge that may be followed from its parent 4"},
      {3, {3, 99}, "vertex 3 is not one level below"},
      {3, {NO_DEPTH, NO_VERTEX}, "vertex 3 is unreached, but an edge"},
      {5, {NO_DEPTH, 6}, "vertex 5 is unreached but has parent 6"},
      {4, {0, 4}, "vertex 4 is at depth 0 but is no source"},
      {0, {0, 1}, "vertex 0 is a source"},
  };
  SCOPED_LOADED loaded = load_small_tree(context);
  spate_searcher *searcher = loaded.searcher;
  spate_query query = QUERY_FROM(0);
  query.validates = true;
  for (size_t i = 0; i < COUNT_OF(corruptions); i++) {
    const spate_bfs_result *result;
    CHECK_OK(spate_bfs(searcher, &query, &result));
    const struct tree_slab *slab = &latest_tree(searcher)->slab;
    uint32_t index = spread_index(&slab->vertices, corruptions[i].vertex);
    if (index < slab->vertices.count) {
      device_copy(searcher->device, slab->depths + index, &corruptions[i].visit.depth,
                  sizeof(uint32_t));
      device_copy(searcher->device, slab->parents + index, &corruptions[i].visit.parent,
                  sizeof(uint32_t));
    }
    CHECK_INVALID(team_finish(&context->team, tree_validate(latest_tree(searcher), UINT32_MAX)),
                  corruptions[i].cause);
  }
}

RANK_TEST(shards, validator_sees_a_wrong_source) {
  /* Vertex 2 lies between the sources, and vertex 3 beyond source 1. */
  static const struct {
    stored_index vertex, parent, origin;
    const char *cause;
  } corruptions[] = {{2, 1, 1, "vertex 2 is as near to a lower source"},
                     {3, 1, 0, "vertex 3 does not have the source"}};
  struct plain_graph graph = listed_graph(4, (const uint32_t[][2]){{0, 2}, {1, 2}, {1, 3}}, 3);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  spate_query query = QUERY_FROM(0, 1);
  for (size_t i = 0; i < COUNT_OF(corruptions); i++) {
    const spate_bfs_result *result;
    CHECK_OK(spate_bfs_nearest(loaded.searcher, &query, &result));
    const struct tree *tree = latest_tree(loaded.searcher);
    uint32_t index = spread_index(&tree->slab.vertices, corruptions[i].vertex);
    uint64_t bytes = index < tree->slab.vertices.count ? sizeof(stored_index) : 0;
    device_copy(&context->device, tree->slab.parents + index, &corruptions[i].parent, bytes);
    device_copy(&context->device, tree->slab.origins + index, &corruptions[i].origin, bytes);
    CHECK_INVALID(team_finish(&context->team, tree_validate(tree, UINT32_MAX)),
                  corruptions[i].cause);
  }
}

RANK_TEST(shards, validator_sees_a_wrong_arc_in_a_shard) {
  SCOPED_LOADED loaded = load_small_tree(context);
  spate_searcher *searcher = loaded.searcher;
  const struct shard_view *shard = searcher->sharded.shards;
  const struct numbering *numbering = &searcher->sharded.numbering;
  bit_id bent;
  uint32_t ids[10];
  CHECK_OK(spread_share(context, &numbering->by_stored, numbering->id_of, 3, &bent));
  CHECK_OK(device_download(searcher->device, ids, shard->by_source.ids, shard->arcs * sizeof *ids));
  for (uint64_t arc = 0; arc < shard->arcs; arc++)
    if (ids[arc] == bent) /* bend it into the padding */
      ids[arc] = own_id(&shard->layout, shard->layout.owned);
  device_copy(searcher->device, (uint32_t *)shard->by_source.ids, ids, shard->arcs * sizeof *ids);
  spate_query query = QUERY_FROM(0);
  query.strategy = SPATE_STRATEGY_QUEUE;
  query.validates = true;
  const spate_bfs_result *result;
  CHECK_INVALID(spate_bfs(searcher, &query, &result), "vertex 3 is unreached");
}

RANK_TEST(shards, pad_so_little_that_the_largest_graphs_get_ids) {
  (void)context;
  static const uint64_t counts[] = {2860000000, 3563602789, 4290000000};
  for (size_t i = 0; i < COUNT_OF(counts); i++)
    for (uint32_t ranks = 1; ranks <= 4096; ranks = 2 * ranks + 1) {
      uint64_t ids = 32ULL * layout_for(counts[i], ranks, ranks % 3 == 0).words;
      CHECK(ids >= counts[i] && ids <= MOST_VERTICES);
    }
}

/* A ring, whose every edge has moved on by `shift` once the degrees are counted. */
struct fickle_ring {
  uint32_t shift;
  uint32_t sweeps;
  uint64_t first;
};

static spate_status read_fickle_ring(void *state, uint64_t first, const struct edge_batch *batch) {
  struct fickle_ring *ring = state;
  ring->sweeps += first == 0;
  for (uint32_t i = 0; i < batch->count; i++) {
    uint32_t vertex = (uint32_t)(ring->first + first) + i;
    batch->sources[i] = vertex + (ring->sweeps > 1 && vertex == 3 ? ring->shift : 0);
    batch->targets[i] = (vertex + 1) % 50;
  }
  return SPATE_OK;
}

RANK_TEST(shards, refuse_an_input_that_changes_between_sweeps) {
  struct share own = team_share(&context->team, 50);
  /* To a vertex that has other edges, and to one that had none. */
  for (uint32_t shift = 7; shift < 100; shift += 50)
    for (enum arc_form form = ROW_IS_SOURCE; form <= ROW_IS_EITHER; form++) {
      SCOPED_POOL(pool);
      struct fickle_ring ring = {shift, 0, own.first};
      struct edge_source source = {"the ring", 100, own.count, .read = read_fickle_ring,
                                   .state = &ring};
      struct sharded_graph graph;
      spate_status status =
          team_finish(&context->team, shards_build(context, &source, form, 0, 0, &pool, &graph));
      /* An arc that keeps its row and gets another source is just another graph. A lone rank's
       * first rows are by source. */
      if (form == ROW_IS_TARGET && shift < 50 && context->team.size > 1)
        CHECK_OK(status);
      else
        CHECK_REFUSED(status, "the ring changed while it was being read");
    }
}
