/* No call of the library writes over a file that its graph, sketches or result came from. */
#include "tests/graph/dump.h"

CPU_SUITE(spared_inputs)

#define CHECK_SPARES(call) CHECK_REFUSED(call, "is an input, and would be lost")

RANK_TEST(spared_inputs, of_graphs) {
  static const char *const INPUTS[] = {"g.tsv",    "v.tsv",    "map.tsv", "list.tsv",
                                       "pair.tsv", "soft.tsv", "hard.tsv"};
  run_once(context, "echo a b road >g.tsv; echo c >v.tsv; echo road way >map.tsv; echo a >list.tsv;"
                    "echo a b >pair.tsv; ln -s g.tsv soft.tsv; ln v.tsv hard.tsv");
  spate_import_options options = {sizeof options, .vertices = "v.tsv", .kind_map = "map.tsv",
                                  .columns = "1,2,3"};
  spate_graph *graph;
  spate_searcher *searcher;
  spate_query query = SPATE_QUERY_INIT;
  const spate_vertex *ends[2];
  uint64_t count;
  CHECK_OK(spate_graph_open(context, "g.tsv", &options, &graph));
  CHECK_OK(spate_graph_read_vertices(graph, "list.tsv", &query.sources, &query.source_count));
  CHECK_OK(spate_graph_read_pairs(graph, "pair.tsv", &ends[0], &ends[1], &count));
  CHECK_OK(spate_searcher_create(graph, NULL, &searcher));
  const spate_bfs_result *found;
  CHECK_OK(spate_bfs(searcher, &query, &found));
  for (size_t i = 0; i < COUNT_OF(INPUTS); i++) {
    CHECK_SPARES(spate_searcher_write(searcher, INPUTS[i], NULL));
    CHECK_SPARES(spate_graph_save(graph, INPUTS[i]));
  }
  run_once(context, "rm list.tsv");
  for (int time = 0; time < 2; time++) {
    CHECK_OK(spate_searcher_write(searcher, "list.tsv", NULL));
    CHECK_OK(spate_graph_save(graph, "g.h5"));
  }
  spate_searcher_free(searcher);
  spate_graph_free(graph);
  CHECK_OK(spate_graph_open(context, "g.h5", NULL, &graph));
  CHECK_SPARES(spate_graph_save(graph, "g.h5"));
  spate_graph_free(graph);
}

static spate_sketches *sketch_of(spate_context *context, const char *path, uint64_t seed,
                                 const char *like) {
  spate_sketches *sketches;
  write_shared_file(path, random_genome(seed, 3000, 100));
  CHECK_OK(spate_sketches_create(
      context, &(spate_sketch_options){sizeof(spate_sketch_options), &path, 1, .like = like},
      &sketches));
  return sketches;
}

static void check_results_spare(spate_sketches *sketches, const char *path) {
  SCOPED_PAIRS pairs = NULL;
  SCOPED_GRAPH graph = NULL;
  SCOPED_DEREPLICATION chosen = NULL;
  spate_dereplicate_options choosing = {sizeof choosing, .ani = 95, .keep = "keep.tsv"};
  CHECK_OK(spate_dereplicate(sketches, &choosing, &chosen));
  CHECK_SPARES(spate_dereplication_save(chosen, path));
  CHECK_SPARES(spate_dereplication_save(chosen, "keep.tsv"));
  CHECK_OK(spate_compare(sketches, NULL, &pairs));
  CHECK_OK(spate_pairs_to_graph(pairs, &graph));
  CHECK_SPARES(spate_pairs_save(pairs, path));
  CHECK_SPARES(spate_graph_save(graph, path));
  if (path_ends_with(path, ".tsv")) {
    CHECK_SPARES(spate_pairs_save_mash(pairs, path));
    CHECK_SPARES(spate_distance_matrix(
        sketches, &(spate_matrix_options){sizeof(spate_matrix_options), path}, NULL));
    CHECK_SPARES(spate_sketches_save(sketches, path));
  }
}

RANK_TEST(spared_inputs, of_genomes) {
  static const char *const INPUTS[] = {"a.h5", "b.tsv", "only.tsv", "labels.tsv", "quality.tsv"};
  run_once(context, "echo a.fa >keep.tsv; printf 'a.fa\\nb.tsv\\n' >only.tsv;"
                    "printf 'genome,label\\na.fa,x\\nb.tsv,y\\n' >labels.tsv;"
                    "printf 'genome,completeness,contamination\\na.fa,90,1\\nb.tsv,80,1\\n' "
                    ">quality.tsv");
  SCOPED_SKETCHES a = sketch_of(context, "a.fa", 1, NULL);
  CHECK_OK(spate_sketches_save(a, "a.h5"));
  SCOPED_SKETCHES b = sketch_of(context, "b.tsv", 2, "a.h5");
  CHECK_SPARES(spate_sketches_save(b, "a.h5"));
  SCOPED_SKETCHES all = NULL;
  spate_merge_options merging = {sizeof merging,
                                 INPUTS,
                                 1,
                                 .only_list = "only.tsv",
                                 .collections = (const spate_sketches *[]){b},
                                 .collection_count = 1};
  CHECK_OK(spate_sketches_merge(context, &merging, &all));
  CHECK_OK(spate_sketches_read_labels(all, "labels.tsv"));
  CHECK_OK(spate_sketches_read_quality(all, "quality.tsv"));
  CHECK_OK(spate_sketches_save(all, "a.h5"));
  for (size_t i = 0; i < COUNT_OF(INPUTS); i++)
    check_results_spare(all, INPUTS[i]);
}

RANK_TEST(spared_inputs, only_the_first_of_two_merges_in_place_is_saved) {
  SCOPED_SKETCHES first = sketch_of(context, "first.fa", 1, NULL);
  spate_sketches *merged[2];
  spate_merge_options merging = {sizeof merging, (const char *[]){"all.h5"}, 1,
                                 .collections = (const spate_sketches *[]){first},
                                 .collection_count = 1};
  CHECK_OK(spate_sketches_save(first, "all.h5"));
  for (int i = 0; i < 2; i++)
    CHECK_OK(spate_sketches_merge(context, &merging, &merged[i]));
  for (int time = 0; time < 2; time++) {
    CHECK_OK(spate_sketches_save(merged[0], "all.h5"));
    CHECK_REFUSED(spate_sketches_save(merged[1], "./all.h5"),
                  "all.h5 has changed since it was read");
  }
  CHECK_OK(spate_sketches_save(merged[1], "elsewhere.h5"));
  for (int i = 0; i < 2; i++)
    spate_sketches_free(merged[i]);
}
