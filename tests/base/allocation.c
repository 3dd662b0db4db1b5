/* Each allocation of a whole run fails in turn, on one rank. All ranks must give the same error,
 * free all that they took, and leave no unfinished file. */
#include <glob.h>

#include "base/fault.h"
#include "base/hooks.h"
#include "tests/harness/ranks.h"

DEVICE_SUITE(allocation)
SUITE_FORM(allocation, cpu_2, ON_CPU(2))

struct handles {
  spate_context *context;
  spate_sketches *sketches;
  spate_pairs *pairs;
  spate_dereplication *dereplication;
  spate_graph *graph;
  spate_searcher *searcher;
};

typedef spate_status (*whole_run)(struct handles *held);

static spate_status run_and_free(spate_backend backend, whole_run run) {
  spate_context_options options = {sizeof options, backend, .timeout_seconds = 60, .threads = 1};
  struct handles held = {0};
  spate_status status = spate_context_create(MPI_COMM_WORLD, &options, &held.context);
  if (status == SPATE_OK)
    status = run(&held);
  spate_searcher_free(held.searcher);
  spate_graph_free(held.graph);
  spate_dereplication_free(held.dereplication);
  spate_pairs_free(held.pairs);
  spate_sketches_free(held.sketches);
  spate_context_free(held.context);
  return status;
}

static void sweep(spate_context *context, whole_run run) {
  uint64_t blocks = pool_live_blocks();
  for (int visit = 1;; visit++) {
    setenv("SPATE_FAULT", text_of("allocation:%d:%d", context->info.ranks - 1, visit), 1);
    spate_status status = run_and_free(context->info.backend, run);
    uint64_t is_past_the_last = fault_is_pending();
    CHECK_OK(team_max(&context->team, &is_past_the_last));
    CHECK_THAT(status == (is_past_the_last ? SPATE_OK : SPATE_ERROR_MEMORY),
               "allocation %d gave status %d: %s", visit, status, spate_error_message());
    CHECK_THAT(pool_live_blocks() == blocks, "a leak after: %s", spate_error_message());
    glob_t unfinished;
    CHECK(glob(".*.part", 0, NULL, &unfinished) == GLOB_NOMATCH);
    if (is_past_the_last) {
      CHECK(visit > 20);
      return;
    }
  }
}

static const char EDGES[] =
    "ann bob knows\nbob cy knows\ncy dee pays\ndee ann pays\neve flo pays\n";

static spate_status import_edges(struct handles *held) {
  spate_import_options options = {sizeof options, .columns = "1,2,3"};
  TRY(spate_graph_open(held->context, "edges.txt", &options, &held->graph));
  return spate_graph_save(held->graph, "graph.h5");
}

static spate_status search(struct handles *held) {
  spate_query query = {sizeof query, &(spate_vertex){0}, 1, .validates = true};
  const spate_bfs_result *tree;
  const spate_path_result *path;
  TRY(spate_graph_open(held->context, "graph.h5", NULL, &held->graph));
  TRY(spate_searcher_create(held->graph, NULL, &held->searcher));
  TRY(spate_bfs(held->searcher, &query, &tree));
  CHECK_EQUAL(tree->depth_sum, 1 + 2 + 3);
  TRY(spate_searcher_write(held->searcher, "depths.h5", NULL));
  TRY(spate_path(held->searcher, &query, 2, &path));
  CHECK_EQUAL(path->length, 2);
  return spate_searcher_write(held->searcher, "path.tsv", NULL);
}

RANK_TEST(allocation, may_fail_anywhere_in_importing_and_searching) {
  write_shared_file("edges.txt", EDGES);
  sweep(context, import_edges);
  sweep(context, search);
}

/* Ranks trade without a vote here, so none may have failed by then. */
static spate_status find_components(struct handles *held) {
  spate_generate_options options = {sizeof options, .scale = 7, .one_way = true};
  const spate_components_result *result;
  TRY(spate_graph_generate(held->context, &options, &held->graph));
  TRY(spate_searcher_create(held->graph, NULL, &held->searcher));
  TRY(spate_components(held->searcher, NULL, &result));
  return spate_strong_components(held->searcher, NULL, &result);
}

RANK_TEST(allocation, may_fail_anywhere_in_finding_components) {
  hooks.gathered_trees = 0;
  sweep(context, find_components);
  hooks.gathered_trees = NO_HOOK;
}

static spate_status cluster(struct handles *held) {
  const char *paths[] = {"a.fa", "b.fa", "c.fa"};
  spate_sketch_options options = {sizeof options, paths, COUNT_OF(paths)};
  const spate_components_result *clusters;
  TRY(spate_sketches_create(held->context, &options, &held->sketches));
  TRY(spate_sketches_save(held->sketches, "sketches.h5"));
  spate_dereplicate_options choosing = {.size = sizeof choosing, .ani = 95};
  TRY(spate_dereplicate(held->sketches, &choosing, &held->dereplication));
  TRY(spate_dereplication_save(held->dereplication, "chosen.tsv"));
  TRY(spate_compare(held->sketches, NULL, &held->pairs));
  TRY(spate_pairs_to_graph(held->pairs, &held->graph));
  TRY(spate_searcher_create(held->graph, NULL, &held->searcher));
  TRY(spate_components(held->searcher, NULL, &clusters));
  CHECK_EQUAL(clusters->components, 2);
  return spate_searcher_write(held->searcher, "clusters.tsv", NULL);
}

RANK_TEST(allocation, may_fail_anywhere_in_clustering_genomes) {
  write_shared_file("a.fa", random_genome(1, 2000, 500));
  write_shared_file("b.fa", random_genome(2, 2000, 500));
  write_shared_file("c.fa", random_genome(1, 2000, 700));
  sweep(context, cluster);
}
