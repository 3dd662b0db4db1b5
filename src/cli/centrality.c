#include <inttypes.h>

#include "src/cli/query.h"

/* In the order of spate_measure's bits. */
#define MEASURE_NAMES "closeness|harmonic|eccentricity|betweenness"

static const char *measure_names;
static spate_centrality_options settings = SPATE_CENTRALITY_OPTIONS_INIT;
static const spate_centrality_result *result;

static const struct cli_option options[] = {
    {"measure", JOINED_OPTION(&measure_names), "NAME,...",
     "any of closeness, harmonic, eccentricity and betweenness (default: the first three)"},
    {"sample", U64_OPTION(&settings.sample, 1, UINT32_MAX), "K",
     "search from K vertices drawn at random, and not from all"},
    {"seed", U64_OPTION(&settings.seed, 0, UINT64_MAX), "N", "of the sample"},
    {"validate", FLAG_OPTION(&cli_query.validates), NULL,
     "check each source's distances against the input's edges; betweenness is not checked"},
    {OPTION_GROUP_ROW("Sources and limits", source_options)},
    {OPTION_GROUP_ROW("Kinds", kind_options)},
    {OPTION_GROUP_ROW("Files", query_options)},
    {OPTION_GROUP_ROW("Direction and strategy", strategy_options)},
    {OPTION_GROUP_ROW("Ranks", copy_options)},
    {GRAPH_INPUT_ROW},
    {NULL},
};

static spate_status make_count(void *user, uint64_t distance, json_t **item) {
  (void)user;
  *item = json_integer((json_int_t)result->distance_counts[distance]);
  return SPATE_OK;
}

static void print_distances(void) {
  double pairs = 0;
  double sum = 0;
  for (uint64_t distance = 1; distance <= result->max_distance; distance++) {
    pairs += (double)result->distance_counts[distance];
    sum += (double)result->distance_counts[distance] * (double)distance;
  }
  cli_print("%" PRIu64 " %ssources reach %.0f other vertices in all", result->sources,
            result->validated ? "validated " : "", pairs);
  if (pairs > 0)
    cli_print(", at a mean distance of %.4f", sum / pairs);
  cli_print("; the %s is %" PRIu64 "\n",
            result->diameter < 0 ? "greatest distance found" : "diameter", result->max_distance);
}

static void report_meaning(struct cli *cli) {
  static const char *const DIRECTIONS[][2] = {
      [SPATE_DIRECTION_FORWARD] = {"forward",
                                   "outward from each vertex, along the edges' direction"},
      [SPATE_DIRECTION_REVERSE] = {"reverse",
                                   "inward to each vertex, against the edges' direction"},
      [SPATE_DIRECTION_UNDIRECTED] = {"undirected",
                                      "in either direction, as the edges are undirected"}};
  report_text(cli->report, "direction", DIRECTIONS[result->direction][0]);
  report_flag(cli->report, "ignores_weights", result->ignores_weights);
  cli_print("distances count hops %s%s\n", DIRECTIONS[result->direction][1],
            result->ignores_weights ? "; the graph's weights are ignored" : "");
  bool is_estimate = settings.sample && settings.measures & SPATE_MEASURE_BETWEENNESS;
  report_flag(cli->report, "estimated", is_estimate);
  if (is_estimate)
    cli_print("the betweenness is an estimate, scaled up from the sample\n");
  report_flag(cli->report, "validated", result->validated);
  if (cli_query.validates && !result->validated)
    cli_report_checks(cli, "each source's distances against the input, but not the betweenness");
}

static spate_status run(struct cli *cli) {
  settings.measures = 0;
  TRY(cli_parse_choices("--measure", measure_names, MEASURE_NAMES, &settings.measures));
  if (settings.sample && (cli_given("source") || cli_given("sources")))
    return CLI_MISUSE("give sources or --sample, not both");
  if (!settings.sample && cli_given("seed"))
    return CLI_MISUSE("--seed only applies to --sample");
  TRY(cli_open_query(cli));
  if (cli_given("sources"))
    TRY(cli_require_sources(cli));
  TRY(cli_load_copies(cli, false));
  const spate_searcher_info *info = spate_searcher_get_info(cli->searcher);
  TRY(spate_centrality(cli->searcher, &cli_query, &settings, &result));
  cli_end_phase("search", 0);
  report_count(cli->report, "sources", result->sources);
  report_count(cli->report, "max_distance", result->max_distance);
  if (result->diameter >= 0)
    report_integer(cli->report, "diameter", result->diameter);
  report_list("distance_counts", result->max_distance + 1, make_count, NULL);
  report_real(cli->report, "search_ms", 1e3 * result->seconds);
  print_distances();
  report_meaning(cli);
  cli_print("the searches took %.3f ms (%s; ranks: %d, graph shards: %" PRIu64 ")\n",
            1e3 * result->seconds, cli->info->device_name, cli->info->ranks, info->graph_shards);
  if (!cli_given("output"))
    cli_print("give -o FILE for the scores\n");
  return cli_finish_query(cli);
}

COMMAND(.name = "centrality", .usage = "GRAPH [--measure NAME,...] [--sources FILE | --sample K]",
        .summary = "Score vertices by closeness, eccentricity or betweenness",
        .details =
            "Searches from every vertex, or from the chosen or sampled ones. Distances count hops "
            "outward from a vertex, or with --reverse inward, and ignore weights. The output has "
            "the columns vertex and reached, and one for each measure.",
        .example = "spate centrality votes.txt --measure closeness,harmonic -o central.tsv\n"
                   "mpirun -np 8 spate centrality road.h5 --measure betweenness --sample 4096 -o "
                   "busy.h5",
        .least_arguments = 1, .most_arguments = 1, .options = options, .is_query = true, .run = run)
