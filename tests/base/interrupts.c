/* A call is interrupted at one poll after another, on one rank. All ranks must end it alike, leave
 * nothing behind, and then get the right answer from the same handles. */
#include <glob.h>
#include <omp.h>
#include <pthread.h>

#include "base/clock.h"
#include "tests/algorithms/plain_weights.h"

CPU_SUITE(interrupts)
SUITE_FORM(interrupts, gpu_1, ON_GPU(1))
SUITE_FORM(interrupts, gpu_nccl_2, ON_NCCL(2))
SUITE_FORM(interrupts, gpu_peer_2, ON_PEERS(2))

enum { VERTICES = 120, CHAIN = 80 };

struct trial {
  spate_context *context;
  pthread_t caller;
  uint64_t polls;
  uint64_t fatal_poll; /* 0 for none */
  uint64_t queries;
  uint64_t blocks; /* that were live before it */
  struct plain_graph plain;
  spate_searcher_options loading;
  struct loaded loaded;
};

static bool count_polls(void *user) {
  struct trial *trial = user;
  CHECK(pthread_equal(pthread_self(), trial->caller) && omp_get_level() == 0);
  return ++trial->polls == trial->fatal_poll;
}

static void open_trial(const spate_context *like, struct trial *trial) {
  spate_context_options options = {.size = sizeof options,
                                   like->info.backend,
                                   like->info.exchange,
                                   .timeout_seconds = 60,
                                   .notice_user = trial,
                                   .threads = 1,
                                   .interrupted = count_polls};
  *trial = (struct trial){.caller = pthread_self(),
                          .blocks = pool_live_blocks(),
                          .loading = SPATE_SEARCHER_OPTIONS_INIT};
  /* Only one rank can be interrupted, and the others must still hear of it. */
  options.interrupted = like->info.rank == like->info.ranks - 1 ? count_polls : NULL;
  CHECK_OK(spate_context_create(MPI_COMM_WORLD, &options, &trial->context));
}

static void close_trial(struct trial *trial) {
  unload(&trial->loaded);
  spate_context_free(trial->context);
  CHECK_EQUAL(pool_live_blocks(), trial->blocks);
}

/* Checks its own answer if it has one. */
typedef spate_status (*attempt)(struct trial *trial);

/* A lone CPU rank tries every early poll. Others take longer steps, as a vote costs them more. */
static void sweep(spate_context *context, struct trial *trial, attempt call, const char *name) {
  bool is_quick = context->info.ranks == 1 && !context->device.is_gpu;
  trial->context->interrupt->period_seconds = 0;
  for (uint64_t poll = 1;;
       poll += 1 + (is_quick ? poll / 16 : poll * (uint64_t)context->info.ranks)) {
    trial->polls = 0;
    trial->fatal_poll = poll;
    spate_status status = call(trial);
    uint64_t was_raised = trial->polls >= poll;
    CHECK_THAT(trial->polls <= poll, "%s went on asking after poll %d", name, (int)poll);
    trial->fatal_poll = 0;
    CHECK_OK(team_max(&context->team, &was_raised));
    CHECK_THAT(status == (was_raised ? SPATE_ERROR_INTERRUPTED : SPATE_OK),
               "%s gave status %d at poll %d: %s", name, status, (int)poll, spate_error_message());
    glob_t unfinished;
    CHECK(context->info.rank > 0 || glob(".*.part", 0, NULL, &unfinished) == GLOB_NOMATCH);
    if (!was_raised) {
      CHECK(poll > 1);
      return;
    }
    if (is_quick)
      CHECK_THAT(call(trial) == SPATE_OK, "%s after poll %d: %s", name, (int)poll,
                 spate_error_message());
  }
}

#define SWEEP(call) sweep(context, &trial, call, #call)

static const spate_vertex SOURCES[] = {0, CHAIN + 5, 3, CHAIN + 9, 40};

static spate_query validated_from(uint64_t sources) {
  return (spate_query){.size = sizeof(spate_query), SOURCES, sources, .validates = true};
}

/* Its kinds and avoided vertices change, so that what an interrupted query left would show. */
static spate_query changing_query(struct trial *trial, uint64_t sources) {
  static const spate_vertex avoided[] = {CHAIN + 1, CHAIN + 2, CHAIN + 3, CHAIN + 4};
  spate_query query = validated_from(sources);
  bool is_other = trial->queries++ % 3 == 0;
  query.allow_mask = is_other ? 1 : 2;
  query.avoid = avoided + (is_other ? 0 : 2);
  query.avoid_count = 2;
  return query;
}

