/* Every kind of result, exported in every type and place, against the oracles and the structs. */
#include "tests/algorithms/plain_weights.h"

CPU_SUITE(columns)
SUITE_FORM(columns, gpu_1, ON_GPU(1))
SUITE_FORM(columns, gpu_nccl_2, ON_NCCL(2))

enum { VERTICES = 300, GUARD = 0x5a };

static const spate_type TYPES[] = {SPATE_TYPE_INT32, SPATE_TYPE_INT64, SPATE_TYPE_FLOAT32,
                                   SPATE_TYPE_FLOAT64};

struct subject {
  spate_context *context;
  struct plain_graph plain;
  struct loaded loaded;
  uint64_t checked; /* columns of the latest result */
};

static double number_at(const void *values, spate_type type, uint64_t i) {
  if (type == SPATE_TYPE_INT32)
    return ((const int32_t *)values)[i];
  if (type == SPATE_TYPE_INT64)
    return (double)((const int64_t *)values)[i];
  return type == SPATE_TYPE_FLOAT32 ? ((const float *)values)[i] : ((const double *)values)[i];
}

static void check_rows(const struct subject *subject, const char *name, struct share rows,
                       spate_array array, const double *expected) {
  struct device *device = &subject->context->device;
  uint64_t bytes = rows.count * (array.type == TYPES[0] || array.type == TYPES[2] ? 4 : 8);
  char *values = memset(test_array(bytes + 1, 1), GUARD, bytes + 1);
  array.data = values;
  if (array.on_device)
    CHECK_OK(spate_device_allocate(subject->context, bytes, &array.data));
  CHECK_OK(spate_searcher_export(subject->loaded.searcher, name, rows.first, &array));
  if (array.on_device) {
    CHECK_OK(device_download(device, values, array.data, bytes));
    spate_device_free(subject->context->info.device, array.data);
  }
  CHECK_EQUAL(values[bytes], GUARD);
  for (uint64_t i = 0; i < rows.count; i++) {
    double found = number_at(values, array.type, i);
    double wanted = expected[rows.first + i];
    wanted = array.type == SPATE_TYPE_FLOAT32 ? (float)wanted : wanted;
    CHECK_THAT(found == wanted || (isnan(found) && isnan(wanted)),
               "%s[%d] as type %d is %g, not %g", name, (int)(rows.first + i), array.type, found,
               wanted);
  }
}

/* The next column of the result: this rank's slab, and a range that differs from rank to rank. */
static void check_column(struct subject *subject, spate_column_info info, const double *expected) {
  const spate_column_info *found =
      spate_searcher_get_column(subject->loaded.searcher, subject->checked++);
  CHECK_THAT(found && strcmp(found->name, info.name) == 0, "no column %s", info.name);
  CHECK(found->rows == info.rows && found->type == info.type && found->vertices == info.vertices);
  const spate_context_info *me = &subject->context->info;
  struct share ranges[2] = {{0}, {info.rows / (uint64_t)(me->rank + 3)}};
  spate_context_slab(subject->context, info.rows, &ranges[0].first, &ranges[0].count);
  ranges[1].count = me->rank == 1 ? 0 : info.rows - ranges[1].first;
  for (size_t t = 0; t < COUNT_OF(TYPES); t++)
    for (int way = 0; TYPES[t] >= (info.type > TYPES[2] ? TYPES[2] : info.type) && way < 2; way++) {
      bool on_device = me->device >= 0 && (t + (size_t)way) % 2;
      check_rows(subject, info.name, ranges[way],
                 (spate_array){NULL, ranges[way].count, 1, TYPES[t], on_device}, expected);
    }
}

static void check_integers(struct subject *subject, spate_column_info info, const void *expected) {
  double *reals = test_array(info.rows, sizeof *reals);
  for (uint64_t i = 0; i < info.rows; i++)
    reals[i] = number_at(expected, SPATE_TYPE_INT64, i);
  check_column(subject, info, reals);
}

