#include "src/algorithms/bfs/engine/traversal.h"
#include "tests/algorithms/checks.h"

Test(plan_key, hashes_as_specified) {
  struct plan_subject subject = {.node_count = 64,
                                 .edge_count = 9,
                                 .words = 2,
                                 .queue_capacity = 64,
                                 .hub_capacity = 4,
                                 .hub_degree = 1024};
  cr_assert_eq(plan_shape_hash(PROGRAM_SPARSE_DENSE, &subject), 0x3163260a4e6db95cULL);
  cr_assert_eq(plan_shape_hash(PROGRAM_QUEUE_SPLIT_LOW, &subject), 0x38e3c7f7dda356daULL);
  subject.node_count = 128;
  subject.words = 4;
  cr_assert_eq(plan_shape_hash(PROGRAM_FOUR_RUSSIANS_DENSE, &subject), 0x1fbbade154ca47f3ULL);
}

RANK_SUITE(plan_cache)

static const struct plan_subject SUBJECT = {
    .node_count = 64, .edge_count = 9, .words = 32, .slice_words = 32};

static bool misses(struct plan_cache *cache, enum program kind, struct plan_subject subject) {
  uint64_t before = cache->counts.misses;
  const struct plan *plan;
  CHECK_OK(plan_cache_get(cache, kind, &subject, &plan));
  CHECK_EQUAL(plan->program, kind);
  return cache->counts.misses > before;
}

RANK_TEST(plan_cache, misses_on_just_the_fields_that_a_kind_keeps) {
  static const struct {
    struct plan_key (*constructor)(const struct plan_subject *);
    const char *fields; /* queue, mask, threshold, hubs */
  } kinds[] = {{plan_key_popcount, "...."},
               {plan_key_clear_frontier_out, "...."},
               {plan_key_queue_len_init, "q..."},
               {plan_key_sparse_dense, ".mt."},
               {plan_key_frontier_to_queue, "q..."},
               {plan_key_frontier_word_counts, "...."},
               {plan_key_frontier_word_block_offsets, "...."},
               {plan_key_frontier_word_prefix_queue, "q..."},
               {plan_key_frontier_word_block_offsets_queue, "q..."},
               {plan_key_queue_forward, "qm.."},
               {plan_key_queue_forward_strided, "qm.."},
               {plan_key_queue_split_low, "qm.h"},
               {plan_key_four_russians_dense, "...."},
               {plan_key_resident, "qmth"}};
  SCOPED_POOL(pool);
  struct plan_cache *cache;
  CHECK_OK(plan_cache_create(&pool, &context->device, &cache));
  struct plan_subject changed[9];
  for (size_t i = 0; i < COUNT_OF(changed); i++)
    changed[i] = SUBJECT;
  changed[0].queue_capacity = changed[1].allow_mask = changed[2].dense_threshold_pct = 1;
  changed[3].hub_degree = changed[4].slice_words = changed[5].node_count = 1;
  changed[6].wide_offsets = changed[7].has_kinds = true;
  changed[8].device_features = 1;
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    enum program kind = kinds[i].constructor(&SUBJECT).kind;
    CHECK(misses(cache, kind, SUBJECT) && !misses(cache, kind, SUBJECT));
    for (size_t field = 0; field < COUNT_OF(changed); field++)
      CHECK_EQUAL(misses(cache, kind, changed[field]), field >= 4 || kinds[i].fields[field] != '.');
  }
}

RANK_TEST(plan_cache, evicts_the_least_recently_used_and_frees_it) {
  SCOPED_POOL(pool);
  struct plan_cache *cache;
  CHECK_OK(plan_cache_create(&pool, &context->device, &cache));
  cache->capacity = 2;
  uint64_t blocks = pool_live_blocks();
  CHECK(misses(cache, PROGRAM_POPCOUNT, SUBJECT) && misses(cache, PROGRAM_QUEUE_FORWARD, SUBJECT));
  CHECK(!misses(cache, PROGRAM_POPCOUNT, SUBJECT) && misses(cache, PROGRAM_SPARSE_DENSE, SUBJECT));
  CHECK(!misses(cache, PROGRAM_POPCOUNT, SUBJECT) && misses(cache, PROGRAM_QUEUE_FORWARD, SUBJECT));
  CHECK(cache->counts.entries == 2 && cache->counts.evictions == 2 && cache->counts.hits == 2);
  CHECK_EQUAL(pool_live_blocks(), blocks + 2);
}

/* Every vertex has the same degree at any `shift`, so shards have the same sizes. */
static struct plain_graph circulant(uint32_t shift) {
  enum { VERTICES = 997, DEGREE = 6 };
  struct plain_graph graph = plain_graph(VERTICES, VERTICES * DEGREE);
  for (uint32_t vertex = 0; vertex < VERTICES; vertex++)
    for (uint32_t k = 1; k <= DEGREE; k++)
      add_edge(&graph, vertex, (vertex + (k * k * k + shift) * k) % VERTICES);
  return graph;
}

RANK_TEST(plan_cache, serves_a_second_search_and_a_second_graph_of_one_shape) {
  struct plain_graph graphs[] = {circulant(1), circulant(20)};
  struct loaded loaded[] = {load_plain(context, &graphs[0]), load_plain(context, &graphs[1])};
  spate_query query = QUERY_FROM(3);
  query.strategy = SPATE_STRATEGY_DENSE;
  CHECK(plain_bfs(&graphs[0], &query).depth_sum != plain_bfs(&graphs[1], &query).depth_sum);
  const spate_plan_cache_info *counts = spate_searcher_get_plan_cache(loaded[0].searcher);
  check_bfs(loaded[0].searcher, &graphs[0], query);
  for (int i = 0; i < 2; i++) {
    spate_plan_cache_info before = *counts;
    check_bfs(loaded[i].searcher, &graphs[i], query);
    CHECK(counts->misses == before.misses && counts->hits > before.hits);
  }
  uint64_t misses_before = counts->misses;
  query.allow_mask = 0x81;
  check_bfs(loaded[0].searcher, &graphs[0], query);
  CHECK(counts->misses > misses_before);
  unload(&loaded[0]);
  unload(&loaded[1]);
}

RANK_TEST(plan_cache, of_one_entry_on_one_rank_changes_no_result) {
  struct plain_graph graph = circulant(7);
  SCOPED_LOADED loaded = load_plain(context, &graph);
  struct plan_cache *cache = context->plan_cache;
  uint32_t capacity = cache->capacity;
  uint64_t evictions = cache->counts.evictions;
  bool is_last = is_last_rank(context);
  cache->capacity = is_last ? 1 : capacity;
  spate_query query = QUERY_FROM(5);
  for (query.allow_mask = 1; query.allow_mask <= 3; query.allow_mask += 2)
    check_bfs(loaded.searcher, &graph, query);
  CHECK(!is_last || (cache->counts.entries == 1 && cache->counts.evictions > evictions));
  cache->capacity = capacity;
}
