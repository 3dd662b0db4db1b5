#include "src/cli/shards.h"

#include <inttypes.h>

#include "src/bench/statistics.h"

uint32_t cli_shards;
double cli_link_gb_per_s = 350;
static double hop_us = 0.6;

/* What NCCL's own tuning model allows for starting a ring collective. */
static const double COLLECTIVE_US = 6.6;

const struct cli_option shard_options[] = {
    {"shards", U32_OPTION(&cli_shards, 1, MOST_SIMULATED_RANKS), "P",
     "run the shards of P ranks in turn on one, and project their time"},
    {"link-gb-per-s", REAL_OPTION(&cli_link_gb_per_s, 1e-3, 1e6), "B",
     "the projection's bandwidth into a rank (default 350)"},
    {"hop-us", REAL_OPTION(&hop_us, 0, 1e6), "T",
     "the projection's latency per rank of the ring (default 0.6)"},
    {NULL},
};

spate_status cli_check_shards(const struct cli *cli) {
  if (cli_shards && cli->info->ranks > 1)
    return CLI_MISUSE("--shards stands in for other ranks, so start just one");
  return SPATE_OK;
}

struct noted_job {
  rank_job job;
  void *user;
  spate_searcher_info *info;
};

static spate_status run_and_note(spate_searcher *searcher, void *user) {
  const struct noted_job *noted = user;
  TRY(noted->job(searcher, noted->user));
  if (searcher->team->rank == 0 || !cli_shards)
    *noted->info = searcher->info;
  return SPATE_OK;
}

spate_status cli_run_on_ranks(struct cli *cli, rank_job job, void *user,
                              spate_searcher_info *info) {
  struct noted_job noted = {job, user, info};
  if (cli_shards)
    return simulate_ranks(cli->graph, &cli_loading, cli_shards, run_and_note, &noted);
  TRY(cli_load(cli));
  ENTER_CONTEXT(cli->context);
  return team_finish(&cli->context->team, run_and_note(cli->searcher, &noted));
}

double cli_ring_us(void) {
  return cli_shards > 1 ? COLLECTIVE_US + (cli_shards - 1) * hop_us : 0;
}

double cli_projected_seconds(struct effort effort) {
  return effort.seconds + 1e-6 * cli_ring_us() * (double)effort.rounds +
         (double)effort.bytes / (1e9 * cli_link_gb_per_s);
}

double cli_report_imbalance(struct cli *cli, const spate_searcher_info *info) {
  double imbalance =
      info->arcs ? (double)info->largest_shard_arcs * cli_shards / (double)info->arcs : 1;
  report_count(cli->report, "shards", cli_shards);
  report_real(cli->report, "shard_imbalance", imbalance);
  return imbalance;
}

spate_status cli_report_projection(json_t *report, const struct effort *efforts, uint32_t count) {
  enum { WORK, ROUNDS, BYTES, PROJECTED, MEASURES };
  double medians[MEASURES];
  double *values;
  TRY(CLI_ARRAY(values, count));
  for (int measure = 0; measure < MEASURES; measure++) {
    for (uint32_t i = 0; i < count; i++)
      values[i] =
          ((double[]){1e3 * efforts[i].seconds, (double)efforts[i].rounds, (double)efforts[i].bytes,
                      1e3 * cli_projected_seconds(efforts[i])})[measure];
    medians[measure] = median_of(values, count);
  }
  report_real(report, "compute_ms", medians[WORK]);
  report_count(report, "exchanges", (uint64_t)medians[ROUNDS]);
  report_count(report, "exchanged_bytes", (uint64_t)medians[BYTES]);
  report_real(report, "projected_ms", medians[PROJECTED]);
  cli_print("that is %u shards in turn: each round's slowest sum to %.3f ms, over %" PRIu64
            " rounds that move %" PRIu64 " bytes\n"
            "projection, not a measurement, for %u devices at %g GB/s: %.3f ms\n",
            cli_shards, medians[WORK], (uint64_t)medians[ROUNDS], (uint64_t)medians[BYTES],
            cli_shards, cli_link_gb_per_s, medians[PROJECTED]);
  return SPATE_OK;
}