static void check_no_more(struct subject *subject) {
  CHECK(!spate_searcher_get_column(subject->loaded.searcher, subject->checked));
  subject->checked = 0;
}

static spate_column_info counts(const char *name, uint64_t rows) {
  return (spate_column_info){name, rows, SPATE_TYPE_INT32, false};
}

static spate_column_info vertices(const char *name, uint64_t rows) {
  return (spate_column_info){name, rows, SPATE_TYPE_INT32, true};
}

static spate_column_info reals(const char *name, uint64_t rows, bool single) {
  return (spate_column_info){name, rows, single ? SPATE_TYPE_FLOAT32 : SPATE_TYPE_FLOAT64, false};
}

/* Vertices 0 and 1 are isolated, and 2 starts a path through 3 to 4. */
static struct subject load_subject(spate_context *context) {
  struct dice dice = {3};
  struct subject subject = {context, plain_graph(VERTICES, 2 * VERTICES)};
  add_path(&subject.plain, 2, 4);
  while (subject.plain.edges < 2 * VERTICES) {
    uint32_t source = 4 + roll(&dice, VERTICES - 4);
    add_edge(&subject.plain, source, 4 + roll(&dice, VERTICES - 4));
  }
  add_weights(&subject.plain, &dice, FRACTIONS);
  subject.loaded = load_plain(context, &subject.plain);
  return subject;
}

static const spate_vertex SOURCES[] = {2, 1, 200, 0};

static spate_query from_sources(uint64_t first, uint64_t count) {
  return (spate_query){.size = sizeof(spate_query), SOURCES + first, count};
}

/* Any valid parent may be found, so these are checked once, and then serve as the oracle. */
static void check_free_parents(struct subject *subject, const spate_query *query) {
  spate_searcher *searcher = subject->loaded.searcher;
  struct plain_tree tree = plain_bfs(&subject->plain, query);
  spate_vertex parents[VERTICES];
  CHECK_OK(spate_bfs(searcher, query, &(const spate_bfs_result *){0}));
  CHECK_OK(spate_searcher_read(searcher, "parent", 0, VERTICES, parents));
  for (spate_vertex vertex = 0; vertex < VERTICES; vertex++) {
    bool is_valid = parents[vertex] == (tree.depths[vertex] ? -1 : vertex);
    for (uint32_t edge = 0; tree.depths[vertex] > 0 && edge < subject->plain.edges; edge++)
      is_valid |= edge_joins(&subject->plain, edge, parents[vertex], vertex);
    CHECK(is_valid &&
          (tree.depths[vertex] <= 0 || tree.depths[parents[vertex]] == tree.depths[vertex] - 1));
  }
  check_integers(subject, counts("depth", VERTICES), tree.depths);
  check_integers(subject, vertices("parent", VERTICES), parents);
  check_no_more(subject);
}

RANK_TEST(columns, of_searches_and_components) {
  struct subject subject = load_subject(context);
  spate_searcher *searcher = subject.loaded.searcher;
  check_no_more(&subject);
  spate_query queries[] = {from_sources(0, 1), from_sources(1, 1), from_sources(0, 4),
                           from_sources(0, 3)};
  queries[3].max_depth = 3;
  for (size_t i = context->info.ranks > 1 ? 2 : 0; i < COUNT_OF(queries); i++)
    check_free_parents(&subject, &queries[i]);

  context->team.round_bytes = 4096;
  struct plain_tree tree = plain_bfs(&subject.plain, &queries[2]);
  CHECK_OK(spate_bfs_nearest(searcher, &queries[2], &(const spate_bfs_result *){0}));
  check_integers(&subject, counts("depth", VERTICES), tree.depths);
  check_integers(&subject, vertices("parent", VERTICES), tree.origin_parents);
  check_integers(&subject, vertices("source", VERTICES), tree.origins);
  check_no_more(&subject);

  for (uint64_t single = 0; single < 2; single++) {
    spate_sssp_options options = {sizeof options, single ? 0 : 2, (spate_precision)single};
    spate_query query = from_sources(0, 1 + single);
    struct plain_distances plain = plain_sssp(&subject.plain, &query, &options);
    CHECK_OK(spate_sssp(searcher, &query, &options, &(const spate_sssp_result *){0}));
    check_column(&subject, reals("distance", VERTICES, single), plain.distances);
    check_integers(&subject, vertices("parent", VERTICES), plain.parents);
    check_no_more(&subject);
  }
  spate_query without = {.size = sizeof without, .avoid = SOURCES, .avoid_count = 1};
  CHECK_OK(spate_components(searcher, &without, &(const spate_components_result *){0}));
  check_integers(&subject, vertices("component", VERTICES),
                 plain_components(&subject.plain, &without));
  check_no_more(&subject);
  unload(&subject.loaded);
}

