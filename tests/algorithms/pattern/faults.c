/* What the validator of patterns catches, and what the parser refuses. */
#include "src/algorithms/pattern/validate.h"
#include "tests/algorithms/checks.h"
#include "tests/algorithms/pattern/oracle.h"

RANK_SUITE(pattern_faults)

/* k0 leads from 0 to 1 and 2. k1 leads from both to 3, on to 4, and back to 1. k2 is a short cut
 * from 0 to 3 and 4. */
static struct kind_graph kite(void) {
  static uint32_t kinds[] = {1, 1, 2, 2, 2, 2, 4, 4};
  struct kind_graph graph = {
      listed_graph(
          6, (const uint32_t[][2]){{0, 1}, {0, 2}, {1, 3}, {2, 3}, {3, 4}, {4, 1}, {0, 3}, {0, 4}},
          8),
      3};
  graph.plain.kinds = kinds;
  return graph;
}

static struct loaded load_kite(spate_context *context) {
  struct kind_graph graph = kite();
  struct loaded loaded = {open_kind_graph(context, &graph)};
  loaded.searcher = load_copies(loaded.graph, SPATE_DIRECTION_FORWARD, 0);
  return loaded;
}

static spate_query from_0(const char *pattern) {
  static const spate_vertex zero = 0;
  return (spate_query){sizeof(spate_query), &zero, 1, .reproducible = true, .validates = true,
                       .pattern = pattern};
}

#define CHECK_CAUGHT(call, cause) CHECK_INVALID(team_finish(&context->team, call), cause)

RANK_TEST(pattern_faults, a_wrong_search_is_caught) {
  static const struct {
    uint64_t row;
    double depth;
    double parent;
    const char *cause;
  } faults[] = {{3, 1, 0, "vertex 3 has the depth 1, not 2"},
                {2, 1, 0, "vertex 2 has the depth 1, not -1"},
                {4, UINT32_MAX, UINT32_MAX, "vertex 4 has the depth -1, not 3"},
                {5, UINT32_MAX, 0, "vertex 5 has the depth -1, but the parent 0"},
                {1, 4, 0, "no shortest matching walk comes to 1 from its parent 0"},
                {3, 2, 2, "vertex 3 has a lower parent than 2"}};
  SCOPED_LOADED loaded = load_kite(context);
  spate_query query = from_0("k0/k1+");
  const spate_bfs_result *totals;
  for (size_t i = 0; i < COUNT_OF(faults); i++) {
    CHECK_OK(spate_bfs(loaded.searcher, &query, &totals));
    spoil(loaded.searcher, NULL, 0, faults[i].row, faults[i].depth);
    spoil(loaded.searcher, NULL, 1, faults[i].row, faults[i].parent);
    CHECK_CAUGHT(validate_pattern_search(loaded.searcher, totals), faults[i].cause);
  }
  CHECK_OK(spate_bfs(loaded.searcher, &query, &totals));
  CHECK_CAUGHT(validate_pattern_search(loaded.searcher, &(spate_bfs_result){3, 4, 8}),
               "are 3, 4 and 8, not 3, 4 and 9");
}

RANK_TEST(pattern_faults, wrong_rows_and_lengths_are_caught) {
  SCOPED_LOADED loaded = load_kite(context);
  spate_query query = from_0("k0/k1+");
  CHECK_OK(spate_bfs(loaded.searcher, &query, &(const spate_bfs_result *){0}));
  const spate_vertex sources[] = {0, 5};
  spate_each_result rows = {2, sources, (uint64_t[]){3, 1}, (uint64_t[]){4, 0}, (uint64_t[]){9, 0}};
  CHECK_CAUGHT(validate_pattern_each(loaded.searcher, &rows), "from 5 are 1, 0 and 0, not 0,");
  static const struct {
    int64_t length;
    const char *cause;
  } faults[] = {{1, "no matching walk from 0 to 4 has the length 1"},
                {6, "from 0 to 4 has the length 3, not 6"},
                {-1, "from 0 to 4 has the length 3, not -1"}};
  for (size_t i = 0; i < COUNT_OF(faults); i++) {
    spate_routes_result routes = {2, 1, sources, (spate_vertex[]){4, 5},
                                  (int64_t[]){faults[i].length, -1}};
    CHECK_CAUGHT(validate_pattern_routes(loaded.searcher, &routes), faults[i].cause);
  }
}

