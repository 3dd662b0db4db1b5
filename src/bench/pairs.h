/* Timing of routes between seeded pairs, and of a matrix between their ends. Both are validated. */
#pragma once

#include "spate.h"

struct pairs_bench {
  spate_query query; /* without sources */
  uint64_t seed;
  uint32_t count; /* made smaller if few vertices have an edge */
  uint32_t runs;
  double *milliseconds; /* the caller's, with room for each run; of the slowest rank */

  uint64_t connected;
  uint32_t checked_rows; /* of a matrix */
  double validation_seconds;
};

/* Collective. The last run is validated, and the others must have given the same. */
spate_status bench_pairs(spate_searcher *searcher, const spate_sssp_options *weighted,
                         struct pairs_bench *bench);

/* Collective. All runs must give the same matrix, of which some rows are validated. */
spate_status bench_matrix(spate_searcher *searcher, const spate_sssp_options *weighted,
                          struct pairs_bench *bench);