static void check_centrality(struct subject *subject) {
  static const spate_vertex in_order[] = {0, 1, 2, 200};
  spate_query query = from_sources(0, 4);
  spate_centrality_options options = {sizeof options, .measures = SPATE_MEASURE_HARMONIC};
  uint64_t reached[4];
  double harmonic[4];
  CHECK_OK(spate_centrality(subject->loaded.searcher, &query, &options,
                            &(const spate_centrality_result *){0}));
  CHECK_OK(spate_searcher_export(subject->loaded.searcher, "harmonic", 0,
                                 &(spate_array){harmonic, 4, 1, SPATE_TYPE_FLOAT64}));
  for (int i = 0; i < 4; i++) {
    query = (spate_query){sizeof query, &in_order[i], 1};
    struct plain_tree tree = plain_bfs(&subject->plain, &query);
    double sum = 0;
    for (int vertex = 0; vertex < VERTICES; vertex++)
      sum += tree.depths[vertex] > 0 ? 1.0 / (double)tree.depths[vertex] : 0;
    reached[i] = tree.reached;
    CHECK(fabs(harmonic[i] - sum) <= 1e-9 * sum);
  }
  check_integers(subject, vertices("vertex", 4), in_order);
  check_integers(subject, counts("reached", 4), reached);
  check_column(subject, reals("harmonic", 4, false), harmonic);
  check_no_more(subject);
}

RANK_TEST(columns, of_lists) {
  struct subject subject = load_subject(context);
  spate_searcher *searcher = subject.loaded.searcher;
  spate_query query = from_sources(0, 4);
  const spate_each_result *each;
  CHECK_OK(spate_bfs_each(searcher, &query, &each));
  check_integers(&subject, vertices("vertex", 4), SOURCES);
  check_integers(&subject, counts("reached", 4), each->reached);
  check_integers(&subject, counts("max_depth", 4), each->max_depths);
  check_integers(&subject, (spate_column_info){"depth_sum", 4, SPATE_TYPE_INT64}, each->depth_sums);
  CHECK_REFUSED(spate_searcher_export(searcher, "depth_sum", 0,
                                      &(spate_array){&query, 1, 1, SPATE_TYPE_INT32}),
                "needs an array of 64-bit signed integers");
  check_no_more(&subject);
  check_centrality(&subject);

  const double *weights = subject.plain.weights;
  const spate_vertex targets[] = {4, 4};
  spate_sssp_options single = {sizeof single, .precision = SPATE_PRECISION_SINGLE};
  spate_routes_options pairs = {sizeof pairs, SOURCES, targets, 2, &single};
  CHECK_OK(spate_routes(searcher, NULL, &pairs, &(const spate_routes_result *){0}));
  check_integers(&subject, vertices("source", 2), SOURCES);
  check_integers(&subject, vertices("target", 2), targets);
  check_integers(&subject, counts("length", 2), (int64_t[]){2, -1});
  check_column(&subject, reals("distance", 2, true),
               (double[]){(float)weights[0] + (float)weights[1], INFINITY});
  check_no_more(&subject);

  query = from_sources(0, 1);
  CHECK_OK(spate_path(searcher, &query, 4, &(const spate_path_result *){0}));
  check_integers(&subject, counts("step", 3), (int64_t[]){0, 1, 2});
  check_integers(&subject, vertices("vertex", 3), (int64_t[]){2, 3, 4});
  check_column(&subject, reals("weight", 3, false), (double[]){NAN, weights[0], weights[1]});
  check_no_more(&subject);
  unload(&subject.loaded);
}

