#include "src/bench/sssp.h"

#include "partition/ranks/device_arrays.h"
#include "src/algorithms/sssp/sssp.h"
#include "src/bench/roots.h"

enum weight_law bench_draw_weights(spate_graph *graph, struct drawn_weights drawn) {
  if (drawn.law == WEIGHTS_OF_INPUT && !graph->edges.has_weights)
    drawn.law = WEIGHTS_UNIFORM;
  graph->edges.drawn = drawn;
  return drawn.law;
}

static spate_status count_edges(spate_searcher *searcher, uint64_t *edges) {
  SCOPED_POOL(scratch);
  const struct weighted_search *search = &latest_sssp(searcher)->search;
  uint64_t *sum;
  TRY(DEVICE_ZEROS(searcher->device, &scratch, sum, SUM_SLOTS));
  FOR_EACH(searcher->device, count_reached_arcs, known_vertices(search), .search = *search,
           .arcs = sum);
  TRY(device_read_sum(searcher->device, sum, edges));
  TRY(team_sum(searcher->team, edges));
  *edges /= searcher->sharded.undirected ? 2 : 1;
  return SPATE_OK;
}

static spate_status time_roots(spate_searcher *searcher, struct sssp_bench *bench,
                               spate_precision precision) {
  spate_sssp_options options = {.size = sizeof options, .precision = precision};
  spate_query query = bench->query;
  const spate_sssp_result *result;
  /* Weights, kernels and memory are loaded on first use, which is not to be timed. */
  query.source_count = 1;
  query.sources = &bench->roots[bench->count - 1];
  TRY(spate_sssp(searcher, &query, &options, &result));
  query.validates = true;
  for (uint32_t i = 0; i < bench->count; i++) {
    query.sources = &bench->roots[i];
    TRY(spate_sssp(searcher, &query, &options, &result));
    struct weighted_timing timing = {*result};
    TRY(effort_query(searcher, result->seconds, &bench->efforts[precision][i]));
    TRY(team_reduce(searcher->team, &timing.result.exchange_seconds, 1, MPI_DOUBLE, MPI_MIN));
    TRY(count_edges(searcher, &timing.edges));
    timing.result.seconds = bench->efforts[precision][i].seconds;
    bench->timings[precision][i] = timing;
    team_progress(searcher->team, "timed %u of %u roots", i + 1, bench->count);
  }
  return SPATE_OK;
}

spate_status bench_sssp(spate_searcher *searcher, void *user) {
  struct sssp_bench *bench = user;
  TRY(bench_choose_roots(searcher, &bench->query, bench->seed, bench->roots, &bench->count));
  if (bench->timings[SPATE_PRECISION_SINGLE])
    TRY(time_roots(searcher, bench, SPATE_PRECISION_SINGLE));
  if (bench->timings[SPATE_PRECISION_DOUBLE])
    TRY(time_roots(searcher, bench, SPATE_PRECISION_DOUBLE));
  return SPATE_OK;
}
