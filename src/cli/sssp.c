#include <inttypes.h>

#include "src/cli/each.h"

static bool each;

static const struct cli_option options[] = {
    {"each", FLAG_OPTION(&each), NULL, "search from each source alone, and give a row for each"},
    {"nearest", FLAG_OPTION(&cli_distances.nearest), NULL,
     "add a column with each vertex's nearest source"},
    {"validate", FLAG_OPTION(&cli_query.validates), NULL,
     "check the result against the input's edges"},
    {"reached-only", FLAG_OPTION(&cli_writing.reached_only), NULL,
     "leave unreached vertices out of the output"},
    {OPTION_GROUP_ROW("Sources", start_options)},
    {OPTION_GROUP_ROW("Distances", distance_options)},
    {OPTION_GROUP_ROW("Kinds", kind_options)},
    {OPTION_GROUP_ROW("Files", query_options)},
    {OPTION_GROUP_ROW("Direction", direction_options)},
    {OPTION_GROUP_ROW("With --each", each_options)},
    {GRAPH_INPUT_ROW},
    {NULL},
};

static spate_status search_once(struct cli *cli) {
  const spate_sssp_result *result;
  TRY(cli_load(cli));
  TRY(spate_sssp(cli->searcher, &cli_query, &cli_distances, &result));
  cli_report_weights(cli);
  cli_end_search("search", result->validation_seconds);
  const spate_searcher_info *info = spate_searcher_get_info(cli->searcher);
  report_count(cli->report, "reached", result->reached);
  report_real(cli->report, "max_distance", result->max_distance);
  report_real(cli->report, "distance_sum", result->distance_sum);
  report_count(cli->report, "exchanged_bytes", result->exchanged_bytes);
  report_flag(cli->report, "validated", cli_query.validates);
  cli_print("reached %" PRIu64 " of %" PRIu64
            " vertices, greatest distance %s, distance sum %.15g%s\n",
            result->reached, info->vertices, IN_FULL(result->max_distance), result->distance_sum,
            cli_query.validates ? ", validated" : "");
  cli_print("the search");
  cli_report_time(cli, result->seconds);
  return SPATE_OK;
}

static spate_status run(struct cli *cli) {
  TRY(cli_check_each(each, cli_distances.nearest));
  TRY(cli_open_query(cli));
  TRY(cli_require_sources(cli));
  TRY(each ? cli_search_each(cli, &cli_distances) : search_once(cli));
  return cli_finish_query(cli);
}

COMMAND(.name = "sssp", .usage = "GRAPH --source ID... | --sources FILE",
        .summary = "Find each vertex's distance by weight from the nearest source",
        .details =
            "The output has the columns vertex, distance and parent; an unreached vertex has "
            "distance inf. It is the same on any ranks and back end. A step costs the least "
            "weight among its allowed parallel edges. With --each the columns are source, reached, "
            "max_distance and distance_sum, and with --values value_sum.",
        .example =
            "spate sssp rome.gr --source 1 --max-distance 2000 --reached-only -o near.tsv\n"
            "spate sssp rome.gr --sources hospitals.txt --reverse --nearest -o nearest.tsv\n"
            "spate sssp road.h5 --each --sources zones.txt --max-distance 30 --values jobs.csv",
        .least_arguments = 1, .most_arguments = 1, .options = options, .is_query = true, .run = run)
