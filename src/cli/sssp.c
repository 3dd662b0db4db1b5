#include <inttypes.h>

#include "src/cli/query.h"

static bool nearest;
static bool validate;
static bool reached_only;

static const struct cli_option options[] = {
    {"nearest", FLAG_OPTION(&nearest), NULL, "add a column with each vertex's nearest source"},
    {"validate", FLAG_OPTION(&validate), NULL, "check the result against the input's edges"},
    {"reached-only", FLAG_OPTION(&reached_only), NULL,
     "leave unreached vertices out of the output"},
    {OPTION_GROUP_ROW("Sources", start_options)},
    {OPTION_GROUP_ROW("Distances", distance_options)},
    {OPTION_GROUP_ROW("Kinds", kind_options)},
    {OPTION_GROUP_ROW("Files", query_options)},
    {OPTION_GROUP_ROW("Direction", direction_options)},
    {GRAPH_INPUT_ROW},
    {NULL},
};

static spate_status prepare(struct cli *cli, struct asking *asking) {
  asking->query.validates = validate;
  asking->writing.reached_only = reached_only;
  return cli_require_sources(cli, asking);
}

static spate_status ask(struct cli *cli, struct asking *asking) {
  spate_sssp_options distances = cli_distance_options();
  const spate_sssp_result *result;
  distances.nearest = nearest;
  CLI_TRY(spate_sssp(asking->searcher, &asking->query, &distances, &result));
  cli_end_weights_phase(asking->searcher);
  cli_end_phase("search", result->validation_seconds);
  if (validate)
    cli_end_phase("validate", 0);
  const spate_searcher_info *info = spate_searcher_get_info(asking->searcher);
  report_count(cli->report, "reached", result->reached);
  report_real(cli->report, "max_distance", result->max_distance);
  report_real(cli->report, "distance_sum", result->distance_sum);
  report_count(cli->report, "exchanged_bytes", result->exchanged_bytes);
  report_real(cli->report, "search_ms", 1e3 * result->seconds);
  report_flag(cli->report, "validated", validate);
  cli_report_searcher(cli, info);
  cli_print("reached %" PRIu64 " of %" PRIu64
            " vertices, greatest distance %.*g, distance sum %.15g%s\n",
            result->reached, info->vertices, cli_exact_digits(result->max_distance),
            result->max_distance, result->distance_sum, validate ? ", validated" : "");
  cli_print("the search took %.3f ms (%s; ranks: %d, exchange: %s)\n", 1e3 * result->seconds,
            cli->info->device_name, cli->info->ranks, cli->info->exchange_name);
  return SPATE_OK;
}

static spate_status run(struct cli *cli) {
  return cli_ask(cli, prepare, ask);
}

COMMAND(.name = "sssp", .usage = "GRAPH --source ID... | --sources FILE",
        .summary = "Find each vertex's distance by weight from the nearest source",
        .details =
            "The output has the columns vertex, distance and parent; an unreached vertex has "
            "distance inf. It is the same on any ranks and back end. A step costs the least "
            "weight among its allowed parallel edges.",
        .example = "spate sssp rome.gr --source 1 --max-distance 2000 --reached-only -o near.tsv\n"
                   "spate sssp rome.gr --sources hospitals.txt --reverse --nearest -o nearest.tsv",
        .least_arguments = 1, .most_arguments = 1, .options = options, .run = run)
