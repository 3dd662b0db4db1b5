#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "src/cli/all_paths.h"
#include "src/cli/pairs.h"

static const char *target_id;
static const char *pairs_file;
static bool all;
static const spate_path_result *path;
static const char **ids;

static const struct cli_option options[] = {
    {"target", TEXT_OPTION(&target_id), "ID", "end at this vertex"},
    {"pairs", TEXT_OPTION(&pairs_file), "FILE",
     "in place of those: give a row for each source and target of this table"},
    {"all", FLAG_OPTION(&all), NULL,
     "count all shortest paths to the target, and write their edges as .tsv or a graph file"},
    {"validate", FLAG_OPTION(&cli_query.validates), NULL,
     "check the search against the input's edges"},
    {OPTION_GROUP_ROW("Sources and limits", source_options)},
    {OPTION_GROUP_ROW("By weight", metric_options)},
    {OPTION_GROUP_ROW("Kinds", kind_options)},
    {OPTION_GROUP_ROW("Patterns", pattern_options)},
    {OPTION_GROUP_ROW("Files", query_options)},
    {OPTION_GROUP_ROW("Direction and strategy", strategy_options)},
    {OPTION_GROUP_ROW("With --pairs", pair_options)},
    {GRAPH_INPUT_ROW},
    {NULL},
};

static spate_status check_options(const struct cli *cli) {
  const char *for_pairs = cli_first_given("steps|loads|volume");
  if (all && pairs_file)
    return CLI_MISUSE("--all is for one --target, so it does not go with --pairs");
  if (all && cli_given("pattern"))
    return CLI_MISUSE("--all does not go with --pattern");
  if (!pairs_file && !target_id)
    return CLI_MISUSE("--target is missing; usage: spate path %s", cli->command->usage);
  if (!pairs_file && cli_given("graph-shards"))
    return CLI_MISUSE("--graph-shards divides many searches, so it needs --pairs");
  if (!pairs_file && for_pairs)
    return CLI_MISUSE("--%s needs --pairs", for_pairs);
  return SPATE_OK;
}

/* By the bits of a path's `ways`. */
static const struct {
  const char *arrow;
  const char *name;
} WAYS[] = {[1] = {"->", "forward"}, [2] = {"<-", "backward"}, [3] = {"<->", "both"}};

static spate_status make_vertex(void *graph, uint64_t index, json_t **item) {
  *item = cli_json_id(graph, ids[index]);
  return SPATE_OK;
}

static spate_status make_step(void *graph, uint64_t index, json_t **item) {
  const spate_graph_info *info = spate_graph_get_info(graph);
  uint64_t step = index + 1;
  json_t *edge = *item = json_object();
  json_t *kinds = path->kind_starts ? report_array(edge, "kinds") : NULL;
  for (uint64_t i = kinds ? path->kind_starts[step] : 0; kinds && i < path->kind_starts[step + 1];
       i++)
    report_text(kinds, NULL, info->kind_names[path->kind_numbers[i]]);
  if (path->weights)
    report_real(edge, "weight", path->weights[step]);
  if (path->ways)
    report_text(edge, "direction", WAYS[path->ways[step]].name);
  return SPATE_OK;
}

/* Where a weight was computed as a float, or rounded to one, digits beyond a float's mean nothing.
 * Whole numbers, and the user's own doubles, are shown exactly. */
static struct real_text weight_text(const spate_graph_info *graph, double weight) {
  bool is_float = (graph->thresholds || graph->rounded_weights) && weight != trunc(weight);
  return real_text(weight, is_float && (float)weight == weight);
}

static void print_kinds(const spate_graph_info *graph, int64_t step) {
  const uint32_t *kinds = path->kind_numbers + path->kind_starts[step];
  uint64_t count = path->kind_starts[step + 1] - path->kind_starts[step];
  cli_print("  [");
  for (uint64_t i = 0; i < min_u64(count, SPATE_MASK_KINDS); i++)
    cli_print("%s%s", i ? "," : "", graph->kind_names[kinds[i]]);
  if (count > SPATE_MASK_KINDS)
    cli_print(" and %" PRIu64 " more", count - SPATE_MASK_KINDS);
  cli_print("]");
}

