#include <inttypes.h>

#include "src/bench/components.h"
#include "src/bench/statistics.h"
#include "src/cli/shards.h"

static struct components_bench bench = {.runs = 9};

static const struct cli_option options[] = {
    {"runs", U32_OPTION(&bench.runs, 1, 1000), "N", "time this many runs (default 9)"},
    {"strong", FLAG_OPTION(&bench.strong), NULL,
     "time strong components; a generated edge runs as drawn, or on a grid either way at random"},
    {OPTION_GROUP_ROW("Projecting several ranks", shard_options)},
    {OPTION_GROUP_ROW("Generating the graph", generator_options)},
    {OPTION_GROUP_ROW("Kinds", kind_options)},
    {GRAPH_INPUT_ROW},
    {NULL},
};

static spate_status run(struct cli *cli) {
  spate_searcher_info info;
  TRY(cli_check_shards(cli));
  TRY(CLI_ARRAY(bench.efforts, bench.runs));
  cli_generating.one_way = bench.strong;
  TRY(cli_open_query(cli));
  cli_loading.direction = bench.strong ? SPATE_DIRECTION_FORWARD : SPATE_DIRECTION_UNDIRECTED;
  bench.query = cli_query;
  TRY(cli_run_on_ranks(cli, bench_components, &bench, &info));
  cli_end_phase("runs", 0);
  double *seconds;
  TRY(CLI_ARRAY(seconds, bench.runs));
  for (uint32_t i = 0; i < bench.runs; i++)
    seconds[i] = bench.efforts[i].seconds;
  double median_ms = 1e3 * median_of(seconds, bench.runs);
  report_count(cli->report, "components", bench.result.components);
  report_count(cli->report, "largest", bench.result.largest);
  report_flag(cli->report, "strong", bench.strong);
  report_real(cli->report, "median_ms", median_ms);
  report_flag(cli->report, "validated", true);
  cli_print("%" PRIu64
            " %scomponents in a median of %.3f ms over %u validated runs (%s; ranks: %d)\n",
            bench.result.components, bench.strong ? "strong " : "", median_ms, bench.runs,
            cli->info->device_name, cli->info->ranks);
  if (cli_shards) {
    cli_report_imbalance(cli, &info);
    TRY(cli_report_projection(cli->report, bench.efforts, bench.runs));
  }
  return cli_finish_report(cli, &info);
}

COMMAND(.name = "bench components", .usage = "GRAPH|KIND:S|KIND:n=N",
        .summary = "Time and validate components on a resident graph",
        .example = "spate bench components kron:24\nspate bench components kron:26 --shards 8",
        .least_arguments = 1, .most_arguments = 1, .options = options, .run = run)
