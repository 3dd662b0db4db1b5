#include "src/bench/multi_source.h"

#include <math.h>

#include "base/clock.h"
#include "src/algorithms/multi_source/each.h"
#include "src/algorithms/near_far/validate.h"
#include "src/bench/roots.h"

/* Checking against the input takes far longer than a search, so only some roots get it. */
enum { CHECKED_TREES = 16, RECOUNTED_ARCS = 1 << 25 };

static spate_status draw_roots(spate_searcher *searcher, struct multi_source_bench *bench,
                               struct pool *pool) {
  spate_vertex *roots;
  TRY(team_agree(searcher->team, HOST_ARRAY(pool, roots, bench->roots)));
  TRY(finish_in_group(searcher, bench_choose_roots(searcher->copy, &bench->query, bench->seed,
                                                   roots, &bench->roots)));
  bench->query.sources = roots;
  bench->query.source_count = bench->roots;
  return SPATE_OK;
}

typedef spate_status (*timed_call)(spate_searcher *searcher, const spate_query *query);

/* A first run takes the memory and loads the kernels, which is not to be timed. */
static spate_status time_runs(spate_searcher *searcher, struct multi_source_bench *bench,
                              timed_call call) {
  TRY(call(searcher, &bench->query));
  for (uint32_t run = 0; run < bench->runs; run++) {
    double start = clock_seconds();
    TRY(call(searcher, &bench->query));
    bench->seconds[run] = clock_seconds() - start;
  }
  return team_reduce(searcher->team, bench->seconds, bench->runs, MPI_DOUBLE, MPI_MAX);
}

/* `*hash` is a sum over the roots, of each one's place and totals. */
static spate_status validate_searches(spate_searcher *searcher, struct multi_source_bench *bench,
                                      uint64_t *hash) {
  struct multi_source multi;
  uint64_t sums[3] = {0};
  double busiest_group = searcher->copy->info.busiest_group;
  TRY(search_from_each(searcher, &bench->query, NULL, &multi));
  TRY(multi_source_validate(&multi, CHECKED_TREES));
  searcher->copy->info.busiest_group = busiest_group;
  for (uint64_t i = 0; i < multi.kept_count; i++) {
    sums[0] += multi.kept[i].reached;
    sums[1] += multi.kept[i].depth_sum;
    sums[2] += HASH_OF(multi_source_kept_place(&multi, i), multi.kept[i].reached,
                       multi.kept[i].max_depth, multi.kept[i].depth_sum);
  }
  TRY(team_reduce(searcher->team, sums, COUNT_OF(sums), MPI_UINT64_T, MPI_SUM));
  bench->reached = sums[0];
  bench->depth_sum = sums[1];
  *hash = sums[2];
  bench->roots_checked_on_input = min_u64(CHECKED_TREES, bench->roots);
  return SPATE_OK;
}

static spate_status call_each(spate_searcher *searcher, const spate_query *query) {
  const spate_each_result *result;
  return spate_bfs_each(searcher, query, &result);
}

static spate_status time_each(spate_searcher *searcher, struct multi_source_bench *bench) {
  SCOPED_POOL(scratch);
  TRY(draw_roots(searcher, bench, &scratch));
  TRY(time_runs(searcher, bench, call_each));
  const spate_each_result *timed = searcher->result.state;
  uint64_t timed_hash = 0;
  uint64_t checked_hash;
  for (uint64_t i = 0; i < timed->count; i++)
    timed_hash += HASH_OF(i, timed->reached[i], timed->max_depths[i], timed->depth_sums[i]);
  TRY(validate_searches(searcher, bench, &checked_hash));
  if (timed_hash != checked_hash)
    return FAIL(SPATE_ERROR_VALIDATION, "two runs on %s found different depths",
                searcher->graph->edges.name);
  return SPATE_OK;
}

spate_status bench_each(spate_searcher *searcher, struct multi_source_bench *bench) {
  ENTER_CONTEXT(searcher->context);
  return team_finish(searcher->team, time_each(searcher, bench));
}

static spate_status call_betweenness(spate_searcher *searcher, const spate_query *query) {
  spate_centrality_options options = {sizeof options, .measures = SPATE_MEASURE_BETWEENNESS};
  const spate_centrality_result *result;
  return spate_centrality(searcher, query, &options, &result);
}

static spate_status sum_scores(spate_searcher *searcher, double *sum) {
  SCOPED_POOL(scratch);
  struct share own = team_share(searcher->team, searcher->info.vertices);
  double *scores;
  TRY(team_agree(searcher->team, HOST_ARRAY(&scratch, scores, own.count)));
  TRY(spate_searcher_export(searcher, "betweenness", own.first,
                            &(spate_array){scores, own.count, 1, SPATE_TYPE_FLOAT64}));
  long double mine = 0;
  for (uint64_t i = 0; i < own.count; i++)
    mine += scores[i];
  *sum = (double)mine * (searcher->copy->sharded.undirected ? 2 : 1);
  return team_reduce(searcher->team, sum, 1, MPI_DOUBLE, MPI_SUM);
}

static spate_status time_betweenness(spate_searcher *searcher, struct multi_source_bench *bench) {
  SCOPED_POOL(scratch);
  double sum;
  TRY(draw_roots(searcher, bench, &scratch));
  TRY(time_runs(searcher, bench, call_betweenness));
  TRY(sum_scores(searcher, &sum));
  double busiest_group = searcher->copy->info.busiest_group;
  spate_query few = bench->query;
  few.source_count = min_u64(bench->roots, divide_up(RECOUNTED_ARCS, searcher->info.arcs));
  if (few.source_count < bench->roots)
    TRY(call_betweenness(searcher, &few));
  TRY(validate_betweenness(searcher, &(struct metric){0}, few.sources, few.source_count, 1, false));
  TRY(validate_searches(searcher, bench, &(uint64_t){0}));
  searcher->copy->info.busiest_group = busiest_group;
  bench->roots_checked_on_input = few.source_count;
  /* A pair at distance d shares out d - 1 among the vertices between them. */
  double expected = (double)(bench->depth_sum - (bench->reached - bench->roots));
  if (!(fabs(sum - expected) <= 1e-9 * expected))
    return FAIL(SPATE_ERROR_VALIDATION,
                "the betweenness of %s is wrong: it sums to %.17g, and the distances ask for %.17g",
                searcher->graph->edges.name, sum, expected);
  return SPATE_OK;
}

spate_status bench_betweenness(spate_searcher *searcher, struct multi_source_bench *bench) {
  ENTER_CONTEXT(searcher->context);
  return team_finish(searcher->team, time_betweenness(searcher, bench));
}
