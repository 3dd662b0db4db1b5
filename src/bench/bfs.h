/* Graph500-style timing of searches from seeded roots, each of them validated. */
#pragma once

#include "src/bench/simulation.h"

enum { MOST_CONCURRENT_SHARDS = 16 };

struct bfs_bench_options {
  spate_query query; /* without sources */
  spate_direction direction;
  uint32_t roots;
  uint64_t seed;
  uint32_t shards;    /* run this many ranks' shards in turn on one rank; 0 for a real run */
  bool between_peers; /* or else by all-gather; shards then run at once, each on its share of the
                         GPU */
};

/* Times are those of the slowest rank. */
struct root_timing {
  spate_vertex root;
  uint64_t reached;
  uint64_t edges; /* distinct, without loops; an undirected one counts once */
  uint64_t exchanges;
  uint64_t exchanged_bytes;
  double seconds;
  double call_seconds;     /* of the library call, as its caller sees it */
  double export_seconds;   /* to put the result in the user's order */
  double compute_seconds;  /* of a second, instrumented run: each level's slowest shard */
  double busy_seconds;     /* the same without the cost of launching; 0 if that is one launch */
  double exchange_seconds; /* the rest of that run */
};

/* An export's time hardly depends on the root, and simulated ranks are slow to validate. */
enum { ROUTED_ROOTS = 3 };

struct bfs_bench {
  spate_searcher_info info;
  uint32_t count;              /* fewer than asked for if few vertices have an edge */
  struct root_timing *timings; /* the caller's, with room for all roots */
  double first_export_seconds; /* with its planning */
  /* For several shards in turn: the exports of as many simulated ranks. */
  struct effort first_routed_export;
  struct effort routed_exports[ROUTED_ROOTS];
  uint32_t routed_count;
};

/* pattern.c. Collective. The roots and timings of a query with a pattern, without their edges and
 * their parts. */
spate_status time_pattern(spate_searcher *searcher, const struct bfs_bench_options *options,
                          struct bfs_bench *bench);

/* Collective. */
spate_status bench_bfs(spate_graph *graph, const struct bfs_bench_options *options,
                       struct bfs_bench *bench);
