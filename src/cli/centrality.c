#include <inttypes.h>

#include "src/cli/each.h"

/* In the order of spate_measure's bits. */
#define MEASURE_NAMES "closeness|harmonic|eccentricity|betweenness"

static const char *measure_names;
static const char *edges_file;
static spate_centrality_options settings = SPATE_CENTRALITY_OPTIONS_INIT;
static const spate_centrality_result *result;

static const struct cli_option options[] = {
    {"measure", JOINED_OPTION(&measure_names), "NAME,...",
     "any of closeness, harmonic, eccentricity and betweenness (default: the first three)"},
    {"sample", U64_OPTION(&settings.sample, 1, UINT32_MAX), "K",
     "search from K vertices drawn at random, and not from all"},
    {"estimate", U64_OPTION(&settings.estimate, 1, UINT32_MAX), "K",
     "estimate every vertex's closeness and harmonic centrality from its distances to K vertices "
     "drawn at random"},
    {"seed", U64_OPTION(&settings.seed, 0, UINT64_MAX), "N", "of --sample or --estimate"},
    {"edge-scores", TEXT_OPTION(&edges_file), "FILE",
     "write the betweenness of each edge, as .tsv or .h5", .is_further_table = true},
    {"validate", FLAG_OPTION(&cli_query.validates), NULL,
     "check the distances and the betweenness against the input's edges"},
    {OPTION_GROUP_ROW("Sources and limits", source_options)},
    {OPTION_GROUP_ROW("By weight", metric_options)},
    {OPTION_GROUP_ROW("Values", value_options)},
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

static void report_distances(struct cli *cli) {
  report_count(cli->report, "pairs", result->pairs);
  report_real(cli->report, "distance_sum", result->distance_sum);
  cli_report_distance(cli, "max_distance", result->greatest_distance);
  if (result->is_whole)
    cli_report_distance(cli, "diameter", result->greatest_distance);
  if (!settings.weighted)
    report_list("distance_counts", result->max_distance + 1, make_count, NULL);
  cli_print("%" PRIu64 " %s%s %" PRIu64 " other vertices in all", result->sources,
            result->validated ? "validated " : "",
            result->sources == 1 ? "source reaches" : "sources reach", result->pairs);
  if (result->pairs)
    cli_print(", at a mean distance of %.4f", result->distance_sum / (double)result->pairs);
  cli_print("; the %s is %s\n", result->is_whole ? "diameter" : "greatest distance found",
            IN_FULL(result->greatest_distance));
}

static void report_scores(struct cli *cli) {
  report_count(cli->report, "sources", result->sources);
  if (settings.estimate)
    cli_print("the scores are estimates from %" PRIu64 " %ssearch%s, with their standard errors\n",
              result->sources, result->validated ? "validated " : "",
              result->sources == 1 ? "" : "es");
  else
    report_distances(cli);
  cli_report_metric(cli, cli_weighted,
                    cli_asked_direction(cli) == SPATE_DIRECTION_REVERSE
                        ? "inward to each vertex"
                        : "outward from each vertex");
  bool is_scaled = settings.sample && (settings.measures & SPATE_MEASURE_BETWEENNESS || edges_file);
  if (is_scaled)
    cli_print("the betweenness is an estimate, scaled up from the sample\n");
  report_flag(cli->report, "estimated", is_scaled || settings.estimate);
  report_flag(cli->report, "validated", result->validated);
  cli_print("the searches");
  cli_report_time(cli, result->seconds);
  if (!cli_output)
    cli_print("give -o FILE for the scores%s\n", edges_file ? " of the vertices" : "");
}

static spate_status read_settings(void) {
  const char *exact_only = cli_first_given("source|sources|sample|values|edge-scores");
  settings.measures = settings.estimate && !measure_names ? SPATE_MEASURES_ESTIMATED : 0;
  settings.edge_scores = edges_file != NULL;
  TRY(cli_parse_choices("--measure", measure_names, MEASURE_NAMES, &settings.measures));
  if (settings.estimate && exact_only)
    return CLI_MISUSE("--estimate draws its own sample, and gives only closeness and harmonic "
                      "centrality, so --%s does not apply",
                      exact_only);
  if (settings.estimate && settings.measures & ~(uint32_t)SPATE_MEASURES_ESTIMATED)
    return CLI_MISUSE("--estimate gives only closeness and harmonic centrality; --sample K "
                      "estimates betweenness");
  if (settings.sample && cli_first_given("source|sources"))
    return CLI_MISUSE("give sources or --sample, not both");
  if (!settings.sample && !settings.estimate && cli_given("seed"))
    return CLI_MISUSE("--seed only applies to --sample and --estimate");
  return cli_read_metric(&settings.weighted);
}

static spate_status run(struct cli *cli) {
  TRY(read_settings());
  TRY(cli_open_query(cli));
  if (cli_given("sources"))
    TRY(cli_require_sources(cli));
  TRY(cli_read_values(cli, &settings.values));
  if (settings.estimate) /* whose searches run towards the vertices that they score */
    cli_turn_direction();
  TRY(cli_load_copies(cli, settings.weighted));
  TRY(spate_centrality(cli->searcher, &cli_query, &settings, &result));
  if (settings.weighted)
    cli_report_weights(cli);
  cli_end_phase("search", 0);
  report_scores(cli);
  TRY(cli_write_table(cli, "edges", edges_file));
  return cli_finish_query(cli);
}

COMMAND(.name = "centrality",
        .usage =
            "GRAPH [--measure NAME,...] [--weighted] [--sources FILE | --sample K | --estimate K]",
        .summary = "Score vertices by closeness, eccentricity or betweenness",
        .details = "Searches from every vertex, or from the chosen or sampled ones. Distances run "
                   "outward from a vertex, or with --reverse inward. They count hops, or with "
                   "--weighted add up weights. The output has the columns vertex and reached, and "
                   "one for each measure; an estimate adds standard errors. The columns of "
                   "--edge-scores are source, target and betweenness.",
        .example =
            "spate centrality votes.txt --measure closeness,harmonic -o central.tsv\n"
            "spate centrality rome.gr --weighted --max-distance 2000 --edge-scores streets.tsv\n"
            "mpirun -np 8 spate centrality road.h5 --measure betweenness --sample 4096 -o "
            "busy.h5",
        .least_arguments = 1, .most_arguments = 1, .options = options, .is_query = true, .run = run)
