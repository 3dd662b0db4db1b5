/* Rows in host memory. The CPU keeps the same books as a GPU, and fills its rows in the same way.
 */
#include "base/host.h"
#include "src/searcher/searcher.h"
#include "tests/algorithms/checks.h"
#include "tests/algorithms/plain_weights.h"

ROUTED_SUITE(spill)

struct spilling {
  spate_context *context;
  struct spill *own;
};

static struct spilling start_spilling(spate_context *context) {
  struct spilling spilling = {context, context->device.spill};
  CHECK(!context->device.is_gpu || spilling.own);
  context->device.spill = &context->spill;
  context->info.host_row_bytes = 0;
  return spilling;
}

static void end_spilling(const struct spilling *spilling) {
  spate_context *context = spilling->context;
  CHECK(!context->spill.arrays && context->spill.host_bytes == 0);
  context->spill.most_bytes = UINT64_MAX;
  context->device.spill = spilling->own;
}

#define SPILLING(context)                                                                          \
  __attribute__((cleanup(end_spilling), unused)) struct spilling spilling_ = start_spilling(context)

static void check_by_weight(spate_searcher *searcher, const struct plain_graph *graph,
                            spate_query query) {
  const spate_sssp_options options = SPATE_SSSP_OPTIONS_INIT;
  const spate_sssp_result *result;
  query.validates = true;
  CHECK_OK(spate_sssp(searcher, &query, &options, &result));
  check_vertex_column(searcher, "parent", plain_sssp(graph, &query, &options).parents);
}

RANK_TEST(spill, every_algorithm_agrees_with_its_oracle) {
  SPILLING(context);
  for (uint32_t seed = 0; seed < by_cost(context, 24, 12, 3); seed++) {
    struct dice dice = {seed};
    struct plain_graph graph = plain_graph(50 + roll(&dice, 600), 6000);
    add_random_edges(&graph, &dice, roll(&dice, 5000));
    for (uint32_t i = 0; seed % 2 && i < 1000; i++)
      add_edge(&graph, roll(&dice, graph.vertices), roll(&dice, 2));
    if (seed % 3 != 1)
      add_kinds(&graph, &dice);
    add_weights(&graph, &dice, (enum law)((seed + TENTHS) % LAWS));
    graph.undirected = seed % 4 == 1;
    graph.direction = (spate_direction)(seed % 3);
    hooks.host_percent = 1 + roll(&dice, 100);
    hooks.pass_arcs = seed % 2 ? 100 + roll(&dice, 2000) : NO_HOOK;
    SCOPED_LOADED loaded = load_plain(context, &graph);
    CHECK(context->spill.host_bytes > 0);
    spate_query query = QUERY_FROM(roll(&dice, graph.vertices), 0, 1, 2, 3);
    spate_query whole = {sizeof whole, .allow_mask = graph.kinds ? 1 + roll(&dice, 15) : 0};
    query.allow_mask = whole.allow_mask;
    hooks.multi_source_way = 1 + seed % 3;
    check_each(loaded.searcher, &graph, query);
    query.source_count = 1;
    check_bfs(loaded.searcher, &graph, query);
    check_by_weight(loaded.searcher, &graph, query);
    check_components(loaded.searcher, &graph, whole);
    check_strong(loaded.searcher, plain_strong(&graph, &whole), whole);
  }
}

/* Each rank's arrays are several of a GPU's chunks long. */
static spate_graph *make_large_graph(spate_context *context) {
  spate_graph *graph;
  spate_generate_options options = {sizeof options, SPATE_GENERATOR_UNIFORM, .edge_factor = 48,
                                    .vertices = (context->device.is_gpu ? 65536U : 4096U) *
                                                (uint64_t)context->team.size};
  context->team.round_bytes = context->device.is_gpu ? 1 << 22 : 1 << 18;
  CHECK_OK(spate_graph_generate(context, &options, &graph));
  return graph;
}

/* Leaves room for all of a search but that share of the rows, and gives the cap. */
static uint64_t cap_memory(spate_graph *graph, uint64_t lacking_percent) {
  spate_context *context = graph->context;
  const spate_estimate_result *estimate;
  spate_estimate_options asked = {sizeof asked, .ranks = (uint32_t)context->team.size,
                                  .jobs = SPATE_JOB_BFS};
  CHECK_OK(spate_estimate(context, graph, &asked, &estimate));
  uint64_t rows = estimate->arcs / asked.ranks * (asked.ranks > 1 ? 8 : 4);
  uint64_t cap =
      context->device.bytes_in_use + estimate->device_bytes - rows * lacking_percent / 100;
  setenv("SPATE_MEMORY_BYTES", text_of("%llu", (unsigned long long)cap), 1);
  context->device.peak_bytes = 0;
  return cap;
}

