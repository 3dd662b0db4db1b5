#include <inttypes.h>

#include "src/bench/multi_source.h"
#include "src/bench/statistics.h"
#include "src/cli/query.h"

static struct multi_source_bench bench = {.roots = 1024, .runs = 3};

static const struct cli_option options[] = {
    {"roots", U32_OPTION(&bench.roots, 1, 1 << 24), "N", "search from this many (default 1024)"},
    {"runs", U32_OPTION(&bench.runs, 1, 1000), "N", "time them all this many times (default 3)"},
    {OPTION_GROUP_ROW("Ranks", copy_options)},
    {OPTION_GROUP_ROW("Generating the graph", generator_options)},
    {OPTION_GROUP_ROW("Kinds", kind_options)},
    {GRAPH_INPUT_ROW},
    {NULL},
};

static spate_status time_batch(struct cli *cli,
                               spate_status (*run_bench)(spate_searcher *,
                                                         struct multi_source_bench *)) {
  TRY(cli_open_query(cli));
  TRY(cli_load_copies(cli, false));
  const spate_searcher_info *info = spate_searcher_get_info(cli->searcher);
  bench.query = cli_query;
  bench.seed = cli_generating.seed;
  TRY(CLI_ARRAY(bench.seconds, bench.runs));
  TRY(run_bench(cli->searcher, &bench));
  cli_end_phase("runs", 0);
  double median_ms = 1e3 * median_of(bench.seconds, bench.runs);
  report_count(cli->report, "roots", bench.roots);
  report_count(cli->report, "reached", bench.reached);
  report_count(cli->report, "depth_sum", bench.depth_sum);
  report_real(cli->report, "median_ms", median_ms);
  report_flag(cli->report, "validated", true);
  report_count(cli->report, "roots_checked_on_input", bench.roots_checked_on_input);
  cli_print("%u roots in a median of %.3f ms over %u runs (%s; ranks: %d, graph shards: "
            "%" PRIu64 ")\n",
            bench.roots, median_ms, bench.runs, cli->info->device_name, cli->info->ranks,
            info->graph_shards);
  return SPATE_OK;
}

static spate_status run_each(struct cli *cli) {
  TRY(time_batch(cli, bench_each));
  cli_report_checks(cli,
                    "each root's totals against a search from it alone, and the trees of %" PRIu64
                    " of the %u roots against the input",
                    bench.roots_checked_on_input, bench.roots);
  return cli_finish_query(cli);
}

static spate_status run_betweenness(struct cli *cli) {
  TRY(time_batch(cli, bench_betweenness));
  cli_report_checks(cli,
                    "the sum of all scores against the distances, and each score from %" PRIu64
                    " of the %u roots against the input",
                    bench.roots_checked_on_input, bench.roots);
  return cli_finish_query(cli);
}

COMMAND(.name = "bench each", .usage = "GRAPH|KIND:S|KIND:n=N",
        .summary = "Time and validate a search from each of many roots",
        .example = "spate bench each kron:24 --roots 1024", .least_arguments = 1,
        .most_arguments = 1, .options = options, .run = run_each)

NAMED_COMMAND(register_betweenness, .name = "bench betweenness", .usage = "GRAPH|KIND:S|KIND:n=N",
              .summary = "Time and validate betweenness from many roots",
              .example = "spate bench betweenness kron:22 --roots 256", .least_arguments = 1,
              .most_arguments = 1, .options = options, .run = run_betweenness)
