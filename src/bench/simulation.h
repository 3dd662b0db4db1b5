/* One process stands in for several ranks, to project their time.
 *
 * Each simulated rank has a searcher of its own, and runs the very code of a real one. They take
 * turns: one has the device to itself up to its next collective, which ends a round. The clock
 * moves on by the slowest rank's time in each round, and stands still while data is moved. */
#pragma once

#include "src/searcher/searcher.h"

enum { MOST_SIMULATED_RANKS = 1024 };

typedef spate_status (*rank_job)(spate_searcher *searcher, void *user);

/* Loads the graph of a lone rank on that many simulated ones, and runs the job on each. They share
 * `user`, so a collective must not work in place there. */
spate_status simulate_ranks(spate_graph *graph, const spate_searcher_options *loading,
                            uint32_t ranks, rank_job job, void *user);

/* A reading of that clock, or the difference of two. */
struct effort {
  double seconds;
  uint64_t rounds;
  uint64_t bytes; /* that the busiest rank of each round sent or received */
};

/* Local, on a simulated rank. */
struct effort effort_now(void);

/* Collective on simulated ranks: from each rank's first reading to its second, the most of any. */
spate_status effort_between(spate_searcher *searcher, const struct effort *earlier,
                            const struct effort *later, struct effort *between);

/* Collective. What the latest query timed, which took this rank `seconds`. Real ranks get only the
 * slowest's time, and simulated ones all that lies between the searcher's marks. */
spate_status effort_query(spate_searcher *searcher, double seconds, struct effort *effort);
