/* Graphs from borrowed arrays. */
#include "base/fault.h"
#include "src/searcher/searcher.h"
#include "tests/algorithms/checks.h"
#include "tests/graph/dump.h"

ROUTED_SUITE(views)

#define LIST(type, name, ...)                                                                      \
  ((spate_array){(type[]){__VA_ARGS__}, COUNT_OF(((type[]){__VA_ARGS__})), 1, SPATE_TYPE_##name})
#define INTS(...) LIST(int32_t, INT32, __VA_ARGS__)
#define NAMES(...)                                                                                 \
  .ids = SPATE_IDS_NAMES, .names = (const char *[]){__VA_ARGS__},                                  \
  .name_count = COUNT_OF(((const char *[]){__VA_ARGS__}))
#define VIEWS(...) ((spate_edge_views){sizeof(spate_edge_views), __VA_ARGS__})

/* The last rank gives the edges, and the others nothing. */
static spate_status from_last(spate_context *context, spate_edge_views views, spate_graph **graph) {
  if (!is_last_rank(context))
    views = VIEWS(views.vertex_count, .ids = views.ids, .undirected = views.undirected,
                  .counts_vertices = views.counts_vertices);
  return spate_graph_from_views(context, &views, graph);
}

/* `expected` is a dump, or "!" and a part of the refusal. */
static void check_views(spate_context *context, spate_edge_views views, const char *expected) {
  spate_graph *graph;
  if (*expected == '!') {
    CHECK_REFUSED(from_last(context, views, &graph), expected + 1);
    CHECK(!graph);
    return;
  }
  CHECK_OK(from_last(context, views, &graph));
  CHECK_TEXT(dump_graph(graph), expected);
  CHECK_OK(spate_graph_save(graph, "views.h5"));
  spate_graph_free(graph);
  check_opens_as(context, "views.h5", NO_OPTIONS, expected);
}

RANK_TEST(views, vertex_numbers_and_named_masks) {
  spate_edge_views views = VIEWS(3, .kind_names = (const char *[]){"road", "rail"}, .kind_count = 2,
                                 .kinds_are_masks = true, .vertex_numbers = (int64_t[]){7, -2, 3},
                                 .vertex_number_count = 3);
  uint8_t masks[] = {3, 2};
  spate_array ends[] = {INTS(0, 2), INTS(1, 0)};
  if (is_last_rank(context)) {
    views.sources = ends[0];
    views.targets = ends[1];
    views.kinds = (spate_array){masks, 2, 1, SPATE_TYPE_UINT8};
  }
  const char *expected = "7 -2 3 | 7>-2:road+rail 3>7:rail";
  spate_graph *graph;
  CHECK_OK(spate_graph_from_views(context, &views, &graph));
  CHECK_TEXT(dump_graph(graph), expected);
  CHECK_OK(spate_graph_save(graph, "views.h5"));
  spate_graph_free(graph);
  check_opens_as(context, "views.h5", NO_OPTIONS, expected);
  views.vertex_number_count = 2;
  CHECK_REFUSED(spate_graph_from_views(context, &views, &graph), "2 vertex numbers for 3");
  masks[1] = 4;
  CHECK_REFUSED(spate_graph_from_views(context, &views, &graph), "masks[1] is 4");
}

RANK_TEST(views, forms) {
  check_views(context, VIEWS(3, INTS(2, 0), INTS(1, 1)), "0 1 2 | 0>1 2>1");
  check_views(context, VIEWS(3, .targets = INTS(1, 2, 0, -7), .source_offsets = INTS(0, 2, 2, 3)),
              "0 1 2 | 0>1 0>2 2>0");
  check_views(context, VIEWS(2, INTS(1), .target_offsets = INTS(0, 1, 1), .undirected = true),
              "0 1 | 0>1 1>0");
  check_views(context, VIEWS(9, INTS(2), INTS(0), .counts_vertices = true), "0 1 2 | 2>0");
  check_views(context,
              VIEWS(.targets = INTS(0), .source_offsets = INTS(0, 1, 1), .counts_vertices = true),
              "0 1 | 0>0");
  check_views(context,
              VIEWS(2, INTS(0, 1), INTS(1, 0), .kinds = LIST(uint8_t, UINT8, 5, 2),
                    .weights = LIST(int64_t, INT64, 3, -4)),
              "0 1 | 0>1:kind0+kind2=3 1>0:kind1=-4");
  check_views(context,
              VIEWS(.sources = LIST(int64_t, INT64, INT64_MAX, -5), .targets = INTS(7, 7),
                    .vertices = LIST(int8_t, INT8, -9, 7), .ids = SPATE_IDS_NUMBERS),
              "-9 -5 7 9223372036854775807 | -5>7 9223372036854775807>7");
  check_views(context, VIEWS(.sources = INTS(12), .targets = INTS(10), .ids = SPATE_IDS_NUMBERS),
              "10 12 | 12>10");
  check_views(context,
              VIEWS(.targets = INTS(1, 3), .source_offsets = INTS(0, 1, 1, 2, 2, 2),
                    NAMES("b", "a", "b", "c", "d")),
              "b a c d | b>a b>c");
}

RANK_TEST(views, without_edges) {
  for (spate_ids ids = SPATE_IDS_INDICES; ids <= SPATE_IDS_NAMES; ids++) {
    check_views(context, VIEWS(.ids = ids), "|");
    SCOPED_LOADED empty = {0};
    CHECK_OK(from_last(context, VIEWS(.ids = ids, .counts_vertices = true), &empty.graph));
    CHECK_OK(spate_searcher_create(empty.graph, NULL, &empty.searcher));
    check_components(empty.searcher, &(struct plain_graph){0}, (spate_query){0});
  }
  check_views(context, VIEWS(.source_offsets = INTS(0)), "|");
  check_views(context, VIEWS(2, .source_offsets = INTS(0, 0, 0)), "0 1 |");
}

RANK_TEST(views, refusals) {
  const struct {
    spate_edge_views views;
    const char *refusal;
  } cases[] = {
      {VIEWS(3, INTS(0, -1), INTS(1, 1)), "!sources[1] is -1, which is out of range for 3 vert"},
      {VIEWS(3, INTS(0, 1, 2), INTS(1, 3, 4)), "!targets[1] is 3, which is out of range"},
      {VIEWS(0, INTS(0), INTS(0)), "!sources[0] is 0, which is out of range for 0"},
      {VIEWS(3, INTS(0), LIST(int64_t, INT64, 1LL << 32)), "!targets[0] is 4294967296,"},
      {VIEWS(3, INTS(0), LIST(uint64_t, UINT64, UINT64_MAX)), "!is 18446744073709551615,"},
      {VIEWS(0, INTS(0), INTS(-3), .counts_vertices = true), "!is -3, which is out of range: not"},
      {VIEWS(0, INTS(0), LIST(uint64_t, UINT64, 1ULL << 63), .ids = SPATE_IDS_NUMBERS),
       "!targets[0] is 9223372036854775808, which is out of range for a signed"},
      {VIEWS(0, INTS(0), INTS(2), NAMES("a", "b")), "!out of range for 2 names"},
      {VIEWS(0, NAMES("a", NULL)), "!names[1] is NULL"},
      {VIEWS(1ULL << 32), "!more than the limit"},
      {VIEWS(3, INTS(0, 1), INTS(1)), "!targets has 1 numbers, but sources has 2"},
      {VIEWS(3, INTS(0), INTS(1), .weights = INTS(1, 2)), "!weights has 2 numbers"},
      {VIEWS(3, INTS(0), LIST(float, FLOAT32, 1)), "!targets holds floating-point numbers"},
      {VIEWS(3, INTS(0), {NULL, 1, 1, SPATE_TYPE_INT8}), "!targets is NULL"},
      {VIEWS(3, INTS(0), INTS(1), .kinds = INTS(-1)), "!kinds[0] is -1"},
      {VIEWS(3, INTS(0), INTS(1), .kinds = INTS(1), .kind_names = (const char *[]){"a"},
             .kind_count = 1),
       "!kinds[0] is 1, which is out of range for 1 kind names"},
      {VIEWS(2, .targets = INTS(0), .source_offsets = INTS(0, 1)), "!one more than the 2 vertices"},
      {VIEWS(1, .targets = INTS(0), .source_offsets = INTS(1, 1)), "![0] is 1, but offsets must"},
      {VIEWS(2, .targets = INTS(0, 0), .source_offsets = INTS(0, 2, 1)),
       "![2] is 1, which is less"},
      {VIEWS(1, INTS(0), .target_offsets = INTS(0, 2)), "!target_offsets[1] is 2, but there are"},
      {VIEWS(1, INTS(0), INTS(0), INTS(0, 1)), "!not both"},
      {VIEWS(1, {(int32_t[]){0}, 1, 1, SPATE_TYPE_INT32, true}, INTS(0)), "!sources "},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    check_views(context, cases[i].views, cases[i].refusal);
  const spate_edge_views usual = VIEWS(3, INTS(0), INTS(1));
  const struct {
    spate_edge_views views;
    const char *refusal;
  } odd[] = {
      {VIEWS(4), "the same vertex count, type of ids and flags"},
      {VIEWS(3, .undirected = true), "the same vertex count, type of ids and flags"},
      {VIEWS(3, .ids = SPATE_IDS_NUMBERS), "the same vertex count, type of ids and flags"},
      {VIEWS(3, INTS(0), INTS(1), .weights = INTS(1)), "some ranks gave weights"},
  };
  spate_graph *graph;
  for (size_t i = 0; context->team.size > 1 && i < COUNT_OF(odd); i++)
    CHECK_REFUSED(
        spate_graph_from_views(context, is_last_rank(context) ? &odd[i].views : &usual, &graph),
        odd[i].refusal);
}

/* The side that a lone rank builds first decides when its hub is sorted. */
RANK_TEST(views, estimates_agree_if_one_rank_gives_columns) {
  enum { LEAVES = 1 << 16 };
  int32_t *offsets = test_array(LEAVES + 1, sizeof *offsets);
  for (int32_t i = 0; i <= LEAVES; i++)
    offsets[i] = 16 * i;
  SCOPED_GRAPH graph = NULL;
  CHECK_OK(from_last(context,
                     VIEWS(LEAVES, {&(int32_t){0}, 16ULL * LEAVES, 0, SPATE_TYPE_INT32},
                           .target_offsets = {offsets, LEAVES + 1, 1, SPATE_TYPE_INT32}),
                     &graph));
  context->team.round_bytes = 1 << 20;
  const spate_estimate_result *estimate;
  CHECK_OK(spate_estimate(context, graph, NULL, &estimate));
  SKIP_IF(context->team.size == 1, "several ranks are needed");
  uint64_t most = estimate->device_bytes;
  CHECK_OK(team_max(&context->team, &most));
  CHECK_EQUAL(estimate->device_bytes, most);
}

RANK_TEST(views, merged_lists) {
  spate_edge_views first = VIEWS(0, INTS(0), INTS(1), NAMES("x", "y"), .kinds = INTS(1),
                                 .kind_names = (const char *[]){"rail", "road"}, .kind_count = 2);
  spate_edge_views later = VIEWS(0, INTS(2), INTS(0), NAMES("z", "w", "y"), .kinds = INTS(0),
                                 .kind_names = (const char *[]){"road", "air"}, .kind_count = 2);
  spate_graph *graph;
  CHECK_OK(spate_graph_from_views(context, context->team.rank ? &later : &first, &graph));
  CHECK_TEXT(dump_graph(graph),
             context->team.size > 1 ? "x y z w | x>y:road y>z:road" : "x y | x>y:road");
  CHECK_EQUAL(spate_graph_get_info(graph)->kind_count, 2 + (context->team.size > 1));
  spate_graph_free(graph);
  check_views(context,
              VIEWS(2, INTS(0, 1), INTS(1, 0), .kinds = INTS(0, 1),
                    .kind_names = (const char *[]){"", " é "}, .kind_count = 2),
              "0 1 | 0>1: 1>0: é ");
  const char *many[MASK_KINDS + 1];
  for (size_t i = 0; i < COUNT_OF(many); i++)
    many[i] = text_of("k%zu", i);
  spate_edge_views numbered = VIEWS(2, INTS(0, 0, 1), INTS(1, 1, 1), .kinds = INTS(32, 5, 0),
                                    .kind_names = many, .kind_count = COUNT_OF(many));
  check_views(context, numbered, "0 1 | 0>1:k5+k32 1>1:k0");
  spate_edge_views masks =
      VIEWS(1, .kind_names = many, .kind_count = COUNT_OF(many), .kinds_are_masks = true);
  CHECK_REFUSED(spate_graph_from_views(context, &masks, &graph), "33 kinds, and a mask holds only");
}

RANK_TEST(views, exact_names) {
  static const char *const ODD[] = {"",  "2.0",  "2",    "NA", " a",  "a",
                                    "7", "a\tb", "a\nb", "é",  "007", "\"#"};
  spate_graph *graphs[2];
  spate_edge_views views =
      VIEWS(0, INTS(0), INTS(8), .ids = SPATE_IDS_NAMES, .names = ODD, .name_count = COUNT_OF(ODD));
  CHECK_OK(spate_graph_from_views(context, &views, &graphs[0]));
  CHECK_OK(spate_graph_save(graphs[0], "odd.h5"));
  CHECK_OK(spate_graph_open(context, "odd.h5", NULL, &graphs[1]));
  for (int i = 0; i < 2; i++) {
    spate_vertex vertices[COUNT_OF(ODD)];
    const char *ids[COUNT_OF(ODD)];
    CHECK_OK(spate_graph_find_vertices(graphs[i], ODD, COUNT_OF(ODD), vertices));
    CHECK_OK(spate_graph_vertex_ids(graphs[i], vertices, COUNT_OF(ODD), ids));
    for (size_t k = 0; k < COUNT_OF(ODD); k++)
      CHECK(vertices[k] == (spate_vertex)k && strcmp(ids[k], ODD[k]) == 0);
  }
  spate_searcher *searcher;
  const spate_bfs_result *result;
  const spate_vertex *listed;
  uint64_t count;
  const spate_query query = QUERY_FROM(0);
  CHECK_OK(spate_searcher_create(graphs[0], NULL, &searcher));
  CHECK_OK(spate_bfs(searcher, &query, &result));
  CHECK_OK(spate_searcher_write(searcher, "odd.tsv", NULL));
  assert_contains(read_file("odd.tsv"), "\n\"\"\t0\t\"\"\n2.0\t-1\t\n");
  assert_contains(read_file("odd.tsv"), "\n\"a\tb\"\t-1\t\n\"a\nb\"\t1\t\"\"\n");
  CHECK_REFUSED(spate_graph_read_vertices(graphs[1], "odd.tsv", &listed, &count),
                "line 10: a quote is not closed");
  CHECK_OK(spate_searcher_write(searcher, "depths.h5", NULL));
  CHECK_OK(spate_graph_read_vertices(graphs[1], "depths.h5", &listed, &count));
  CHECK(count == 2 && listed[0] == 0 && listed[1] == 8);
  spate_searcher_free(searcher);
  spate_graph_free(graphs[1]);
  spate_graph_free(graphs[0]);
}

/* Lists of several chunks, which overlap the next rank's by half. */
RANK_TEST(views, long_lists_of_names) {
  enum { LISTED = 70000 };
  SKIP_IF(context->team.size > 3 || context->device.is_gpu,
          "up to three ranks on the CPU are needed");
  const char **names = test_array(LISTED, sizeof *names);
  spate_vertex *vertices = test_array(LISTED, sizeof *vertices);
  int first = context->team.rank * LISTED / 2;
  for (int i = 0; i < LISTED; i++)
    names[i] = text_of("v%d", first + i);
  SCOPED_GRAPH graph = NULL;
  CHECK_OK(spate_graph_from_views(
      context, &VIEWS(.ids = SPATE_IDS_NAMES, .names = names, .name_count = LISTED), &graph));
  CHECK_EQUAL(spate_graph_get_info(graph)->vertices, (context->team.size + 1) * LISTED / 2);
  CHECK_OK(spate_graph_find_vertices(graph, names, LISTED, vertices));
  for (int i = 0; i < LISTED; i++)
    CHECK_EQUAL(vertices[i], first + i);
}

RANK_TEST(views, any_allocation_may_fail) {
  const spate_edge_views views = VIEWS(0, INTS(0), INTS(2), NAMES("a", "a", "b"), .kinds = INTS(0),
                                       .kind_names = (const char *[]){"road"}, .kind_count = 1);
  uint64_t blocks = pool_live_blocks();
  spate_status status = SPATE_ERROR_MEMORY;
  for (int visit = 1; status == SPATE_ERROR_MEMORY; visit++) {
    spate_graph *graph;
    fail_allocation(context, visit);
    status = spate_graph_from_views(context, &views, &graph);
    spate_graph_free(graph);
    CHECK_EQUAL(pool_live_blocks(), blocks);
  }
  unsetenv("SPATE_FAULT");
  fault_arm(context->team.rank);
  CHECK_OK(status);
}

/* A copy of the numbers in a random type, stride and place. */
static spate_array disguise(spate_context *context, struct pool *pool, struct dice *dice,
                            const int64_t *numbers, uint64_t count) {
  static const int BYTES[] = {0, 1, 2, 4, 8, 1, 2, 4, 8};
  static const int64_t STRIDES[] = {1, 1, 3, -1, -2};
  int64_t most = 0;
  for (uint64_t i = 0; i < count; i++)
    most |= numbers[i];
  spate_array array = {NULL, count, STRIDES[roll(dice, COUNT_OF(STRIDES))]};
  do
    array.type = SPATE_TYPE_INT8 + roll(dice, 8);
  while (most >> (8 * BYTES[array.type] - 1));
  int64_t step = array.stride * BYTES[array.type];
  uint64_t bytes = count * (uint64_t)llabs(step);
  int64_t start = step < 0 && count ? (int64_t)bytes + step : 0;
  char *memory;
  CHECK_OK(HOST_ARRAY(pool, memory, bytes));
  for (int64_t i = 0; i < (int64_t)count; i++)
    memcpy(memory + start + i * step, &numbers[i], (size_t)BYTES[array.type]);
  array.on_device = roll(dice, 2) && context->device.is_gpu;
  if (array.on_device) {
    const char *host = memory;
    CHECK_OK(DEVICE_ARRAY(&context->device, pool, memory, bytes));
    CHECK_OK(device_download(&context->device, memory, host, bytes));
  }
  array.data = memory + start;
  return array;
}

/* This rank's share of the edges: listed, or grouped by either end. */
static spate_edge_views lend(spate_context *context, struct pool *pool, struct dice *dice,
                             const struct plain_graph *plain, int grouped_end) {
  struct share own = team_share(&context->team, plain->edges);
  const spate_vertex *ends[] = {plain->sources, plain->targets};
  int64_t *offsets = test_array(plain->vertices + 2, sizeof *offsets);
  int64_t *columns[3];
  for (size_t i = 0; i < COUNT_OF(columns); i++)
    columns[i] = test_array(own.count, sizeof **columns);
  for (uint64_t i = own.first; i < own.first + own.count; i++)
    offsets[ends[grouped_end % 2][i] + 2]++;
  for (uint32_t vertex = 0; vertex < plain->vertices; vertex++)
    offsets[vertex + 2] += offsets[vertex + 1];
  for (uint64_t i = own.first; i < own.first + own.count; i++) {
    uint64_t at = grouped_end < 2 ? (uint64_t)offsets[ends[grouped_end][i] + 1]++ : i - own.first;
    columns[0][at] = plain->sources[i];
    columns[1][at] = plain->targets[i];
    columns[2][at] = plain->kinds ? plain->kinds[i] : 0;
  }
  spate_edge_views views = VIEWS(plain->vertices, .undirected = plain->undirected);
  spate_array *lists[] = {&views.sources, &views.targets, &views.kinds};
  for (int i = 0; i < (plain->kinds ? 3 : 2); i++)
    if (i == grouped_end && i < 2)
      *(i ? &views.target_offsets : &views.source_offsets) =
          disguise(context, pool, dice, offsets, plain->vertices + 1ULL);
    else
      *lists[i] = disguise(context, pool, dice, columns[i], own.count);
  return views;
}

RANK_TEST(views, random_layouts) {
  bool is_slow = context->team.size > (context->device.is_gpu ? 1 : 2);
  for (uint32_t seed = 0; seed < (is_slow ? 5 : 18); seed++) {
    SCOPED_POOL(scratch);
    struct dice dice = {seed};
    struct dice own_dice = {100 * seed + (uint64_t)context->team.rank};
    uint32_t edges = seed == 4 ? 70000 : roll(&dice, 3000);
    struct plain_graph plain = uniform_graph(&dice, 1 + roll(&dice, seed % 2 ? 100 : 5000), edges);
    if (seed % 4 == 1)
      add_kinds(&plain, &dice);
    plain.weights = NULL;
    plain.undirected = seed % 5 == 2;
    context->team.round_bytes = seed % 2 ? 1 << 16 : 1 << 24;
    spate_edge_views views = lend(context, &scratch, &own_dice, &plain, (int)(seed % 3));
    plain.direction = roll(&dice, 3);
    spate_searcher_options options = {sizeof options, plain.direction};
    SCOPED_LOADED loaded = {0};
    CHECK_OK(spate_graph_from_views(context, &views, &loaded.graph));
    CHECK_OK(spate_searcher_create(loaded.graph, &options, &loaded.searcher));
    check_bfs(loaded.searcher, &plain, QUERY_FROM(roll(&dice, plain.vertices)));
    SCOPED_SEARCHER copies = load_copies(loaded.graph, plain.direction, 1);
    CHECK_EQUAL(spate_searcher_get_info(copies)->arcs,
                spate_searcher_get_info(loaded.searcher)->arcs);
  }
}

RANK_TEST(views, changed_arrays) {
  int32_t offsets[] = {0, 1, 2, 3, 3, 3};
  int32_t targets[] = {1, 2, 3};
  double weights[] = {1, 1e39, 1e-60};
  spate_query query = QUERY_FROM(0);
  query.validates = true;
  const spate_bfs_result *result;
  SCOPED_LOADED loaded = {0};
  CHECK_OK(from_last(context,
                     VIEWS(5, .targets = {targets, 3, 1, SPATE_TYPE_INT32},
                           .source_offsets = {offsets, 6, 1, SPATE_TYPE_INT32},
                           .weights = {weights, 3, 1, SPATE_TYPE_FLOAT64}),
                     &loaded.graph));
  CHECK_OK(spate_searcher_create(loaded.graph, NULL, &loaded.searcher));
  CHECK_TEXT(dump_graph(loaded.graph), "0 1 2 3 4 | 0>1=1 1>2=1e+39 2>3=1e-60");
  const struct {
    int32_t *number;
    int32_t value;
  } changes[] = {{&targets[0], 4},         {&targets[2], -1}, {&targets[1], INT32_MAX},
                 {&offsets[1], 0},         {&offsets[0], -9}, {&offsets[2], INT32_MAX},
                 {&offsets[5], INT32_MIN}, {&offsets[3], 2}};
  for (size_t i = 0; i < COUNT_OF(changes); i++) {
    int32_t before = *changes[i].number;
    *changes[i].number = changes[i].value;
    spate_searcher *second;
    CHECK_REFUSED(spate_searcher_create(loaded.graph, NULL, &second), "changed");
    CHECK_REFUSED(spate_bfs(loaded.searcher, &query, &result), "has changed");
    CHECK_REFUSED(spate_graph_count(loaded.graph), "has changed");
    *changes[i].number = before;
  }
  CHECK_OK(spate_bfs(loaded.searcher, &query, &result));
  weights[0] = NAN;
  CHECK_REFUSED(spate_graph_count(loaded.graph), "array of weights");
}

/* Every job that sweeps the edges again, in many rounds, after the array was reused. */
RANK_TEST(views, reused_arrays) {
  enum { VERTICES = 64, EDGES = 1024 };
  int32_t ends[2][EDGES];
  float weights[EDGES];
  for (int32_t i = 0; i < EDGES; i++) {
    ends[0][i] = i % 32;
    ends[1][i] = i / 32;
    weights[i] = 1;
  }
  context->team.round_bytes = 1 << 13;
  SCOPED_LOADED loaded = {0};
  CHECK_OK(from_last(context,
                     VIEWS(VERTICES, {ends[0], EDGES, 1, SPATE_TYPE_INT32},
                           {ends[1], EDGES, 1, SPATE_TYPE_INT32},
                           .weights = {weights, EDGES, 1, SPATE_TYPE_FLOAT32}),
                     &loaded.graph));
  CHECK_OK(spate_searcher_create(loaded.graph, NULL, &loaded.searcher));
  spate_query query = QUERY_FROM(1);
  query.validates = true;
  const spate_sssp_result *distances;
  const spate_path_result *path;
  const spate_components_result *components;
  const spate_query whole = {sizeof whole, .validates = true};
  for (int is_reused = 1; is_reused >= 0; is_reused--) {
    for (int32_t i = 0; i < EDGES; i++)
      ends[1][i] ^= i % 101;
    spate_status statuses[] = {spate_sssp(loaded.searcher, &query, NULL, &distances),
                               spate_path(loaded.searcher, &query, 2, &path),
                               spate_path(loaded.searcher, &query, 3, &path),
                               spate_components(loaded.searcher, &whole, &components),
                               spate_strong_components(loaded.searcher, &whole, &components)};
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
      CHECK_THAT(statuses[i] == (is_reused ? SPATE_ERROR_INPUT : SPATE_OK), "job %zu: %s", i,
                 spate_error_message());
  }
  CHECK_EQUAL(components->components, 1 + VERTICES - 32);
}

/* A lone rank holds such a graph once, unless one arc or kind has no reverse. */
RANK_TEST(views, symmetric_matrices) {
  for (uint32_t flaw = 0; flaw < 3; flaw++) {
    struct dice dice = {flaw};
    struct plain_graph plain = plain_graph(300, 2100);
    add_random_edges(&plain, &dice, 1000);
    for (uint32_t i = 0; i < 1000; i++)
      add_edge(&plain, (uint32_t)plain.targets[i], (uint32_t)plain.sources[i]);
    for (uint32_t i = 0; flaw == 1 && i < 3; i++) /* a cycle keeps in- and out-degrees equal */
      add_edge(&plain, 10 + i, 10 + (i + 1) % 3);
    add_kinds(&plain, &dice);
    for (uint32_t i = 0; i < 1000; i++)
      plain.kinds[1000 + i] = plain.kinds[i] ^ (flaw == 2 && i == 7 ? 16 : 0);
    for (uint32_t i = 0; i < plain.edges; i++)
      plain.weights[i] = fabs(plain.weights[i]);
    SCOPED_LOADED loaded = load_plain(context, &plain);
    const struct shard_view *shard = loaded.searcher->sharded.shards;
    CHECK_EQUAL(shard->by_source.ids == shard->by_destination.ids,
                !flaw && context->team.size == 1);
    spate_query query = QUERY_FROM(10);
    check_bfs(loaded.searcher, &plain, query);
    check_components(loaded.searcher, &plain, query);
    const spate_sssp_result *distances;
    query.validates = true;
    CHECK_OK(spate_sssp(loaded.searcher, &query, NULL, &distances));
  }
}
