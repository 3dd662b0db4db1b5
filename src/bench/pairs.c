#include "src/bench/pairs.h"

#include "src/bench/roots.h"
#include "src/searcher/searcher.h"

static spate_status choose_ends(spate_searcher *copy, struct pairs_bench *bench,
                                spate_vertex *sources, spate_vertex *targets) {
  TRY(bench_choose_roots(copy, &bench->query, bench->seed, sources, &bench->count));
  return bench_choose_roots(copy, &bench->query, mix_u64(~bench->seed), targets, &bench->count);
}

static spate_status time_runs(spate_searcher *searcher, const spate_sssp_options *weighted,
                              struct pairs_bench *bench, const spate_routes_result **routes) {
  SCOPED_POOL(scratch);
  spate_vertex *sources;
  TRY(team_agree(searcher->team, HOST_ARRAY(&scratch, sources, 2ULL * bench->count)));
  spate_vertex *targets = sources + bench->count;
  TRY(finish_in_group(searcher, choose_ends(searcher->copy, bench, sources, targets)));
  TRY(team_agree(searcher->team, SPATE_OK));
  spate_routes_options options = {sizeof options, sources, targets, bench->count, weighted};
  spate_query query = bench->query;
  uint64_t first_hash = 0;
  for (uint32_t run = 0; run < bench->runs; run++) {
    query.validates = run + 1 == bench->runs;
    TRY(spate_routes(searcher, &query, &options, routes));
    bench->milliseconds[run] = 1e3 * (*routes)->seconds;
    uint64_t hash = HASH_OF(XXH3_64bits((*routes)->lengths, bench->count * sizeof(int64_t)),
                            XXH3_64bits((*routes)->distances, bench->count * sizeof(double)));
    if (run > 0 && hash != first_hash)
      return FAIL(SPATE_ERROR_VALIDATION, "the routes of %s differ from run to run",
                  searcher->graph->edges.name);
    first_hash = hash;
  }
  return team_reduce(searcher->team, bench->milliseconds, bench->runs, MPI_DOUBLE, MPI_MAX);
}

spate_status bench_pairs(spate_searcher *searcher, const spate_sssp_options *weighted,
                         struct pairs_bench *bench, const spate_routes_result **routes) {
  ENTER_CONTEXT(searcher->context);
  return team_finish(searcher->team, time_runs(searcher, weighted, bench, routes));
}
