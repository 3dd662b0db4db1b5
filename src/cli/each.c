#include "src/cli/each.h"

#include <inttypes.h>

enum { PRINTED_ROWS = 20 };

static const char *values_file;
static const spate_each_result *rows;
static const char **row_ids;

const struct cli_option value_options[] = {
    {"values", TEXT_OPTION(&values_file), "FILE",
     "add up a number over the vertices that each source reaches, as value_sum; an id and a "
     "number on each line"},
    {NULL},
};

const struct cli_option each_options[] = {
    {OPTION_GROUP_ROW("Values, with --each", value_options)},
    {OPTION_GROUP_ROW("Ranks, with --each", copy_options)},
    {NULL},
};

spate_status cli_read_values(struct cli *cli, const spate_values **values) {
  static spate_values listed;
  *values = values_file ? &listed : NULL;
  if (!values_file)
    return SPATE_OK;
  spate_status status = spate_graph_read_values(cli->graph, values_file, &listed);
  TRY(cli_own_list(cli, listed.values, cli_own_list(cli, listed.vertices, status)));
  return listed.count ? SPATE_OK : CLI_MISUSE("%s lists no value", values_file);
}

spate_status cli_check_each(bool each, bool nearest) {
  if (each && (cli_writing.reached_only || cli_query.reproducible))
    return CLI_MISUSE("--each gives a row per source, so --%s does not apply",
                      cli_writing.reached_only ? "reached-only" : "reproducible");
  if (each && nearest)
    return CLI_MISUSE("--each searches from one source at a time, so --nearest does not apply");
  if (!each && cli_given("graph-shards"))
    return CLI_MISUSE("--graph-shards divides many searches, so it needs --each");
  if (!each && values_file)
    return CLI_MISUSE("--values gives a sum for each source, so it needs --each");
  return SPATE_OK;
}

static spate_status make_row(void *graph, uint64_t index, json_t **item) {
  json_t *row = *item = json_object();
  json_object_set_new(row, "source", cli_json_id(graph, row_ids[index]));
  report_count(row, "reached", rows->reached[index]);
  if (rows->max_depths) {
    report_count(row, "max_depth", rows->max_depths[index]);
    report_count(row, "depth_sum", rows->depth_sums[index]);
  } else {
    report_real(row, "max_distance", rows->max_distances[index]);
    report_real(row, "distance_sum", rows->distance_sums[index]);
  }
  if (rows->value_sums)
    report_real(row, "value_sum", rows->value_sums[index]);
  return SPATE_OK;
}

static void print_row(uint64_t row) {
  if (rows->max_depths)
    cli_print("%10" PRIu64 " %10" PRIu64 " %14" PRIu64, rows->reached[row], rows->max_depths[row],
              rows->depth_sums[row]);
  else
    cli_print("%10" PRIu64 " %14.10g %14.10g", rows->reached[row], rows->max_distances[row],
              rows->distance_sums[row]);
  if (rows->value_sums)
    cli_print(" %14.10g", rows->value_sums[row]);
  cli_print("  %s\n", row_ids[row]);
}

static void print_rows(void) {
  cli_print("   reached%s%s  source\n",
            rows->max_depths ? "  max_depth      depth_sum" : "   max_distance   distance_sum",
            rows->value_sums ? "      value_sum" : "");
  for (uint64_t row = 0; row < rows->count; row++)
    print_row(row);
}

spate_status cli_search_each(struct cli *cli, const spate_sssp_options *weighted) {
  spate_each_options options = {sizeof options, weighted};
  TRY(cli_read_values(cli, &options.values));
  TRY(cli_load_copies(cli, weighted));
  TRY(spate_search_each(cli->searcher, &cli_query, &options, &rows));
  if (weighted)
    cli_report_weights(cli);
  cli_end_phase("search", 0);
  TRY(cli_vertex_ids(cli, rows->sources, rows->count, &row_ids));
  report_list("each", rows->count, make_row, cli->graph);
  if (!cli_output || rows->count <= PRINTED_ROWS)
    print_rows();
  cli_report_metric(cli, weighted, "from each source");
  cli_print("%" PRIu64 " %ssearch%s", rows->count, cli_query.validates ? "validated " : "",
            rows->count == 1 ? "" : "es");
  cli_report_time(cli, rows->seconds);
  report_flag(cli->report, "validated", cli_query.validates);
  return SPATE_OK;
}