static spate_status load(struct trial *trial) {
  SCOPED_SEARCHER searcher = NULL;
  spate_status status = spate_searcher_create(trial->loaded.graph, &trial->loading, &searcher);
  CHECK((status == SPATE_OK) == (searcher != NULL));
  return status;
}

static spate_status search(struct trial *trial) {
  spate_query query = validated_from(1);
  query.validates = false;
  const spate_bfs_result *result;
  int64_t depths[VERTICES];
  TRY(spate_bfs(trial->loaded.searcher, &query, &result));
  TRY(spate_bfs_read(trial->loaded.searcher, 0, VERTICES, depths, NULL));
  struct plain_tree tree = plain_bfs(&trial->plain, &query);
  CHECK(memcmp(depths, tree.depths, sizeof depths) == 0);
  return SPATE_OK;
}

/* The result stays, so each attempt goes on from what the last left. */
static spate_status write_tree(struct trial *trial) {
  spate_query query = validated_from(2);
  spate_vertex parents[VERTICES];
  TRY(spate_searcher_write(trial->loaded.searcher, "tree.tsv", NULL));
  TRY(spate_searcher_write(trial->loaded.searcher, "tree.h5", NULL));
  TRY(spate_bfs_read(trial->loaded.searcher, 0, VERTICES, NULL, parents));
  struct plain_tree tree = plain_bfs(&trial->plain, &query);
  CHECK(memcmp(parents, tree.lowest_parents, sizeof parents) == 0);
  return SPATE_OK;
}

static spate_status find_nearest(struct trial *trial) {
  spate_query query = changing_query(trial, 2);
  return spate_bfs_nearest(trial->loaded.searcher, &query, &(const spate_bfs_result *){0});
}

static spate_status search_by_weight(struct trial *trial) {
  spate_query query = changing_query(trial, 2);
  spate_sssp_options options = {.size = sizeof options, .nearest = true};
  return spate_sssp(trial->loaded.searcher, &query, &options, &(const spate_sssp_result *){0});
}

static spate_status find_paths(struct trial *trial) {
  spate_query query = validated_from(1);
  const spate_path_result *path;
  TRY(spate_path(trial->loaded.searcher, &query, CHAIN / 4, &path));
  CHECK_EQUAL(path->length, CHAIN / 4);
  return spate_weighted_path(trial->loaded.searcher, &query, NULL, CHAIN / 4, &path);
}

static spate_status find_components(struct trial *trial) {
  spate_query query = changing_query(trial, 0);
  const spate_components_result *result;
  TRY(spate_components(trial->loaded.searcher, &query, &result));
  TRY(spate_strong_components(trial->loaded.searcher, &query, &result));
  return spate_components_add_order(trial->loaded.searcher);
}

static spate_status search_from_many(struct trial *trial) {
  spate_query query = changing_query(trial, COUNT_OF(SOURCES));
  const spate_each_result *each;
  TRY(spate_bfs_each(trial->loaded.searcher, &query, &each));
  spate_routes_options pairs = {.size = sizeof pairs, SOURCES, (spate_vertex[]){9, CHAIN}, 2};
  const spate_routes_result *routes;
  query.source_count = 0;
  TRY(spate_routes(trial->loaded.searcher, &query, &pairs, &routes));
  CHECK_EQUAL(routes->lengths[0], 9);
  return SPATE_OK;
}

/* Of the paths from the chain's head, those to all later vertices pass its second. */
static spate_status measure_betweenness(struct trial *trial) {
  spate_query query = validated_from(1);
  spate_centrality_options options = {.size = sizeof options,
                                      .measures = SPATE_MEASURE_BETWEENNESS};
  double score;
  TRY(spate_centrality(trial->loaded.searcher, &query, &options,
                       &(const spate_centrality_result *){0}));
  TRY(spate_searcher_export(trial->loaded.searcher, "betweenness", 1,
                            &(spate_array){&score, 1, 1, SPATE_TYPE_FLOAT64}));
  uint64_t reached = plain_bfs(&trial->plain, &query).reached;
  CHECK_EQUAL(score + 0.5, reached - 2);
  return SPATE_OK;
}

static const spate_sssp_options BY_WEIGHT = SPATE_SSSP_OPTIONS_INIT;

static spate_status score_by_weight(struct trial *trial) {
  spate_query query = changing_query(trial, 2);
  spate_centrality_options options = {
      .size = sizeof options, .edge_scores = true, .weighted = &BY_WEIGHT};
  const spate_centrality_result *result;
  TRY(spate_centrality(trial->loaded.searcher, &query, &options, &result));
  options = (spate_centrality_options){.size = sizeof options, .estimate = 2};
  query.source_count = 0;
  return spate_centrality(trial->loaded.searcher, &query, &options, &result);
}

