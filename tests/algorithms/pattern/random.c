/* Seeded patterns on seeded graphs, with every option, against the oracle. */
#include "src/searcher/searcher.h"
#include "tests/algorithms/pattern/oracle.h"

RANK_SUITE(patterns)

enum { MOST_SOURCES = 6, CHECKED_PARENTS = 4 };

/* Says which case failed. */
#define CHECK_FOR(question, condition)                                                             \
  CHECK_THAT(condition, "%s, for %s with %u kinds", #condition, (question)->query.pattern,         \
             (question)->graph->kind_count)

static void check_listed(spate_searcher *searcher, const struct question *question,
                         const struct plain_tree *right) {
  struct share own = team_share(searcher->team, question->graph->plain.vertices);
  spate_reached_rows rows;
  uint64_t row = 0;
  CHECK_OK(spate_bfs_list_reached(searcher, &rows));
  for (uint64_t v = own.first; v < own.first + own.count; v++) {
    if (right->depths[v] < 0)
      continue;
    CHECK_FOR(question, row < rows.count && rows.vertices[row] == (spate_vertex)v);
    CHECK_FOR(question, rows.depths[row] == right->depths[v]);
    if (row < CHECKED_PARENTS)
      CHECK_FOR(question,
                plain_parent_fits(question, (spate_vertex)v, rows.parents[row], right->depths[v]));
    row++;
  }
  CHECK_FOR(question, rows.count == row);
}

static void check_search(spate_searcher *searcher, const struct question *question,
                         const struct plain_tree *right) {
  uint32_t count = question->graph->plain.vertices;
  int64_t *depths = test_array(count, sizeof *depths);
  spate_vertex *parents = test_array(count, sizeof *parents);
  const spate_bfs_result *found;
  CHECK_OK(spate_bfs(searcher, &question->query, &found));
  CHECK_FOR(question, found->reached == right->reached && found->max_depth == right->max_depth &&
                          found->depth_sum == right->depth_sum);
  check_listed(searcher, question, right);
  CHECK_OK(spate_bfs_read(searcher, 0, count, depths, parents));
  for (uint32_t v = 0, checked = 0; v < count; v++) {
    CHECK_FOR(question, depths[v] == right->depths[v]);
    if (parents[v] != right->lowest_parents[v])
      CHECK_FOR(question, !question->query.reproducible &&
                              (checked++ >= CHECKED_PARENTS ||
                               plain_parent_fits(question, v, parents[v], depths[v])));
  }
}

static bool has_edge(const struct kind_graph *graph, spate_vertex from, spate_vertex to,
                     uint32_t kind) {
  for (uint32_t i = 0; i < graph->plain.edges; i++)
    if (graph->plain.sources[i] == from && graph->plain.targets[i] == to &&
        edge_has_kind(graph, i, kind))
      return true;
  return false;
}

/* Adds the edges that a step claims to a line of the path's own. */
static void unroll_step(const struct question *question, const spate_path_result *path,
                        uint32_t step, struct kind_graph *line) {
  const struct kind_graph *graph = question->graph;
  uint32_t ways = path->ways ? path->ways[step] : 3;
  uint64_t count = graph->kind_count ? path->kind_starts[step + 1] - path->kind_starts[step] : 1;
  for (uint64_t i = 0; i < count; i++) {
    uint32_t kind = graph->kind_count ? path->kind_numbers[path->kind_starts[step] + i] : 0;
    uint32_t edges_before = line->plain.edges;
    for (uint32_t back = 0; back < 2; back++)
      if (ways >> back & 1 &&
          has_edge(graph, path->vertices[step - !back], path->vertices[step - back], kind)) {
        line->plain.kinds[line->plain.edges] = graph->kind_count > 32 ? kind : 1U << kind;
        add_edge(&line->plain, step - !back, step - back);
      }
    bool may_go_either_way = graph->plain.direction == SPATE_DIRECTION_UNDIRECTED;
    CHECK_FOR(question, line->plain.edges > edges_before || may_go_either_way);
  }
}

static bool is_among(spate_vertex vertex, const spate_vertex *list, uint64_t count) {
  while (count > 0 && list[count - 1] != vertex)
    count--;
  return count > 0;
}

static void check_walk(const struct question *question, const spate_path_result *path) {
  const spate_query *query = &question->query;
  uint32_t length = (uint32_t)path->length;
  struct kind_graph line = {plain_graph(length + 1, 80 * length), question->graph->kind_count};
  line.plain.kinds = test_array(line.plain.capacity + 1, sizeof *line.plain.kinds);
  line.plain.undirected = question->graph->plain.undirected;
  line.plain.direction = question->graph->plain.direction;
  CHECK_FOR(question, is_among(path->vertices[0], query->sources, query->source_count));
  for (uint32_t step = 1; step <= length; step++) {
    spate_vertex from = path->vertices[step - 1];
    CHECK_FOR(question, !is_among(path->vertices[step], query->avoid, query->avoid_count));
    CHECK_FOR(question,
              !is_among(from, query->stop_at, query->stop_count) ||
                  (query->leaves_stops && is_among(from, query->sources, query->source_count)));
    unroll_step(question, path, step, &line);
  }
  struct question along = {&line, question->pattern, QUERY_FROM(0), question->banned};
  along.query.inverts_pattern = query->inverts_pattern;
  CHECK_FOR(question, plain_matches(&along).depths[length] == length);
}