static void check_validated_search(spate_searcher *searcher) {
  const spate_bfs_result *result;
  spate_query query = QUERY_FROM(5);
  query.validates = true;
  CHECK_OK(spate_bfs(searcher, &query, &result));
  CHECK_EQUAL(result->reached, searcher->info.vertices);
}

RANK_TEST(spill, loading_and_queries_stay_within_the_card) {
  SPILLING(context);
  SCOPED_LOADED loaded = {make_large_graph(context)};
  uint64_t cap = cap_memory(loaded.graph, 50);
  CHECK_OK(spate_searcher_create(loaded.graph, NULL, &loaded.searcher));
  check_validated_search(loaded.searcher);
  uint64_t for_hops = context->info.host_row_bytes;
  CHECK(for_hops > 0 && for_hops < loaded.searcher->info.resident_bytes);

  const spate_sssp_result *distances;
  spate_query query = QUERY_FROM(5);
  query.validates = true;
  loaded.graph->edges.drawn.law = WEIGHTS_UNIFORM;
  CHECK_OK(spate_sssp(loaded.searcher, &query, NULL, &distances));
  CHECK_EQUAL(distances->reached, loaded.searcher->info.vertices);
  CHECK(context->info.host_row_bytes > 2 * for_hops);
  CHECK_EQUAL(own_spilled_percent(loaded.searcher), 100);
  const void *weights = loaded.searcher->weights.view.by_destination.arcs;
  check_validated_search(loaded.searcher);
  CHECK(spilled_share(&context->device, weights) > 0); /* so they were kept */
  CHECK(context->device.peak_bytes <= cap);
}

RANK_TEST(spill, nothing_spills_from_a_graph_that_fits) {
  SPILLING(context);
  SCOPED_LOADED loaded = {make_large_graph(context)};
  cap_memory(loaded.graph, 0);
  CHECK_OK(spate_searcher_create(loaded.graph, NULL, &loaded.searcher));
  check_validated_search(loaded.searcher);
  CHECK_EQUAL(context->info.host_row_bytes, 0);

  spate_searcher_options on_the_card = {sizeof on_the_card, .no_host_rows = true};
  SCOPED_SEARCHER second = NULL;
  CHECK_FAILS(spate_searcher_create(loaded.graph, &on_the_card, &second), SPATE_ERROR_MEMORY,
              "does not fit");
  CHECK_OK(spate_searcher_create(loaded.graph, NULL, &second));
  CHECK(own_spilled_percent(loaded.searcher) > 0);
  check_validated_search(loaded.searcher);
  check_validated_search(second);
}

RANK_TEST(spill, what_fits_neither_is_refused_before_loading) {
  SPILLING(context);
  SCOPED_LOADED loaded = {make_large_graph(context)};
  cap_memory(loaded.graph, 50);
  context->spill.most_bytes = is_last_rank(context) ? 1000 : UINT64_MAX;
  CHECK_FAILS(spate_searcher_create(loaded.graph, NULL, &loaded.searcher), SPATE_ERROR_MEMORY,
              ", and host memory may take only 1000 of its rows; ");
  CHECK_EQUAL(context->info.host_row_bytes, 0);

  context->spill.most_bytes = UINT64_MAX;
  CHECK_OK(spate_searcher_create(loaded.graph, NULL, &loaded.searcher));
  check_validated_search(loaded.searcher);
  uint64_t spilled = context->spill.host_bytes;
  uint64_t weights = loaded.searcher->sharded.shards->arcs * sizeof(struct weighted_arc);
  /* Several ranks hold the weights twice, so the first copy would fit. */
  context->spill.most_bytes = spilled + (context->team.size > 1 ? weights * 5 / 4 : weights / 2);
  const spate_sssp_result *distances;
  loaded.graph->edges.drawn.law = WEIGHTS_UNIFORM;
  CHECK_FAILS(spate_sssp(loaded.searcher, &QUERY_FROM(5), NULL, &distances), SPATE_ERROR_MEMORY,
              "for the graph's weights");
  CHECK_EQUAL(context->spill.host_bytes, spilled);
  check_validated_search(loaded.searcher);
}

RANK_TEST(spill, the_ranks_of_a_node_share_its_memory) {
  SPILLING(context);
  uint64_t shares = spill_host_room(&context->device);
  uint64_t most = host_free_bytes("", 1);
  CHECK_OK(team_sum(&context->team, &shares));
  CHECK(shares > most / 2 && shares < most);
}

static uint64_t card_left;

static uint64_t half_of_what_is_left(struct device *device) {
  return card_left / (uint64_t)device->sharers;
}