RANK_TEST(pattern_faults, a_wrong_path_is_caught) {
  static const struct {
    const char *pattern;
    int64_t length;
    spate_vertex vertices[4];
    uint8_t ways[4];
    const char *cause;
  } faults[] = {
      {"k0/k1+", 2, {0, 3, 4}, {0, 1, 1}, "no matching walk from 0 to 4 has the length 2"},
      {"k0/k1|k2|k0/k1/k1", 3, {0, 1, 3, 4}, {0, 1, 1, 1}, "has the length 1, not 3"},
      {"k0/k1+", 3, {0, 1, 3, 1}, {0, 1, 1, 1}, "does not lead from a source to 4"},
      {"k0/k1+", 3, {4, 1, 3, 4}, {0, 1, 1, 1}, "does not lead from a source to 4"},
      {"k0/k1+", 3, {0, 1, 2, 4}, {0, 1, 1, 1}, "does not allow step 2, from 1"},
      {"k0/k1+", 3, {0, 1, 3, 4}, {0, 1, 1, 2}, "does not allow step 3, from 3"},
      {"k0/^k1|k2/k1/k1", 2, {0, 3, 4}, {0, 1, 1}, "spells only a part of the pattern"}};
  SCOPED_LOADED loaded = load_kite(context);
  for (size_t i = 0; i < COUNT_OF(faults); i++) {
    spate_query query = from_0(faults[i].pattern);
    spate_path_result path = {faults[i].length, faults[i].vertices, .ways = faults[i].ways};
    CHECK_OK(spate_path(loaded.searcher, &query, 4, &(const spate_path_result *){0}));
    CHECK_CAUGHT(validate_pattern_path(loaded.searcher, 4, &path), faults[i].cause);
  }
}

/* Each call must run its validator, which alone reads the input. */
RANK_TEST(pattern_faults, an_input_that_differs_from_the_shards_is_caught) {
  struct kind_graph graph = kite();
  SCOPED_LOADED loaded = load_kite(context);
  graph.plain.edges = 4;
  SCOPED_GRAPH other = open_kind_graph(context, &graph);
  spate_searcher *searcher = loaded.searcher;
  spate_query query = from_0("k0/k1+");
  spate_routes_options pair = {sizeof pair, query.sources, (spate_vertex[]){4}, 1};
  searcher->graph = other;
  CHECK_INVALID(spate_bfs(searcher, &query, &(const spate_bfs_result *){0}), "the matches");
  CHECK_INVALID(spate_bfs_each(searcher, &query, &(const spate_each_result *){0}), "the matches");
  CHECK_INVALID(spate_path(searcher, &query, 4, &(const spate_path_result *){0}), "the matches");
  query.source_count = 0;
  CHECK_INVALID(spate_routes(searcher, &query, &pair, &(const spate_routes_result *){0}),
                "the matches");
  searcher->graph = loaded.graph;
}

static const char *repeated(const char *text, int times) {
  const char *all = "";
  while (times-- > 0)
    all = text_of("%s%s", all, text);
  return all;
}