/* To the deepest match, or else to any vertex. `alone` has the same graph on one CPU. */
static void check_path(spate_searcher *searcher, spate_searcher *alone,
                       const struct question *question, const struct plain_tree *right,
                       struct dice *dice) {
  spate_vertex target = roll(dice, question->graph->plain.vertices);
  for (uint32_t v = roll(dice, 4) ? question->graph->plain.vertices : 0; v-- > 0;)
    target = right->depths[v] > right->depths[target] ? v : target;
  const spate_path_result *path;
  const spate_path_result *same;
  CHECK_OK(spate_path(searcher, &question->query, target, &path));
  CHECK_FOR(question, path->length == right->depths[target]);
  if (path->length < 0)
    return;
  CHECK_FOR(question, path->vertices[path->length] == target);
  check_walk(question, path);
  CHECK_OK(spate_path(alone, &question->query, target, &same));
  for (int64_t step = 0; step <= path->length; step++)
    CHECK_FOR(question, path->vertices[step] == same->vertices[step] &&
                            (!path->ways || path->ways[step] == same->ways[step]));
}

static void check_each_and_pairs(spate_searcher *searcher, struct question question,
                                 struct dice *dice) {
  enum { PAIRS_PER_SOURCE = 3, MOST_PAIRS = PAIRS_PER_SOURCE * MOST_SOURCES + 1 };
  const spate_vertex *listed = question.query.sources;
  uint32_t vertices = question.graph->plain.vertices;
  spate_vertex sources[MOST_PAIRS];
  spate_vertex targets[MOST_PAIRS];
  int64_t lengths[MOST_PAIRS];
  spate_routes_options pairs = {sizeof pairs, sources, targets};
  const spate_each_result *each;
  question.query.reproducible = false;
  CHECK_OK(spate_bfs_each(searcher, &question.query, &each));
  question.query.source_count = 1;
  for (uint64_t i = 0; i < each->count; i++) {
    question.query.sources = &listed[i];
    struct plain_tree right = plain_matches(&question);
    CHECK_FOR(&question, each->sources[i] == listed[i] && each->reached[i] == right.reached &&
                             each->max_depths[i] == right.max_depth &&
                             each->depth_sums[i] == right.depth_sum);
    for (int k = 0; k < PAIRS_PER_SOURCE; k++) {
      sources[pairs.count] = listed[i];
      targets[pairs.count] = k ? roll(dice, vertices) : listed[i];
      lengths[pairs.count] = right.depths[targets[pairs.count]];
      pairs.count++;
    }
  }
  if (question.query.avoid_count) {
    sources[pairs.count] = targets[pairs.count] = question.query.avoid[0];
    lengths[pairs.count++] = -1;
  }
  const spate_routes_result *routes;
  question.query.source_count = 0;
  CHECK_OK(spate_routes(searcher, &question.query, &pairs, &routes));
  for (uint64_t i = 0; i < pairs.count; i++)
    CHECK_FOR(&question,
              routes->lengths[i] == lengths[i] &&
                  routes->distances[i] == (lengths[i] < 0 ? INFINITY : (double)lengths[i]));
}

static void ban_a_kind(struct question *question, struct dice *dice) {
  uint32_t count = question->graph->kind_count;
  question->banned = popular_kind(question->graph, roll(dice, POPULAR_KINDS));
  if (count <= 32 && roll(dice, 2)) {
    question->query.allow_mask = ~(1U << question->banned);
    return;
  }
  const char **allow = &question->query.allow;
  for (uint32_t kind = 0; kind < count; kind++)
    if (kind != question->banned)
      *allow = *allow ? text_of("%s,k%u", *allow, kind) : text_of("k%u", kind);
}