static spate_status write_matrix(struct trial *trial) {
  spate_query query = changing_query(trial, 0);
  spate_route_matrix_options options = {sizeof options, SOURCES, 3, .weighted = &BY_WEIGHT,
                                        .path = trial->queries % 2 ? "cells.h5" : "cells.tsv"};
  return spate_route_matrix(trial->loaded.searcher, &query, &options,
                            &(const spate_route_matrix_result *){0});
}

static spate_status load_trips(struct trial *trial) {
  spate_query query = changing_query(trial, 0);
  spate_routes_options options = {
      sizeof options, SOURCES,      (spate_vertex[]){9, CHAIN}, 2, &BY_WEIGHT,
      .steps = true,  .loads = true};
  return spate_routes(trial->loaded.searcher, &query, &options, &(const spate_routes_result *){0});
}

/* A chain, for many levels, that ends in a tangle. */
static struct plain_graph chain_and_tangle(void) {
  struct dice dice = {7};
  struct plain_graph graph = plain_graph(VERTICES, 4 * VERTICES);
  add_path(&graph, 0, CHAIN);
  for (int edge = 0; edge < 2 * VERTICES; edge++) {
    uint32_t source = CHAIN + roll(&dice, VERTICES - CHAIN);
    add_edge(&graph, source, CHAIN + roll(&dice, VERTICES - CHAIN));
  }
  graph.kinds = test_array(graph.edges, sizeof *graph.kinds);
  for (uint32_t edge = 0; edge < graph.edges; edge++)
    graph.kinds[edge] = edge < CHAIN ? 3 : 1 + roll(&dice, 3);
  add_weights(&graph, &dice, MOSTLY_ZERO);
  return graph;
}

RANK_TEST(interrupts, leave_a_searcher_usable) {
  struct trial trial;
  hooks.levels_per_launch = 16;
  open_trial(context, &trial);
  trial.plain = chain_and_tangle();
  trial.loaded = load_plain(trial.context, &trial.plain);
  SWEEP(search);
  /* NCCL ranks that share a card take milliseconds for each collective. */
  if (!context->device.is_gpu || context->info.ranks == 1) {
    spate_query query = validated_from(2);
    query.reproducible = true;
    query.validates = false;
    CHECK_OK(spate_bfs(trial.loaded.searcher, &query, &(const spate_bfs_result *){0}));
    SWEEP(write_tree);
    SWEEP(load);
    SWEEP(find_nearest);
    SWEEP(search_by_weight);
    SWEEP(find_paths);
    SWEEP(find_components);
    for (int way = 0; way < (context->info.ranks == 1 ? 2 : 1); way++) {
      hooks.multi_source_way = way ? 3 : 2; /* batches, and then walks */
      SWEEP(search_from_many);
      SWEEP(measure_betweenness);
    }
  }
  close_trial(&trial);
}

RANK_TEST(interrupts, reach_all_copies_of_a_graph) {
  struct trial trial;
  SKIP_IF(context->info.ranks == 1 || context->device.is_gpu,
          "several ranks on the CPU are needed");
  open_trial(context, &trial);
  trial.plain = chain_and_tangle();
  trial.loaded = load_plain(trial.context, &trial.plain);
  spate_searcher_free(trial.loaded.searcher);
  trial.loading.graph_shards = context->info.ranks % 4 ? 1 : 2;
  CHECK_OK(spate_searcher_create(trial.loaded.graph, &trial.loading, &trial.loaded.searcher));
  SWEEP(load);
  SWEEP(search_from_many);
  SWEEP(measure_betweenness);
  close_trial(&trial);
}

/* Each result is validated, so what an interrupted job left behind would show. */
RANK_TEST(interrupts, end_many_searches_by_weight) {
  struct trial trial;
  SKIP_IF(by_cost(context, 0, 0, 1), "too many ranks share the device or the cores");
  open_trial(context, &trial);
  trial.plain = chain_and_tangle();
  trial.loaded = load_plain(trial.context, &trial.plain);
  spate_searcher_free(trial.loaded.searcher);
  trial.loaded.searcher = load_copies(trial.loaded.graph, SPATE_DIRECTION_FORWARD, 1);
  hooks.matrix_cells = 6;
  for (int alone = 0; alone < 2; alone++) {
    hooks.near_far_slots = alone ? INT32_MAX : 1;
    SWEEP(score_by_weight);
    SWEEP(write_matrix);
    SWEEP(load_trips);
  }
  close_trial(&trial);
}

