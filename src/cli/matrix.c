#include <inttypes.h>

#include "src/cli/query.h"

enum { SHOWN_SOURCES = 20, SHOWN_TARGETS = 10, CELL_WIDTH = 11 };

static struct text_list target_ids;
static struct text_list target_files;

static const struct cli_option options[] = {
    {"target", LIST_OPTION(&target_ids), "ID...", "end at these vertices (default: the sources)"},
    {"targets", REPEATED_OPTION(&target_files), "FILE",
     "end at those of a file; an id on each line, or the targets of a table of pairs; may be "
     "repeated"},
    {"validate", FLAG_OPTION(&cli_query.validates), NULL,
     "check each search against the input's edges"},
    {OPTION_GROUP_ROW("Sources and limits", source_options)},
    {OPTION_GROUP_ROW("By weight", metric_options)},
    {OPTION_GROUP_ROW("Kinds", kind_options)},
    {OPTION_GROUP_ROW("Files", query_options)},
    {OPTION_GROUP_ROW("Direction", direction_options)},
    {OPTION_GROUP_ROW("Ranks", copy_options)},
    {GRAPH_INPUT_ROW},
    {NULL},
};

/* Takes the sources out of the query. */
static spate_status read_ends(struct cli *cli, spate_route_matrix_options *matrix) {
  TRY(cli_require_sources(cli));
  matrix->sources = matrix->targets = cli_query.sources;
  matrix->source_count = matrix->target_count = cli_query.source_count;
  cli_query.sources = NULL;
  cli_query.source_count = 0;
  if (!target_ids.count && !target_files.count)
    return SPATE_OK;
  TRY(cli_read_vertices(cli, spate_graph_read_targets, target_ids, target_files, &matrix->targets,
                        &matrix->target_count));
  return matrix->target_count ? SPATE_OK
                              : CLI_MISUSE("%s lists no vertex to end at", target_files.items[0]);
}

static spate_status show_cells(struct cli *cli, const spate_route_matrix_options *matrix) {
  const char **ids;
  TRY(cli_ids_of_ends(cli, matrix->sources, matrix->source_count, matrix->targets,
                      matrix->target_count, &ids));
  const char **targets = ids + matrix->source_count;
  int widths[SHOWN_TARGETS];
  for (uint64_t column = 0; column < matrix->target_count; column++) {
    widths[column] = (int)max_u64(strlen(targets[column]), CELL_WIDTH);
    cli_print("%*s ", widths[column], targets[column]);
  }
  cli_print(" source\n");
  json_t *rows = report_array(cli->report, "distance");
  const double *cell = matrix->distances;
  for (uint64_t row = 0; row < matrix->source_count; row++) {
    json_t *cells = report_array(rows, NULL);
    for (uint64_t column = 0; column < matrix->target_count; column++, cell++) {
      report_real(cells, NULL, *cell);
      cli_print("%*.*g ", widths[column], cli_distances.precision ? 7 : 10, *cell);
    }
    cli_print(" %s\n", ids[row]);
  }
  return SPATE_OK;
}

static void report_totals(struct cli *cli, const spate_route_matrix_result *result,
                          bool from_targets) {
  report_count(cli->report, "sources", result->sources);
  report_count(cli->report, "targets", result->targets);
  report_count(cli->report, "connected", result->connected);
  report_flag(cli->report, "from_targets", from_targets);
  report_flag(cli->report, "validated", cli_query.validates);
  cli_print("%" PRIu64 " of %" PRIu64 " x %" PRIu64 " pairs have a path%s\n", result->connected,
            result->sources, result->targets, cli_query.validates ? ", validated" : "");
  cli_report_metric(cli, cli_weighted, "from each source to each target");
  cli_print("the searches%s", from_targets ? ", backwards from the targets," : "");
  cli_report_time(cli, result->seconds);
}

static spate_status run(struct cli *cli) {
  spate_route_matrix_options matrix = {sizeof matrix, .path = cli_output};
  const spate_route_matrix_result *result;
  TRY(cli_read_metric(&matrix.weighted));
  TRY(cli_open_query(cli));
  TRY(read_ends(cli, &matrix));
  if (!cli_output && matrix.source_count <= SHOWN_SOURCES && matrix.target_count <= SHOWN_TARGETS)
    TRY(CLI_ARRAY(matrix.distances, matrix.source_count * matrix.target_count));
  matrix.from_targets = spate_matrix_prefers_targets(matrix.source_count, matrix.target_count);
  if (matrix.from_targets)
    cli_turn_direction();
  TRY(cli_load_copies(cli, matrix.weighted));
  TRY(spate_route_matrix(cli->searcher, &cli_query, &matrix, &result));
  if (matrix.weighted)
    cli_report_weights(cli);
  cli_end_phase("search", result->validation_seconds + result->write_seconds);
  if (cli_query.validates)
    cli_end_phase("validate", result->write_seconds);
  if (cli_output)
    cli_end_phase("write", 0);
  if (matrix.distances)
    TRY(show_cells(cli, &matrix));
  report_totals(cli, result, matrix.from_targets);
  if (!cli_output && !matrix.distances)
    cli_print("give -o FILE for the distances\n");
  cli_report_limits(cli);
  return cli_finish_report(cli, spate_searcher_get_info(cli->searcher));
}

COMMAND(.name = "matrix", .usage = "GRAPH --sources FILE [--targets FILE] [--weighted]",
        .summary = "Find the distance from each source to each target",
        .details = "An output in HDF5 has the dataset distance, with a row for each source and inf "
                   "where there is no path, and the ids as source and target. In TSV it has the "
                   "columns source, target and distance, and only the pairs that have a path. "
                   "Either serves as --sources and --targets, each of which takes its own ids from "
                   "it, each id once.",
        .example = "spate matrix road.h5 --sources zones.txt --weighted -o times.h5\n"
                   "spate matrix road.h5 --sources homes.txt --targets clinics.txt --weighted \\\n"
                   "  --max-distance 900 -o near.tsv",
        .least_arguments = 1, .most_arguments = 1, .options = options, .is_query = true, .run = run)
