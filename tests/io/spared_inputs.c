/* No call of the library writes over a file that its graph, sketches or result came from. */
#include "spate.h"
#include "tests/graph/dump.h"

CPU_SUITE(spared_inputs)

#define CHECK_SPARES(call) CHECK_FAILS(call, SPATE_ERROR_INPUT, "is an input, and would be lost")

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
