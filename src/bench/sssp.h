/* Graph500-style timing of searches by weight from seeded roots, each of them validated. */
#pragma once

#include "src/bench/simulation.h"

/* Local. From now on the graph's edges have these weights. WEIGHTS_OF_INPUT keeps any that they
 * have, and else draws uniform ones. Gives the law that holds. */
enum weight_law bench_draw_weights(spate_graph *graph, struct drawn_weights drawn);

/* The exchange's time is that of the rank that waited least. */
struct weighted_timing {
  spate_sssp_result result;
  uint64_t edges; /* that leave a reached vertex, with repeats; an undirected one counts once */
};

struct sssp_bench {
  spate_query query; /* without sources */
  uint64_t seed;
  uint32_t count; /* made smaller if few vertices have an edge */
  spate_vertex *roots;
  struct weighted_timing *timings[2]; /* by spate_precision; NULL to leave one out */
  struct effort *efforts[2];          /* likewise */
};

/* A rank_job, given an sssp_bench. The arrays are the caller's, with room for `count`. */
spate_status bench_sssp(spate_searcher *searcher, void *user);
