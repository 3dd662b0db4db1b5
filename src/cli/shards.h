/* --shards: a benchmark on one rank stands in for several, and projects their time. */
#pragma once

#include "src/bench/simulation.h"
#include "src/cli/query.h"

extern const struct cli_option shard_options[];
extern uint32_t cli_shards; /* 0 unless given */
extern double cli_link_gb_per_s;

/* Local. Refuses --shards on several ranks. */
spate_status cli_check_shards(const struct cli *cli);

/* Collective, after cli_open_query. Loads the graph, on simulated ranks if asked, and runs the job
 * on each. `*info` is of the searcher after that. */
spate_status cli_run_on_ranks(struct cli *cli, rank_job job, void *user, spate_searcher_info *info);

/* What a ring collective takes to start, in microseconds. */
double cli_ring_us(void);

/* The work, and the time that its rounds and bytes would take on the link. */
double cli_projected_seconds(struct effort effort);

/* The key `shard_imbalance`, which it also gives, and `shards`. */
double cli_report_imbalance(struct cli *cli, const spate_searcher_info *info);

/* Reports the medians of some runs on simulated ranks, with their projection. */
spate_status cli_report_projection(json_t *report, const struct effort *efforts, uint32_t count);
