#include <inttypes.h>

#include "src/bench/components.h"
#include "src/bench/statistics.h"
#include "src/cli/query.h"

static uint32_t runs = 9;
static bool strong;

static const struct cli_option options[] = {
    {"runs", U32_OPTION(&runs, 1, 1000), "N", "time this many runs (default 9)"},
    {"strong", FLAG_OPTION(&strong), NULL,
     "time strong components; a generated edge runs as drawn, or on a grid either way at random"},
    {OPTION_GROUP_ROW("Generating the graph", generator_options)},
    {OPTION_GROUP_ROW("Kinds", kind_options)},
    {GRAPH_INPUT_ROW},
    {NULL},
};

static spate_status run(struct cli *cli) {
  double *seconds;
  spate_components_result result;
  TRY(CLI_ARRAY(seconds, runs));
  cli_generating.one_way = strong;
  TRY(cli_open_query(cli));
  cli_loading.direction = strong ? SPATE_DIRECTION_FORWARD : SPATE_DIRECTION_UNDIRECTED;
  TRY(cli_load(cli));
  TRY(bench_components(cli->searcher, &cli_query, strong, runs, seconds, &result));
  cli_end_phase("runs", 0);
  double median_ms = 1e3 * median_of(seconds, runs);
  report_count(cli->report, "components", result.components);
  report_count(cli->report, "largest", result.largest);
  report_flag(cli->report, "strong", strong);
  report_real(cli->report, "median_ms", median_ms);
  report_flag(cli->report, "validated", true);
  cli_print("%" PRIu64
            " %scomponents in a median of %.3f ms over %u validated runs (%s; ranks: %d)\n",
            result.components, strong ? "strong " : "", median_ms, runs, cli->info->device_name,
            cli->info->ranks);
  return cli_finish_query(cli);
}

COMMAND(.name = "bench components", .usage = "GRAPH|KIND:S|KIND:n=N",
        .summary = "Time and validate components on a resident graph",
        .example = "spate bench components kron:24", .least_arguments = 1, .most_arguments = 1,
        .options = options, .run = run)
