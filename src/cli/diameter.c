#include <inttypes.h>

#include "src/cli/query.h"

static const struct cli_option options[] = {
    WEIGHTED_ROW,
    PRECISION_ROW,
    {"validate", FLAG_OPTION(&cli_query.validates), NULL,
     "check each search against the input's edges"},
    {OPTION_GROUP_ROW("Stop vertices", stop_options)},
    {OPTION_GROUP_ROW("Kinds", kind_options)},
    {OPTION_GROUP_ROW("Files", query_options)},
    {OPTION_GROUP_ROW("Direction", direction_options)},
    {OPTION_GROUP_ROW("Ranks", copy_options)},
    {GRAPH_INPUT_ROW},
    {NULL},
};

static spate_status report_ends(struct cli *cli, const spate_diameter_result *result) {
  const char **ids;
  json_t *ends = report_array(cli->report, "ends");
  if (result->ends[0] < 0)
    return SPATE_OK;
  TRY(cli_vertex_ids(cli, result->ends, 2, &ids));
  for (int end = 0; end < 2; end++)
    json_array_append_new(ends, cli_json_id(cli->graph, ids[end]));
  cli_print(", from %s to %s", ids[0], ids[1]);
  return SPATE_OK;
}

static spate_status run(struct cli *cli) {
  spate_diameter_options settings = SPATE_DIAMETER_OPTIONS_INIT;
  const spate_diameter_result *result;
  TRY(cli_read_metric(&settings.weighted));
  TRY(cli_open_query(cli));
  TRY(cli_load_copies(cli, settings.weighted));
  TRY(spate_diameter(cli->searcher, &cli_query, &settings, &result));
  if (settings.weighted)
    cli_report_weights(cli);
  cli_end_phase("search", 0);
  cli_report_distance(cli, "diameter", result->diameter);
  cli_print("the diameter is %s", IN_FULL(result->diameter));
  TRY(report_ends(cli, result));
  cli_print("%s\n", cli_query.validates ? ", validated" : "");
  cli_report_metric(cli, cli_weighted, "between the vertices that a path joins");
  report_count(cli->report, "searches", result->searches);
  report_flag(cli->report, "validated", cli_query.validates);
  cli_print("%" PRIu64 " search%s", result->searches, result->searches == 1 ? "" : "es");
  cli_report_time(cli, result->seconds);
  return cli_finish_query(cli);
}

COMMAND(.name = "diameter", .usage = "GRAPH [--weighted]",
        .summary = "Find the greatest distance from any vertex to one that it reaches",
        .details = "The answer is exact, and bounds spare most of the searches where they apply. "
                   "The output has one row, of source, target and distance.",
        .example = "spate diameter road.h5\n"
                   "spate diameter rome.gr --weighted",
        .least_arguments = 1, .most_arguments = 1, .options = options, .is_query = true, .run = run)
