/* Graphs of numbered kinds. The oracles see one kind, which the allowed edges have. */
#include "src/searcher/path.h"
#include "tests/algorithms/checks.h"

RANK_SUITE(relations)

struct related {
  struct plain_graph plain; /* its kinds are those of the latest `allow` */
  uint32_t *numbers;
  uint32_t kinds;
};

/* Every kind and vertex occurs, in order. The rest are often parallel to an earlier edge. */
static struct related related_graph(struct dice *dice, uint32_t vertices, uint32_t kinds,
                                    bool has_weights) {
  uint32_t edges = kinds + 4 * vertices;
  struct related made = {plain_graph(vertices, edges), test_array(edges, sizeof(uint32_t)), kinds};
  struct plain_graph *plain = &made.plain;
  uint32_t divisor = roll(dice, 2) ? 1 : 10;
  for (uint32_t i = 0; i < edges; i++) {
    uint32_t like = roll(dice, i + 1);
    bool is_parallel = i >= vertices && like < i && roll(dice, 2);
    uint32_t source = i < vertices ? i : roll(dice, vertices);
    uint32_t target = roll(dice, 20) ? roll(dice, vertices) : source;
    source = is_parallel ? (uint32_t)plain->sources[like] : source;
    target = is_parallel ? (uint32_t)plain->targets[like] : target;
    if (has_weights)
      add_weighted_edge(plain, source, target, (double)(1 + roll(dice, 30)) / divisor);
    else
      add_edge(plain, source, target);
    made.numbers[i] = i < kinds                           ? i
                      : is_parallel && roll(dice, 3) == 0 ? made.numbers[like]
                                                          : roll(dice, kinds);
  }
  plain->kinds = test_array(edges, sizeof *plain->kinds);
  return made;
}

static spate_graph *open_as_text(spate_context *context, const struct related *related) {
  const struct plain_graph *plain = &related->plain;
  char *text = test_array(plain->edges + 1, 48);
  char *end =
      text + sprintf(text, "source\ttarget\trelation%s\n", plain->weights ? "\tweight" : "");
  for (uint32_t i = 0; i < plain->edges; i++) {
    end += sprintf(end, "%d\t%d\tr%u", (int)plain->sources[i], (int)plain->targets[i],
                   related->numbers[i]);
    end += plain->weights ? sprintf(end, "\t%g\n", plain->weights[i]) : sprintf(end, "\n");
  }
  write_shared_file("related.tsv", text);
  spate_import_options options = {.size = sizeof options, .undirected = plain->undirected};
  spate_graph *graph;
  CHECK_OK(spate_graph_open(context, "related.tsv", &options, &graph));
  return graph;
}

/* Each kind is allowed with odds of `percent`. */
static spate_query allow(struct dice *dice, const struct related *related, uint32_t percent) {
  uint32_t *listed = test_array(related->kinds, sizeof *listed);
  bool *is_allowed = test_array(related->kinds, sizeof *is_allowed);
  spate_query query = {sizeof query, .allow_kinds = listed, .validates = true};
  for (uint32_t kind = 0; kind < related->kinds; kind++)
    if ((is_allowed[kind] = roll(dice, 100) < percent))
      listed[query.allow_count++] = kind;
  query.allows_none = query.allow_count == 0;
  for (uint32_t i = 0; i < related->plain.edges; i++)
    related->plain.kinds[i] = is_allowed[related->numbers[i]];
  return query;
}

/* Gives the least weight of its allowed edges. */
static double check_step_kinds(const struct related *related, const spate_path_result *path,
                               int64_t step) {
  const struct plain_graph *plain = &related->plain;
  bool *has = test_array(related->kinds, sizeof *has);
  double least = INFINITY;
  for (uint32_t i = 0; i < plain->edges; i++)
    if (edge_joins(plain, i, path->vertices[step - 1], path->vertices[step])) {
      has[related->numbers[i]] = true;
      if (plain->kinds[i])
        least = fmin(least, plain->weights ? plain->weights[i] : 1);
    }
  uint64_t next = path->kind_starts[step];
  for (uint32_t kind = 0; kind < related->kinds; kind++)
    if (has[kind])
      CHECK(next < path->kind_starts[step + 1] && path->kind_numbers[next++] == kind);
  CHECK_EQUAL(next, path->kind_starts[step + 1]);
  CHECK(least < INFINITY && (!plain->weights || path->weights[step] == least));
  return least;
}

static double *plain_distances(const struct plain_graph *plain, const spate_query *query) {
  uint32_t count;
  const struct plain_arc *arcs = plain_arcs(plain, query, &count);
  double *distances = test_array(plain->vertices, sizeof *distances);
  for (uint32_t vertex = 0; vertex < plain->vertices; vertex++)
    distances[vertex] = vertex == query->sources[0] ? 0 : INFINITY;
  for (uint32_t round = 0; round < plain->vertices; round++)
    for (const struct plain_arc *arc = arcs; arc < arcs + count; arc++)
      distances[arc->to] = fmin(distances[arc->to], distances[arc->from] + arc->weight);
  return distances;
}