RANK_TEST(pattern_faults, a_syntax_error_shows_its_place) {
  const char *const faults[][2] = {
      {"", "character 1 ([here]): expected a name"},
      {"k0/", "character 4 (k0/[here]): expected a name"},
      {"/k0", "character 1 ([here]/k0): expected a name"},
      {"k0||k1", "character 4 (k0|[here]|k1)"},
      {"k0 k1", "character 4 (k0 [here]k1): expected '/', '|' or the end"},
      {"k0**", "character 4 (k0*[here]*)"},
      {"^^k0", "character 2 (^[here]^k0)"},
      {"(k0/k1", "character 7 ((k0/k1[here]): expected '/', '|' or ')'"},
      {"k0)", "character 3 (k0[here])): this ')' has no '('"},
      {"()", "character 2 (([here]))"},
      {"!(k0/k1)", "character 5 (!(k0[here]/k1)): expected '|' or ')'"},
      {"k0/<k1", "character 4 (k0/[here]<k1): this '<' has no '>'"},
      {"k0/k7", "character 4 (k0/[here]k7)"},
      {"k0/k1\\", "character 4"},
      {text_of("%sk0", repeated("k0/", 63)), "limit of 63 names"},
      {text_of("%sk0%s", repeated("(", 65), repeated(")", 65)), "limit of 64 open brackets"},
      {text_of("%sk0", repeated("^(^k0*)+/", 50)), "limit of 256 names and operators"}};
  SCOPED_LOADED loaded = load_kite(context);
  const spate_bfs_result *found;
  for (size_t i = 0; i < COUNT_OF(faults); i++) {
    spate_query query = from_0(faults[i][0]);
    CHECK_REFUSED(spate_bfs(loaded.searcher, &query, &found), faults[i][1]);
  }
  spate_query longest = from_0(text_of("k0%s", repeated("/k1", 62)));
  CHECK_OK(spate_bfs(loaded.searcher, &longest, &found));
  CHECK(found->reached == 1 && found->max_depth == 63);
}

RANK_TEST(pattern_faults, other_calls_refuse_a_pattern) {
  SCOPED_LOADED loaded = load_kite(context);
  spate_searcher *searcher = loaded.searcher;
  spate_query query = from_0("k0");
  spate_each_options valued = {sizeof valued,
                               .values = &(spate_values){query.sources, (double[]){1}, 1}};
  spate_routes_options steps = {sizeof steps, query.sources, query.sources, 1, .steps = true};
  query.reproducible = query.validates = false;
  CHECK_REFUSED(spate_bfs_nearest(searcher, &query, &(const spate_bfs_result *){0}), "pattern");
  CHECK_REFUSED(spate_step(searcher, &query, &(const spate_step_result *){0}), "pattern");
  CHECK_REFUSED(spate_sssp(searcher, &query, NULL, &(const spate_sssp_result *){0}), "pattern");
  CHECK_REFUSED(spate_search_each(searcher, &query, &valued, &(const spate_each_result *){0}),
                "pattern");
  query.source_count = 0;
  CHECK_REFUSED(spate_routes(searcher, &query, &steps, &(const spate_routes_result *){0}),
                "pattern");
  CHECK_REFUSED(spate_components(searcher, &query, &(const spate_components_result *){0}),
                "pattern");
}

static spate_status run_call(spate_searcher *searcher, int call) {
  spate_query query = from_0("k0/(k1|^k2)+");
  spate_routes_options pair = {sizeof pair, query.sources, (spate_vertex[]){4}, 1};
  query.strategy = call % 2 ? SPATE_STRATEGY_DENSE : SPATE_STRATEGY_QUEUE;
  query.source_count = call != 0;
  if (call == 0)
    return spate_routes(searcher, &query, &pair, &(const spate_routes_result *){0});
  if (call == 1)
    return spate_path(searcher, &query, 4, &(const spate_path_result *){0});
  if (call == 2)
    return spate_bfs_each(searcher, &query, &(const spate_each_result *){0});
  TRY(spate_bfs(searcher, &query, &(const spate_bfs_result *){0}));
  return spate_bfs_list_reached(searcher, &(spate_reached_rows){0});
}

RANK_TEST(pattern_faults, any_allocation_may_fail) {
  SKIP_IF(context->team.size > 2 || shares_a_card(context),
          "too many ranks share the device or the cores");
  SCOPED_LOADED loaded = load_kite(context);
  for (int call = 0; call < 4; call++)
    check_failed_allocations(context, loaded.graph, call == 2, run_call, call);
}