RANK_TEST(spill, a_rank_keeps_its_share_of_a_card_that_another_fills) {
  SPILLING(context);
  SCOPED_POOL(pool);
  struct memory_operations memory = *context->device.memory;
  memory.free_bytes = half_of_what_is_left;
  struct device *device;
  CHECK_OK(HOST_ARRAY(&pool, device, 1));
  *device = context->device;
  device->memory = &memory;
  device->sharers = 2;
  device->bytes_in_use = device->capacity = 0;
  card_left = 80 << 20;
  char *rows;
  CHECK_OK(spill_check_room(device, 30 << 20, "rows"));
  card_left -= 30 << 20;
  CHECK_OK(device_allocate_rows(device, &pool, (void *)&rows, 30 << 20, 1, false, "rows"));
  CHECK_EQUAL(context->spill.host_bytes, 0);
  card_left -= 30 << 20;
  CHECK_OK(device_allocate_rows(device, &pool, (void *)&rows, 15 << 20, 1, false, "rows"));
  CHECK(context->spill.host_bytes >= 5 << 20 && device->bytes_in_use <= 40 << 20);
}

RANK_TEST(spill, any_allocation_may_fail) {
  SPILLING(context);
  SKIP_IF(context->team.size > 2 || shares_a_card(context), "it loads some hundred times");
  SCOPED_GRAPH graph = NULL;
  spate_generate_options options = {.size = sizeof options, .scale = 6};
  CHECK_OK(spate_graph_generate(context, &options, &graph));
  hooks.host_percent = 5;
  int visit = 0;
  for (spate_status status = SPATE_ERROR_MEMORY; status != SPATE_OK;) {
    SCOPED_SEARCHER searcher = NULL;
    CHECK_EQUAL(context->spill.host_bytes, 0);
    fail_allocation(context, ++visit);
    status = spate_searcher_create(graph, NULL, &searcher);
    CHECK(status == SPATE_OK || status == SPATE_ERROR_MEMORY);
  }
  fail_allocation(context, 0);
  CHECK(visit > 20);
}

/* As a user meets it. The hook lets the CPU stand in for a card. */
LAUNCH_TEST(host_rows, are_reported_and_bounded) {
  const char *graph = text_of("uniform:n=%d --edge-factor 48",
                              (launch.transport == TRANSPORT_CPU ? 4096 : 32768) * launch.ranks);
  const char *job = text_of("bench bfs %s --roots 1", graph);
  setenv("SPATE_ROUND_BYTES", launch.transport == TRANSPORT_CPU ? "262144" : "4194304", 1);
  const char *estimating = text_of("estimate %s --job bfs --ranks %d", graph, launch.ranks);
  int64_t cap = integer_at(spate_json(ALONE, "%s", estimating), "device_bytes") * 3 / 4;
  json_t *estimate = spate_json(ALONE, "%s --device-gb %g", estimating, (double)cap / 1e9);
  cr_assert(!flag_at(estimate, "fits") && flag_at(estimate, "fits_with_host"));
  cr_assert_leq(integer_at(estimate, "fewest_ranks_with_host"), launch.ranks);
  cr_assert_gt(integer_at(estimate, "fewest_ranks"), launch.ranks);

  setenv("SPATE_MEMORY_BYTES", text_of("%lld", (long long)cap), 1);
  setenv("SPATE_HOST_PERCENT", "0", 1);
  int64_t bytes = integer_at(spate_json(launch, "%s", job), "host_row_bytes");
  int64_t whole_chunks = launch.transport == TRANSPORT_CPU ? 0 : 2 << 20;
  cr_assert(bytes > 0 && bytes <= integer_at(estimate, "host_row_bytes") + whole_chunks);
  if (launch.ranks > 2)
    return;
  assert_contains(spate_ok(launch, "%s", job).out, " GB of rows lay in host memory");
  assert_failed(run_spate(launch, "%s --host-rows-gb 0", job), 1, " free on ");
  assert_failed(run_spate(launch, "%s --host-rows-gb 0.0001", job), 1,
                "may take only 100000 of its rows;");
}

Test(host_rows, leave_a_run_its_lines_of_json) {
  setenv("SPATE_HOST_PERCENT", "50", 1);
  write_file("queries.txt", "bfs --source 1\n");
  cr_assert_gt(integer_at(report_of(run_spate(ALONE, "run kron:8 queries.txt")), "host_row_bytes"),
               0);
}

Test(host_rows, let_one_node_hold_the_web_data_commons) {
  json_t *estimate =
      spate_json(ALONE, "estimate --vertices 3563602789 --arcs 128736914167 --ranks 8");
  cr_assert_eq(integer_at(estimate, "fewest_ranks_with_host"), 8);
  cr_assert_lt(8 * (integer_at(estimate, "host_row_bytes") + integer_at(estimate, "host_bytes")),
               (1LL << 40) * 15 / 16);
}