static spate_status print_path(const struct cli *cli) {
  const spate_graph_info *graph = spate_graph_get_info(cli->graph);
  const char *arrow = cli_loading.direction == SPATE_DIRECTION_REVERSE ? "<-" : "->";
  if (cli_weighted)
    cli_print("a path of least weight has distance %s and ", IN_FULL(path->distance));
  else
    cli_print("a path of fewest edges has ");
  cli_print("%" PRId64 " step%s:\n", path->length, path->length == 1 ? "" : "s");
  for (int64_t step = 0; step <= path->length; step++) {
    if (step && path->ways)
      arrow = WAYS[path->ways[step]].arrow;
    cli_print("  %s %s", step ? arrow : "  ", ids[step]);
    if (step && path->kind_starts)
      print_kinds(graph, step);
    if (step && path->weights)
      cli_print("  weight %s", weight_text(graph, path->weights[step]).text);
    cli_print("\n");
  }
  return SPATE_OK;
}

static spate_status find_path(struct cli *cli, const spate_sssp_options *weighted,
                              spate_vertex target, bool *is_reached) {
  TRY(weighted ? spate_weighted_path(cli->searcher, &cli_query, weighted, target, &path)
               : spate_path(cli->searcher, &cli_query, target, &path));
  if (weighted) {
    cli_report_weights(cli);
    report_real(cli->report, "distance", path->distance);
  }
  report_real(cli->report, "search_ms", 1e3 * path->seconds);
  cli_end_phase("search", 0);
  report_integer(cli->report, "length", path->length);
  report_flag(cli->report, "validated", cli_query.validates);
  uint64_t vertices = (uint64_t)(path->length + 1);
  TRY(cli_vertex_ids(cli, path->vertices, vertices, &ids));
  report_list("path", vertices, make_vertex, cli->graph);
  report_list("steps", vertices ? vertices - 1 : 0, make_step, cli->graph);
  *is_reached = path->length >= 0;
  return *is_reached ? print_path(cli) : SPATE_OK;
}

static void print_no_path(spate_vertex target) {
  bool is_avoided = false;
  for (uint64_t i = 0; i < cli_query.avoid_count; i++)
    is_avoided |= cli_query.avoid[i] == target;
  cli_print("no path to %s%s\n", target_id, is_avoided ? ", which is itself avoided" : "");
}

static spate_status run(struct cli *cli) {
  spate_vertex target;
  bool is_reached;
  const spate_sssp_options *weighted;
  TRY(check_options(cli));
  TRY(cli_read_metric(&weighted));
  if (pairs_file)
    return cli_route_pairs(cli, pairs_file, weighted);
  TRY(cli_open_query(cli));
  TRY(cli_require_sources(cli));
  TRY(spate_graph_find_vertices(cli->graph, &target_id, 1, &target));
  TRY(cli_load(cli));
  TRY((all ? cli_find_all_paths : find_path)(cli, weighted, target, &is_reached));
  if (!is_reached)
    print_no_path(target);
  return cli_finish_query(cli);
}

COMMAND(.name = "path", .usage = "GRAPH --source ID... --target ID | --pairs FILE",
        .summary = "Show a path of fewest edges or least weight, step by step",
        .details = "The path is the same on any ranks and back end. \"No path\" is an answer, so "
                   "the exit status is then 0. An arrow shows which way each edge runs. With "
                   "--pairs the columns are source, target, length and distance. Those of --steps "
                   "are pair, step and vertex, and those of --loads source, target and load.",
        .example =
            "spate path similar.h5 --source a.fa.gz --target b.fa.gz --allow ani95\n"
            "spate path rome.gr --source 1 --target 3353 --weighted\n"
            "spate path genes.tsv --source aspirin --target asthma --all -o edges.tsv\n"
            "spate path road.h5 --pairs trips.csv --weighted --loads loads.tsv --volume cars",
        .least_arguments = 1, .most_arguments = 1, .options = options, .is_query = true, .run = run)