/* More rows than one piece of staging memory holds, in an order that is not the stored one. */
RANK_TEST(columns, of_a_large_graph_are_the_same_with_and_without_a_full_export) {
  SKIP_IF(context->info.ranks > 1, "one rank is needed");
  uint64_t count = context->device.is_gpu ? 2500000 : 20000;
  spate_generate_options kron = {.edge_factor = 4, .vertices = count};
  struct subject subject = {context, .loaded = load_generated(context, kron)};
  spate_query query = from_sources(0, 4);
  double *depths = test_array(count, sizeof *depths);
  const spate_bfs_result *result;
  query.validates = true;
  CHECK_OK(spate_bfs(subject.loaded.searcher, &query, &result));
  CHECK_OK(spate_searcher_export(subject.loaded.searcher, "depth", 0,
                                 &(spate_array){depths, count, 1, SPATE_TYPE_FLOAT64}));
  double sum = 0;
  for (uint64_t i = 0; i < count; i++)
    sum += depths[i];
  CHECK(result->reached > count / 8);
  CHECK_EQUAL(sum, result->depth_sum - (count - result->reached));
  query.validates = false;
  CHECK_OK(spate_bfs(subject.loaded.searcher, &query, &result));
  check_column(&subject, counts("depth", count), depths);
  unload(&subject.loaded);
}

RANK_TEST(columns, refuse_what_does_not_fit) {
  struct subject subject = load_subject(context);
  spate_searcher *searcher = subject.loaded.searcher;
  spate_query query = from_sources(0, 1);
  double values[4];
  const spate_array good = {values, 2, 1, SPATE_TYPE_FLOAT64};
  const struct {
    const char *name;
    uint64_t first;
    spate_array array;
    const char *cause;
  } cases[] = {
      {"distance", VERTICES - 1, good, "2 rows from row 299 are not all among the result's 300"},
      {"distance", UINT64_MAX, good, "not all among"},
      {"distance", 0, {values, 2, 1, SPATE_TYPE_INT64}, "needs an array of 32- or 64-bit reals"},
      {"parent", 0, {values, 2, 1, SPATE_TYPE_UINT32}, "32- or 64-bit signed integers"},
      {"parent", 0, {values, 2, 2, SPATE_TYPE_INT32}, "must be contiguous"},
      {"parent", 0, {NULL, 2, 1, SPATE_TYPE_INT32}, "array is NULL"},
      {"parent", 0, {(char *)values + 1, 2, 1, SPATE_TYPE_INT32}, "not aligned"},
      {"parent", 0, {values, 2, 1, SPATE_TYPE_INT32, true}, " GPU"},
  };
  CHECK_REFUSED(spate_searcher_export(searcher, "depth", 0, &good), "no column 'depth'");
  CHECK_OK(spate_sssp(searcher, &query, NULL, &(const spate_sssp_result *){0}));
  bool is_wrong = is_last_rank(context);
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    CHECK_REFUSED(spate_searcher_export(searcher, cases[i].name, is_wrong ? cases[i].first : 0,
                                        is_wrong ? &cases[i].array : &good),
                  cases[i].cause);
  if (context->info.ranks > 1)
    CHECK_REFUSED(spate_searcher_export(searcher, is_wrong ? "parent" : "distance", 0, &good),
                  "the same column");
  CHECK_OK(spate_searcher_export(searcher, "distance", 1, &good));
  CHECK(isinf(values[0]) && values[1] == 0);
  unload(&subject.loaded);
}
