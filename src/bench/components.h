/* Timing of components on a resident graph. */
#pragma once

#include "src/bench/simulation.h"

struct components_bench {
  spate_query query;
  bool strong;
  uint32_t runs;
  struct effort *efforts; /* the caller's, for each run */
  spate_components_result result;
};

/* A rank_job, given a components_bench. Each run is validated, and timed by its slowest rank.
 * Validating strong components is slow, so their later runs are compared with the first. */
spate_status bench_components(spate_searcher *searcher, void *user);