static void check_paths(spate_searcher *searcher, const struct related *related, spate_query query,
                        spate_vertex target) {
  const spate_path_result *path;
  CHECK_OK(spate_path(searcher, &query, target, &path));
  CHECK_EQUAL(path->length, plain_bfs(&related->plain, &query).depths[target]);
  for (int64_t step = 1; step <= path->length; step++)
    check_step_kinds(related, path, step);
  if (!related->plain.weights)
    return;
  CHECK_OK(spate_weighted_path(searcher, &query, NULL, target, &path));
  double sum = path->length < 0 ? INFINITY : 0;
  for (int64_t step = 1; step <= path->length; step++)
    sum += check_step_kinds(related, path, step);
  CHECK(sum == path->distance && sum == plain_distances(&related->plain, &query)[target]);
}

static void check_queries(spate_graph *graph, const struct related *related, struct dice *dice) {
  const struct plain_graph *plain = &related->plain;
  spate_searcher_options options = {.size = sizeof options, .direction = plain->direction};
  SCOPED_SEARCHER searcher = NULL;
  CHECK_EQUAL(spate_graph_get_info(graph)->kind_count, related->kinds);
  CHECK_OK(spate_searcher_create(graph, &options, &searcher));
  const uint32_t percents[] = {100, 1 + 30000 / plain->edges, roll(dice, 2) * 40};
  for (size_t i = 0; i < COUNT_OF(percents); i++) {
    spate_query query = allow(dice, related, percents[i]);
    const spate_vertex sources[] = {roll(dice, plain->vertices), roll(dice, plain->vertices)};
    check_components(searcher, plain, query);
    check_strong(searcher, plain_strong(plain, &query), query);
    query.sources = sources;
    query.source_count = 1;
    check_bfs(searcher, plain, query);
    for (int twice = 0; twice < 2; twice++) /* as the second reads notes on the arcs */
      check_paths(searcher, related, query, roll(dice, plain->vertices));
    query.source_count = 2;
    check_each(searcher, plain, query);
  }
}

RANK_TEST(relations, serve_every_query_from_text_and_from_the_file) {
  static const uint32_t KINDS[] = {33, 300, 5000};
  for (uint32_t seed = 0; seed < by_cost(context, 9, 3, 2); seed++) {
    struct dice dice = {seed + 100 * (uint64_t)context->team.size};
    hooks.pass_arcs = seed % 2 ? 700 : NO_HOOK;
    hooks.bundle_bits = seed % 4 == 1 ? 2 : NO_HOOK;
    hooks.ball_arcs = seed % 3 ? 0 : NO_HOOK;
    hooks.host_percent = seed % 3 == 1 ? 50 : NO_HOOK;
    hooks.wide_offsets = hooks.staged_edges = seed % 4 == 3;
    struct related related = related_graph(&dice, 90, KINDS[seed % 3], seed % 4 != 2);
    related.plain.undirected = roll(&dice, 3) == 0;
    related.plain.direction = (spate_direction)roll(&dice, 3);
    SCOPED_GRAPH text = open_as_text(context, &related);
    SCOPED_GRAPH saved = NULL;
    CHECK_OK(spate_graph_save(text, "related.h5"));
    CHECK_OK(spate_graph_open(context, "related.h5", NULL, &saved));
    CHECK_TEXT(spate_graph_get_info(saved)->kind_names[32], "r32");
    check_queries(saved, &related, &dice);
    if (seed % 2 == 0)
      check_queries(text, &related, &dice);
  }
}

/* More sets than classes, each met again both before and after it has lost its class. */
RANK_TEST(relations, tell_sets_of_kinds_apart) {
  struct dice dice = {5};
  struct related related = related_graph(&dice, 40, 70, true);
  SCOPED_GRAPH graph = open_as_text(context, &related);
  SCOPED_SEARCHER searcher = NULL;
  CHECK_OK(spate_searcher_create(graph, NULL, &searcher));
  hooks.ball_arcs = 0;
  for (uint32_t turn = 0; turn < by_cost(context, 110, 12, 6); turn++) {
    spate_query query = allow(&(struct dice){turn % 3 ? turn % 54 : turn % 2}, &related, 50);
    query.sources = &(spate_vertex){turn % 40};
    query.source_count = 1;
    query.validates = false;
    check_paths(searcher, &related, query, roll(&dice, 40));
  }
}

