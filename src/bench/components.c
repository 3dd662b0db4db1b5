#include "src/bench/components.h"

#include "src/traverse/searcher.h"

static spate_status time_runs(spate_searcher *searcher, spate_query query, bool strong,
                              uint32_t runs, double *seconds, spate_components_result *result) {
  query.validates = true;
  for (uint32_t run = 0; run < runs; run++) {
    const spate_components_result *found;
    TRY((strong ? spate_strong_components : spate_components)(searcher, &query, &found));
    *result = *found;
    seconds[run] = found->seconds;
  }
  return team_reduce(searcher->team, seconds, runs, MPI_DOUBLE, MPI_MAX);
}

spate_status bench_components(spate_searcher *searcher, const spate_query *query, bool strong,
                              uint32_t runs, double *seconds, spate_components_result *result) {
  ENTER_CONTEXT(searcher->context);
  return team_finish(searcher->team, time_runs(searcher, *query, strong, runs, seconds, result));
}
