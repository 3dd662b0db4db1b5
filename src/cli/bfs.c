#include <inttypes.h>

#include "src/cli/each.h"

static bool each;
static bool nearest;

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
    {OPTION_GROUP_ROW("Patterns", pattern_options)},
    {OPTION_GROUP_ROW("Files", query_options)},
    {OPTION_GROUP_ROW("Direction and strategy", strategy_options)},
    {OPTION_GROUP_ROW("With --each", each_options)},
    {GRAPH_INPUT_ROW},
    {NULL},
};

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

/* Walks may go on past the last match. */
static uint64_t count_levels(spate_searcher *searcher, const spate_bfs_result *result) {
  uint64_t count = result->max_depth + 1;
  while (cli_query.pattern && spate_bfs_get_level(searcher, count))
    count++;
  return count;
}

static spate_status search_once(struct cli *cli) {
  const spate_bfs_result *result;
  TRY(cli_load(cli));
  TRY((nearest ? spate_bfs_nearest : spate_bfs)(cli->searcher, &cli_query, &result));
  cli_end_search("search", result->validation_seconds);
  report_count(cli->report, "reached", result->reached);
  report_count(cli->report, "max_depth", result->max_depth);
  report_count(cli->report, "depth_sum", result->depth_sum);
  report_count(cli->report, "exchanged_bytes", result->exchanged_bytes);
  report_flag(cli->report, "validated", cli_query.validates);
  report_list("levels", count_levels(cli->searcher, result), make_level, cli->searcher);
  cli_print("%s %" PRIu64 " of %" PRIu64 " vertices, greatest depth %" PRIu64 ", depth sum %" PRIu64
            "%s\n",
            cli_query.pattern ? "matched" : "reached", result->reached,
            spate_searcher_get_info(cli->searcher)->vertices, result->max_depth, result->depth_sum,
            cli_query.validates ? ", validated" : "");
  cli_print("the search");
  cli_report_time(cli, result->seconds);
  return SPATE_OK;
}

static spate_status run(struct cli *cli) {
  TRY(cli_check_each(each, nearest));
  TRY(cli_open_query(cli));
  TRY(cli_require_sources(cli));
  TRY(each ? cli_search_each(cli, NULL) : search_once(cli));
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
                   "depth -1. With --each they are source, reached, max_depth and depth_sum, and "
                   "with --values value_sum.",
        .example = "mpirun -np 4 spate bfs road.h5 --source 1494340 --validate -o depths.tsv\n"
                   "spate bfs calls.csv --sources inputs.txt --allow call,return --avoid safe.txt\n"
                   "spate bfs facts.tsv --source city --reverse --pattern 'type/subclass*'",
        .least_arguments = 1, .most_arguments = 1, .options = options, .is_query = true, .run = run)
