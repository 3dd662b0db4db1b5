/* Timing of a whole batch of searches from seeded roots, which is then validated. */
#pragma once

#include "spate.h"

struct multi_source_bench {
  /* Set by the caller. */
  spate_query query; /* without sources */
  uint64_t seed;
  uint32_t roots; /* is lowered if few vertices have an edge */
  uint32_t runs;
  double *seconds; /* of each run's library call, on the slowest rank */

  uint64_t reached; /* over all roots */
  uint64_t depth_sum;
  uint64_t roots_checked_on_input;
};

/* Collective. */
spate_status bench_each(spate_searcher *searcher, struct multi_source_bench *bench);
spate_status bench_betweenness(spate_searcher *searcher, struct multi_source_bench *bench);