RANK_TEST(relations, serve_copies_of_the_graph) {
  struct dice dice = {6};
  struct related related = related_graph(&dice, 50, 40, false);
  SCOPED_GRAPH graph = open_as_text(context, &related);
  SCOPED_SEARCHER searcher = load_copies(graph, SPATE_DIRECTION_FORWARD, 1);
  spate_query query = QUERY_FROM(3, 49, 0, 17);
  query.allow = "r1*, R7,r30";
  query.validates = true;
  for (uint32_t i = 0; i < related.plain.edges; i++) {
    uint32_t kind = related.numbers[i];
    related.plain.kinds[i] = kind == 1 || kind / 10 == 1 || kind == 7 || kind == 30;
  }
  check_each(searcher, &related.plain, query);
  const spate_each_result *result;
  query.allow = "r7,r399";
  CHECK_REFUSED(spate_bfs_each(searcher, &query, &result),
                "no kind 'r399'; of its 40 kinds, the nearest are 'r39', ");
  query.allow = "0x5";
  CHECK_REFUSED(spate_bfs_each(searcher, &query, &result), "a mask holds only 32");
  query.allow_mask = 5;
  CHECK_REFUSED(spate_bfs_each(searcher, &query, &result), "not two");
  query.allow = NULL;
  CHECK_REFUSED(spate_bfs_each(searcher, &query, &result), "a mask holds only 32");
}

static bool takes_odd(void *user, uint32_t step, uint32_t kind) {
  (void)user;
  return step == 1 || kind % 2;
}

RANK_TEST(relations, describe_a_walk_that_turns_back) {
  for (uint32_t kinds = 4; kinds <= 40; kinds += 36) {
    struct related related = {plain_graph(2, kinds), test_array(kinds, sizeof(uint32_t)), kinds};
    for (uint32_t kind = 0; kind < kinds; kind++) {
      add_weighted_edge(&related.plain, kind > 2, kind <= 2, 1 + kind);
      related.numbers[kind] = kind;
    }
    SCOPED_GRAPH graph = open_as_text(context, &related);
    SCOPED_SEARCHER searcher = NULL;
    const spate_path_result *path;
    CHECK_OK(spate_searcher_create(graph, NULL, &searcher));
    CHECK_OK(spate_path(searcher, &QUERY_FROM(0), 0, &path));
    CHECK_OK(describe_walk(searcher, (struct path){(stored_index[]){0, 1, 0, 1}, 3,
                                                   (uint8_t[]){0, 0, 1, 1}, takes_odd}));
    CHECK(path->ways[1] == WAY_ALONG && path->ways[2] == WAY_AGAINST &&
          path->ways[3] == WAY_AGAINST);
    CHECK(path->weights[1] == 1 && path->weights[2] == 2 && path->weights[3] == 4);
    CHECK(path->kind_starts[2] == 3 && path->kind_starts[3] == 4 && path->kind_numbers[3] == 1);
    CHECK_EQUAL(path->kind_starts[4], 3 + kinds / 2);
  }
}

RANK_TEST(relations, are_drawn_by_zipfs_law) {
  enum { KINDS = 5000 };
  SCOPED_LOADED loaded = load_generated(
      context,
      (spate_generate_options){
          .generator = SPATE_GENERATOR_UNIFORM, .scale = 12, .kinds = KINDS, .zipf = true});
  const char *const items[] = {"kind0", "kind2", "kind?", "kind4???"};
  const uint32_t ranges[][2] = {{0, 1}, {2, 3}, {0, 10}, {4000, 5000}};
  for (size_t i = 0; i < COUNT_OF(items); i++) {
    double odds = 0;
    double all = 0;
    for (uint32_t kind = 0; kind < KINDS; kind++) {
      all += 1.0 / (kind + 1);
      odds += kind >= ranges[i][0] && kind < ranges[i][1] ? 1.0 / (kind + 1) : 0;
    }
    const spate_bfs_result *result;
    spate_query query = QUERY_FROM(0);
    query.allow = items[i];
    query.validates = true;
    CHECK_OK(spate_bfs(loaded.searcher, &query, &result));
    double share = (double)loaded.searcher->mask.allowed_arcs / (double)loaded.searcher->info.arcs;
    CHECK_THAT(fabs(share * all / odds - 1) < 0.1, "%s has a share of %g", items[i], share);
  }
}

RANK_TEST(relations, are_checked_as_a_file_is_read) {
  struct dice dice = {7};
  struct related related = related_graph(&dice, 10, 40, false);
  SCOPED_GRAPH graph = open_as_text(context, &related);
  graph->info.kind_count--; /* so the file has a number without a name */
  CHECK_OK(spate_graph_save(graph, "short.h5"));
  SCOPED_GRAPH saved = NULL;
  spate_status status = spate_graph_open(context, "short.h5", NULL, &saved);
  CHECK_REFUSED(status == SPATE_OK ? spate_graph_save(saved, "again.h5") : status, "out of range");
}