/* Only the last group is interrupted, so the others may have loaded the weights by then. */
RANK_TEST(interrupts, leave_the_copies_agreed_on_their_weights) {
  struct trial trial;
  SKIP_IF(context->info.ranks != 2 || context->device.is_gpu, "two ranks on the CPU are needed");
  open_trial(context, &trial);
  trial.context->interrupt->period_seconds = 0;
  trial.plain = listed_graph(2, (const uint32_t[][2]){{0, 1}, {0, 1}}, 2);
  trial.plain.kinds = (uint32_t[]){1, 2};
  trial.plain.weights = (double[]){10, 20};
  trial.loaded = load_plain(trial.context, &trial.plain);
  spate_searcher_free(trial.loaded.searcher);
  trial.loaded.searcher = load_copies(trial.loaded.graph, SPATE_DIRECTION_FORWARD, 1);
  const spate_sssp_options weighted = SPATE_SSSP_OPTIONS_INIT;
  spate_routes_options pair = {sizeof pair, &(spate_vertex){0}, &(spate_vertex){1}, 1, &weighted};
  spate_status status = SPATE_ERROR_INTERRUPTED;
  for (uint32_t poll = 1; status == SPATE_ERROR_INTERRUPTED; poll++) {
    spate_query query = {.size = sizeof query, .allow_mask = 1 + poll % 2};
    const spate_routes_result *routes;
    trial.polls = 0;
    trial.fatal_poll = poll;
    status = spate_routes(trial.loaded.searcher, &query, &pair, &routes);
    trial.fatal_poll = 0;
    CHECK_OK(spate_routes(trial.loaded.searcher, &query, &pair, &routes));
    CHECK_EQUAL(routes->distances[0], 10 * query.allow_mask);
  }
  CHECK_OK(status);
  close_trial(&trial);
}

static spate_status import(struct trial *trial) {
  spate_graph *graph;
  spate_status status = spate_graph_open(trial->context, "edges.txt", NULL, &graph);
  CHECK((status == SPATE_OK) == (graph != NULL));
  if (status == SPATE_OK)
    status = spate_graph_save(graph, "graph.h5");
  spate_graph_free(graph);
  TRY(status);
  TRY(spate_graph_open(trial->context, "graph.h5", NULL, &graph));
  CHECK_EQUAL(spate_graph_get_info(graph)->arcs, 3);
  spate_graph_free(graph);
  return SPATE_OK;
}

static spate_status compare_genomes(struct trial *trial) {
  const char *paths[] = {"a.fa", "b.fa"};
  spate_sketch_options options = {.size = sizeof options, paths, COUNT_OF(paths)};
  SCOPED_SKETCHES sketches = NULL;
  SCOPED_PAIRS pairs = NULL;
  TRY(spate_sketches_create(trial->context, &options, &sketches));
  spate_status status = spate_compare(sketches, NULL, &pairs);
  CHECK(status == SPATE_OK ? spate_pairs_get_info(pairs)->kept == 1 : !pairs);
  return status;
}

RANK_TEST(interrupts, leave_nothing_of_what_was_being_made) {
  struct trial trial;
  SKIP_IF(shares_a_card(context), "too many ranks share the device or the cores");
  write_shared_file("edges.txt", "ann bob\nbob cy\ncy ann\n");
  write_shared_file("a.fa", random_genome(1, 2000, 500));
  write_shared_file("b.fa", random_genome(1, 2000, 700));
  open_trial(context, &trial);
  SWEEP(import);
  SWEEP(compare_genomes);
  close_trial(&trial);
}

/* The call has one vote, in which the last rank waits for the first. */
RANK_TEST(interrupts, are_rare_and_reach_a_rank_that_waits) {
  struct trial trial;
  open_trial(context, &trial);
  double start = clock_seconds();
  for (trial.fatal_poll = 0; trial.fatal_poll < 2; trial.fatal_poll++) {
    ENTER_CONTEXT(trial.context);
    trial.polls = 0;
    for (int vote = 0; trial.fatal_poll == 0 && vote < 100; vote++)
      CHECK_OK(team_agree(&trial.context->team, SPATE_OK));
    CHECK(trial.polls <= (uint64_t)((clock_seconds() - start) / 0.04));
    if (trial.fatal_poll == 0 || context->info.ranks == 1)
      continue;
    if (context->info.rank == 0)
      usleep(200000);
    CHECK_FAILS(team_finish(&trial.context->team, SPATE_OK), SPATE_ERROR_INTERRUPTED,
                "interrupted");
  }
  close_trial(&trial);
}