static struct question random_question(const struct kind_graph *graph, struct dice *dice) {
  enum { LISTED = 3 };
  uint32_t vertices = graph->plain.vertices;
  spate_vertex *sources = test_array(MOST_SOURCES + 2 * LISTED, sizeof *sources);
  spate_vertex *avoided = sources + MOST_SOURCES;
  spate_vertex *stops = avoided + LISTED;
  struct question question = {graph,
                              random_pattern(graph, dice, 1 + (int)roll(dice, 4)),
                              {sizeof(spate_query), sources, .avoid = avoided, .stop_at = stops},
                              -1};
  spate_query *query = &question.query;
  query->pattern = question.pattern->text;
  query->source_count = roll(dice, 2) ? 1 : 1 + roll(dice, MOST_SOURCES);
  for (uint64_t i = 0; i < query->source_count; i++)
    sources[i] = roll(dice, vertices);
  for (int i = roll(dice, 3) ? 0 : LISTED; i > 0; i--) {
    avoided[query->avoid_count] = roll(dice, vertices);
    query->avoid_count += !is_among(avoided[query->avoid_count], sources, query->source_count);
  }
  for (int i = roll(dice, 3) ? 0 : LISTED; i > 0; i--)
    stops[query->stop_count++] = i == 1 && roll(dice, 2) ? sources[0] : roll(dice, vertices);
  query->leaves_stops = query->stop_count && roll(dice, 2);
  query->max_depth = roll(dice, 4) ? 0 : 1 + roll(dice, 4);
  query->sources_only = roll(dice, 30) == 0;
  query->strategy = (spate_strategy)roll(dice, SPATE_STRATEGY_DENSE + 1);
  query->reproducible = roll(dice, 2);
  query->validates = roll(dice, 2);
  query->inverts_pattern = roll(dice, 6) == 0;
  if (graph->kind_count && roll(dice, 4) == 0)
    ban_a_kind(&question, dice);
  return question;
}

static void ask_questions(spate_context *context, const struct kind_graph *graph, uint32_t count,
                          struct dice *dice) {
  spate_context_options options = {sizeof options, .backend = SPATE_BACKEND_CPU, .threads = 1};
  spate_context *lone;
  CHECK_OK(spate_context_create_alone(&options, &lone));
  {
    SCOPED_GRAPH shared = open_kind_graph(context, graph);
    SCOPED_GRAPH own = open_kind_graph(lone, graph);
    SCOPED_SEARCHER searcher = load_copies(shared, graph->plain.direction, 0);
    SCOPED_SEARCHER copies = load_copies(shared, graph->plain.direction, 1);
    SCOPED_SEARCHER alone = load_copies(own, graph->plain.direction, 0);
    for (uint32_t i = 0; i < count; i++) {
      struct question question = random_question(graph, dice);
      struct plain_tree right = plain_matches(&question);
      hooks.pattern_batch_bytes = roll(dice, 3) ? NO_HOOK : 1U << roll(dice, 14);
      check_search(searcher, &question, &right);
      check_path(searcher, alone, &question, &right, dice);
      check_each_and_pairs(roll(dice, 2) ? searcher : copies, question, dice);
    }
  }
  spate_context_free(lone);
}

/* Small graphs have loops and parallel edges by chance. Some vertices are isolated. */
RANK_TEST(patterns, match_as_the_oracle_says) {
  static const uint32_t KIND_COUNTS[] = {4, 40, 32, 33, 0};
  uint32_t graphs = by_cost(context, 60, 20, 6);
  for (uint32_t seed = 0; seed < graphs; seed++) {
    struct dice dice = {seed + 1000 * (uint64_t)context->team.size};
    uint32_t vertices = 2 + roll(&dice, seed % 3 ? 12 : 90);
    struct plain_graph plain = uniform_graph(&dice, vertices, vertices * (1 + roll(&dice, 4)));
    plain.vertices += roll(&dice, 3);
    plain.undirected = seed % 4 == 3;
    plain.direction = (spate_direction)(seed / 2 % 4 % 3);
    shuffle_vertices(&plain, &dice);
    struct kind_graph graph = with_kinds(plain, KIND_COUNTS[seed % COUNT_OF(KIND_COUNTS)], &dice);
    ask_questions(context, &graph, by_cost(context, 25, 6, 3), &dice);
  }
}

/* Two hubs have rows that are cut into pieces, in both directions. */
RANK_TEST(patterns, follow_long_rows) {
  enum { VERTICES = 3000, HUBS = 2 };
  for (uint32_t seed = 0; seed < by_cost(context, 4, 2, 1); seed++) {
    struct dice dice = {seed + 77};
    struct plain_graph plain = plain_graph(VERTICES, 2 * HUBS * VERTICES + VERTICES);
    for (uint32_t hub = 0; hub < HUBS; hub++)
      for (uint32_t v = 0; v < VERTICES; v++) {
        add_edge(&plain, hub, roll(&dice, VERTICES));
        add_edge(&plain, v, hub);
      }
    add_random_edges(&plain, &dice, VERTICES);
    plain.undirected = seed == 2;
    shuffle_vertices(&plain, &dice);
    struct kind_graph graph = with_kinds(plain, seed % 2 ? 33 : 4, &dice);
    ask_questions(context, &graph, by_cost(context, 6, 4, 3), &dice);
  }
}
