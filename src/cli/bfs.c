#include <inttypes.h>

#include "src/cli/query.h"

enum { PRINTED_ROWS = 20 };

static bool each;
static bool nearest;
static const spate_each_result *rows;
static const char **row_ids;

static const struct cli_option options[] = {
    {"each", FLAG_OPTION(&each), NULL, "search from each source alone, and give a row for each"},
    {"nearest", FLAG_OPTION(&nearest), NULL,
     "also give each vertex its nearest source; of several, the one of lowest stored index"},
    {"validate", FLAG_OPTION(&cli_query.validates), NULL,
     "check the result against the input's edges"},
    {"reproducible", FLAG_OPTION(&cli_query.reproducible), NULL,
     "give each vertex its parent of lowest stored index, on any ranks and back end"},
    {"reached-only", FLAG_OPTION(&cli_writing.reached_only), NULL,
     "leave unreached vertices out of the output"},
    {OPTION_GROUP_ROW("Sources and limits", source_options)},
    {OPTION_GROUP_ROW("Kinds", kind_options)},
    {OPTION_GROUP_ROW("Files", query_options)},
    {OPTION_GROUP_ROW("Direction and strategy", strategy_options)},
    {OPTION_GROUP_ROW("With --each", copy_options)},
    {GRAPH_INPUT_ROW},
    {NULL},
};

static spate_status check_options(void) {
  if (each && (cli_writing.reached_only || cli_query.reproducible))
    return CLI_MISUSE("--each gives a row per source, so --%s does not apply",
                      cli_writing.reached_only ? "reached-only" : "reproducible");
  if (each && nearest)
    return CLI_MISUSE("--each searches from one source at a time, so --nearest does not apply");
  if (!each && cli_given("graph-shards"))
    return CLI_MISUSE("--graph-shards divides many searches, so it needs --each");
  return SPATE_OK;
}

static spate_status make_level(void *searcher, uint64_t depth, json_t **item) {
  const spate_level *level = spate_bfs_get_level(searcher, depth);
  json_t *entry = *item = json_object();
  report_count(entry, "depth", depth);
  report_count(entry, "frontier", level->frontier);
  json_t *programs = report_array(entry, "programs");
  for (unsigned program = 0; program < 64; program++)
    if (level->programs >> program & 1)
      report_text(programs, NULL, spate_program_name(program));
  report_flag(entry, "pushed", level->pushed);
  report_flag(entry, "pulled", level->pulled);
  report_count(entry, "exchanged_bytes", level->exchanged_bytes);
  report_real(entry, "ms", 1e3 * level->seconds);
  return SPATE_OK;
}

static spate_status search_once(struct cli *cli) {
  const spate_bfs_result *result;
  TRY((nearest ? spate_bfs_nearest : spate_bfs)(cli->searcher, &cli_query, &result));
  cli_end_search("search", result->validation_seconds);
  report_count(cli->report, "reached", result->reached);
  report_count(cli->report, "max_depth", result->max_depth);
  report_count(cli->report, "depth_sum", result->depth_sum);
  report_count(cli->report, "exchanged_bytes", result->exchanged_bytes);
  report_real(cli->report, "search_ms", 1e3 * result->seconds);
  report_list("levels", result->max_depth + 1, make_level, cli->searcher);
  cli_print("reached %" PRIu64 " of %" PRIu64 " vertices, greatest depth %" PRIu64
            ", depth sum %" PRIu64 "%s\n",
            result->reached, spate_searcher_get_info(cli->searcher)->vertices, result->max_depth,
            result->depth_sum, cli_query.validates ? ", validated" : "");
  cli_print("the search took %.3f ms", 1e3 * result->seconds);
  return SPATE_OK;
}

static spate_status make_row(void *graph, uint64_t index, json_t **item) {
  json_t *row = *item = json_object();
  json_object_set_new(row, "source", cli_json_id(graph, row_ids[index]));
  report_count(row, "reached", rows->reached[index]);
  report_count(row, "max_depth", rows->max_depths[index]);
  report_count(row, "depth_sum", rows->depth_sums[index]);
  return SPATE_OK;
}

static void print_rows(void) {
  cli_print("%10s %10s %14s  source\n", "reached", "max_depth", "depth_sum");
  for (uint64_t i = 0; i < rows->count; i++)
    cli_print("%10" PRIu64 " %10" PRIu64 " %14" PRIu64 "  %s\n", rows->reached[i],
              rows->max_depths[i], rows->depth_sums[i], row_ids[i]);
}

static spate_status search_each(struct cli *cli) {
  TRY(spate_bfs_each(cli->searcher, &cli_query, &rows));
  cli_end_phase("search", 0);
  TRY(cli_vertex_ids(cli, rows->sources, rows->count, &row_ids));
  report_list("each", rows->count, make_row, cli->graph);
  if (!cli_given("output") || rows->count <= PRINTED_ROWS)
    print_rows();
  report_real(cli->report, "search_ms", 1e3 * rows->seconds);
  cli_print("%" PRIu64 " %ssearches took %.3f ms", rows->count,
            cli_query.validates ? "validated " : "", 1e3 * rows->seconds);
  return SPATE_OK;
}

static spate_status run(struct cli *cli) {
  TRY(check_options());
  TRY(cli_open_query(cli));
  TRY(cli_require_sources(cli));
  TRY(each ? cli_load_copies(cli, false) : cli_load(cli));
  TRY(each ? search_each(cli) : search_once(cli));
  cli_print(" (%s; ranks: %d, exchange: %s)\n", cli->info->device_name, cli->info->ranks,
            cli->info->exchange_name);
  report_flag(cli->report, "validated", cli_query.validates);
  const spate_plan_cache_info *plans = spate_searcher_get_plan_cache(cli->searcher);
  json_t *cache = report_object(cli->report, "plan_cache");
  report_count(cache, "entries", plans->entries);
  report_count(cache, "hits", plans->hits);
  report_count(cache, "misses", plans->misses);
  report_count(cache, "evictions", plans->evictions);
  report_count(cache, "graphs", plans->graphs);
  report_real(cache, "making_ms", 1e3 * plans->making_seconds);
  report_real(cache, "saved_ms", 1e3 * plans->saved_seconds);
  return cli_finish_query(cli);
}

COMMAND(.name = "bfs", .usage = "GRAPH --source ID... | --sources FILE",
        .summary = "Find each vertex's distance from the nearest source",
        .details = "The output has the columns vertex, depth and parent, and with --nearest "
                   "source; an unreached vertex has "
                   "depth -1. With --each they are source, reached, max_depth and depth_sum.",
        .example = "mpirun -np 4 spate bfs road.h5 --source 1494340 --validate -o depths.tsv\n"
                   "spate bfs calls.csv --sources inputs.txt --allow call,return --avoid safe.txt",
        .least_arguments = 1, .most_arguments = 1, .options = options, .is_query = true, .run = run)
