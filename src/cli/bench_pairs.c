#include <inttypes.h>

#include "src/bench/pairs.h"
#include "src/bench/sssp.h"
#include "src/bench/statistics.h"
#include "src/cli/query.h"

static struct pairs_bench bench = {.count = 1024, .runs = 3};
static bool hops;
static int law;

static const struct cli_option options[] = {
    {"roots", U32_OPTION(&bench.count, 1, 1 << 20), "N",
     "draw this many sources, and as many targets (default 1024)"},
    {"runs", U32_OPTION(&bench.runs, 1, 1000), "N", "time them this often (default 3)"},
    {"hops", FLAG_OPTION(&hops), NULL, "find the fewest edges, not the least weight"},
    PRECISION_ROW,
    {"draw-weights", CHOICE_OPTION(&law, WEIGHT_LAW_CHOICES), NULL, "as in bench sssp"},
    {OPTION_GROUP_ROW("Generating the graph", generator_options)},
    {OPTION_GROUP_ROW("Kinds", kind_options)},
    {OPTION_GROUP_ROW("Direction", direction_options)},
    {OPTION_GROUP_ROW("Groups of ranks", copy_options)},
    {GRAPH_INPUT_ROW},
    {NULL},
};

static spate_status time_job(struct cli *cli, bool is_matrix) {
  if (hops && (cli_given("precision") || cli_given("draw-weights")))
    return CLI_MISUSE("--hops adds no weights, so --precision and --draw-weights do not apply");
  TRY(cli_open_query(cli));
  bench.query = cli_query;
  bench.seed = cli_generating.seed;
  if (!hops)
    bench_draw_weights(cli->graph, (struct drawn_weights){(enum weight_law)law, bench.seed});
  TRY(CLI_ARRAY(bench.milliseconds, bench.runs));
  TRY(cli_load_copies(cli, !hops));
  TRY((is_matrix ? bench_matrix : bench_pairs)(cli->searcher, hops ? NULL : &cli_distances,
                                               &bench));
  uint64_t pairs = (uint64_t)bench.count * (is_matrix ? bench.count : 1);
  cli_end_phase("runs", bench.validation_seconds);
  cli_end_phase("validate", 0);
  const spate_searcher_info *info = spate_searcher_get_info(cli->searcher);
  const char *measure = hops                                                ? "hops"
                        : cli_distances.precision == SPATE_PRECISION_SINGLE ? "single"
                                                                            : "double";
  struct statistics times = statistics_of(bench.milliseconds, bench.runs);
  report_text(cli->report, "measure", measure);
  if (!hops)
    cli_name_weights(cli);
  report_count(cli->report, "pairs", pairs);
  report_count(cli->report, "connected", bench.connected);
  report_real(cli->report, "median_ms", times.quartiles[2]);
  report_real(cli->report, "min_ms", times.quartiles[0]);
  report_real(cli->report, "max_ms", times.quartiles[4]);
  report_flag(cli->report, "validated", true);
  cli_print("%" PRIu64 " vertices and %" PRIu64 " arcs (%s; ranks: %d, graph shards: %" PRIu64 ")\n"
            "%" PRIu64 " %spairs, of which %" PRIu64 " have a path\n"
            "all of them (%s): median %.3f ms, from %.3f to %.3f\n",
            info->vertices, info->arcs, cli->info->device_name, cli->info->ranks,
            info->graph_shards, pairs, is_matrix ? "" : "validated ", bench.connected, measure,
            times.quartiles[2], times.quartiles[0], times.quartiles[4]);
  if (is_matrix)
    cli_report_checks(cli, "%u of the %u rows against the input%s", bench.checked_rows, bench.count,
                      bench.runs > 1 ? ", and all cells from run to run" : "");
  return cli_finish_query(cli);
}

static spate_status run_pairs(struct cli *cli) {
  return time_job(cli, false);
}

static spate_status run_matrix(struct cli *cli) {
  return time_job(cli, true);
}

COMMAND(.name = "bench pairs", .usage = "GRAPH|KIND:S|KIND:n=N",
        .summary = "Time and validate routes between seeded pairs of vertices",
        .details =
            "A run is timed from the pairs being known until all lengths and distances are on "
            "the host, without loading the weights. A graph that has none gets uniform ones "
            "in [0, 1).",
        .example = "spate bench pairs road.h5 --roots 1024", .least_arguments = 1,
        .most_arguments = 1, .options = options, .run = run_pairs)

NAMED_COMMAND(register_matrix, .name = "bench matrix", .usage = "GRAPH|KIND:S|KIND:n=N",
              .summary = "Time and validate a matrix from seeded sources to seeded targets",
              .details = "A run is timed until all cells are in an array on each rank's host, at "
                         "8 bytes each. The weights are as in bench pairs.",
              .example = "spate bench matrix road.h5 --roots 10000", .least_arguments = 1,
              .most_arguments = 1, .options = options, .run = run_matrix)
