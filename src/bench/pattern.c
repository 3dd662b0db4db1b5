/* Timing of searches by a pattern. The validator reads the input once, for all roots. */
#include "base/clock.h"
#include "src/algorithms/pattern/validate.h"
#include "src/bench/bfs.h"

/* Rank 0 draws them, from the vertices with an edge that can start a walk. */
static spate_status choose_roots(spate_searcher *searcher, const struct walk_graph *graph,
                                 const struct bfs_bench_options *options, struct bfs_bench *bench) {
  SCOPED_POOL(scratch);
  uint64_t vertices = searcher->team->rank == 0 ? searcher->info.vertices : 0;
  uint64_t left = 0;
  stored_index *candidates;
  TRY(HOST_ARRAY(&scratch, candidates, vertices));
  for (stored_index vertex = 0; vertex < vertices; vertex++)
    if (walk_graph_can_start(graph, vertex))
      candidates[left++] = vertex;
  for (; left > 0 && bench->count < options->roots; bench->count++) {
    stored_index *drawn = &candidates[random_u64(options->seed, bench->count) % left];
    bench->timings[bench->count] = (struct root_timing){.root = *drawn};
    *drawn = candidates[--left];
  }
  TRY(team_broadcast(searcher->team, &bench->count, sizeof bench->count, 0));
  if (bench->count == 0)
    return FAIL(SPATE_ERROR_INPUT, "no vertex of %s has an edge that can start the pattern",
                searcher->graph->edges.name);
  return team_broadcast(searcher->team, bench->timings, bench->count * sizeof *bench->timings, 0);
}

static spate_status time_root(spate_searcher *searcher, spate_query query,
                              struct root_timing *timing, const spate_bfs_result **result) {
  query.sources = &timing->root;
  query.source_count = 1;
  double start = clock_seconds();
  TRY(spate_bfs(searcher, &query, result));
  double searched = clock_seconds();
  TRY(result_complete(searcher));
  double seconds[] = {(*result)->seconds, searched - start, clock_seconds() - searched};
  TRY(team_reduce(searcher->team, seconds, COUNT_OF(seconds), MPI_DOUBLE, MPI_MAX));
  timing->seconds = seconds[0];
  timing->call_seconds = seconds[1];
  timing->export_seconds = seconds[2];
  timing->reached = (*result)->reached;
  timing->exchanged_bytes = (*result)->exchanged_bytes;
  return SPATE_OK;
}

spate_status time_pattern(spate_searcher *searcher, const struct bfs_bench_options *options,
                          struct bfs_bench *bench) {
  SCOPED_POOL(scratch);
  struct walk_graph *graph;
  const spate_bfs_result *result;
  TRY(query_take(searcher, "bfs", &options->query));
  TRY(walk_graph_open(searcher, &scratch, 1, &graph));
  TRY(choose_roots(searcher, graph, options, bench));
  for (uint32_t i = 0; i < bench->count; i++) {
    /* A timed search follows that of another root, as in a stream of queries, and no validation. */
    struct root_timing before = bench->timings[(i ? i : bench->count) - 1];
    TRY(time_root(searcher, options->query, &before, &result));
    if (i == 0)
      bench->first_export_seconds = before.export_seconds;
    TRY(time_root(searcher, options->query, &bench->timings[i], &result));
    TRY(team_agree(searcher->team, walk_graph_check_search(graph, result)));
    team_progress(searcher->team, "timed %u of %u roots", i + 1, bench->count);
  }
  return SPATE_OK;
}
