#include "src/cli/query.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/host.h"
#include "src/algorithms/pattern/syntax.h"
#include "src/cli/frame.h"
#include "src/cli/searchers.h"
#include "src/searcher/searcher.h"

spate_generate_options cli_generating = SPATE_GENERATE_OPTIONS_INIT;
spate_searcher_options cli_loading = SPATE_SEARCHER_OPTIONS_INIT;
spate_query cli_query = SPATE_QUERY_INIT;
spate_sssp_options cli_distances = SPATE_SSSP_OPTIONS_INIT;
spate_write_options cli_writing = SPATE_WRITE_OPTIONS_INIT;
const char *cli_output;
bool cli_weighted;

static struct text_list avoid_files;
static struct text_list stop_files;
static struct text_list source_files;
static struct text_list source_ids;
static bool reverse;

const struct cli_option generator_options[] = {
    {"seed", U64_OPTION(&cli_generating.seed, 0, UINT64_MAX), "N",
     "of a generated graph, and of any roots"},
    {"edge-factor", U32_OPTION(&cli_generating.edge_factor, 1, 1 << 16), "N",
     "edges drawn per vertex (default 16)"},
    {"kinds", U32_OPTION(&cli_generating.kinds, 1, MOST_KINDS), "N",
     "give each edge one of this many kinds"},
    {"zipf", FLAG_OPTION(&cli_generating.zipf), NULL,
     "draw those by Zipf's law, with kind0 the commonest"},
    {NULL},
};

const struct cli_option kind_options[] = {
    {"allow", JOINED_OPTION(&cli_import.allow), "KIND,...",
     "follow only edges of these kinds: names, patterns such as '/film/*', or a mask such as "
     "0x1ef; may be repeated"},
    {NULL},
};

const struct cli_option pattern_options[] = {
    {"pattern", TEXT_OPTION(&cli_query.pattern), "PATTERN",
     "follow only walks whose kinds spell this SPARQL property path, such as 'a/(b|^c)*'"},
    {NULL},
};

#define REVERSE_ROW                                                                                \
  { "reverse", FLAG_OPTION(&reverse), NULL, "follow edges against their direction" }

const struct cli_option direction_options[] = {REVERSE_ROW, {NULL}};

const struct cli_option strategy_options[] = {
    REVERSE_ROW,
    {"strategy", CHOICE_OPTION(&cli_query.strategy, "auto|queue|dense|four-russians"), NULL,
     "how levels are expanded; the answer is the same"},
    {"dense-threshold", U32_OPTION(&cli_query.dense_threshold_pct, 1, 100), "PCT",
     "go dense when the frontier holds this share of the vertices, instead of weighing edges"},
    {NULL},
};

const struct cli_option query_options[] = {
    {"avoid", REPEATED_OPTION(&avoid_files), "FILE",
     "remove these vertices; an id on each line; may be repeated"},
    {"output", TEXT_OPTION(&cli_output), "FILE",
     "write the result as .tsv or .h5; - is standard output", .letter = 'o'},
    {NULL},
};

/* clang-format off */
#define STOP_ROWS \
    {"stop-at", REPEATED_OPTION(&stop_files), "FILE", \
     "reach these vertices, but do not go on from them; may be repeated"}, \
    {"leave-stops", FLAG_OPTION(&cli_query.leaves_stops), NULL, \
     "but go on from such a vertex where it is the source, as from a zone of a traffic model"}
#define START_ROWS \
    {"source", LIST_OPTION(&source_ids), "ID...", "start from these vertices"}, \
    {"sources", REPEATED_OPTION(&source_files), "FILE", \
     "start from those of a file; an id on each line; may be repeated"}, \
    STOP_ROWS
#define DISTANCE_ROWS \
    {"max-distance", REAL_OPTION(&cli_distances.max_distance, 0, DBL_MAX), "D", \
     "go no farther than D from a source"}, \
    PRECISION_ROW
/* clang-format on */

const struct cli_option start_options[] = {START_ROWS, {NULL}};
const struct cli_option stop_options[] = {STOP_ROWS, {NULL}};
const struct cli_option distance_options[] = {DISTANCE_ROWS, {NULL}};
const struct cli_option metric_options[] = {WEIGHTED_ROW, DISTANCE_ROWS, {NULL}};

const struct cli_option source_options[] = {
    START_ROWS,
    {"max-depth", U32_OPTION(&cli_query.max_depth, 0, UINT32_MAX), "D",
     "go at most D edges from a source"},
    {NULL},
};

const struct cli_option copy_options[] = {
    {"graph-shards", U64_OPTION(&cli_loading.graph_shards, 1, UINT32_MAX), "N",
     "N ranks share a copy of the graph, and such groups divide the searches (default: the fewest "
     "that hold it)"},
    {NULL},
};

static json_t *phase_seconds; /* a part of the report */
static double phase_start;
static uint64_t start_host_bytes;

__attribute__((constructor)) static void start_first_phase(void) {
  phase_start = clock_seconds();
}

static void add_phase(const char *name, double seconds) {
  report_real(phase_seconds, name, json_real_value(json_object_get(phase_seconds, name)) + seconds);
  phase_start += seconds;
}

void cli_end_phase(const char *name, double seconds_ago) {
  add_phase(name, clock_seconds() - seconds_ago - phase_start);
}

void cli_name_weights(const struct cli *cli) {
  bool are_drawn = cli->graph->edges.drawn.law != WEIGHTS_OF_INPUT;
  const char *column = are_drawn ? NULL : spate_graph_get_info(cli->graph)->weight;
  report_text(cli->report, "weight", column);
  if (column)
    cli_print("weights: %s\n", column);
}

void cli_report_weights(const struct cli *cli) {
  cli_name_weights(cli);
  add_phase("weights", spate_searcher_get_info(cli->searcher)->weights_seconds);
}

void cli_end_search(const char *name, double validation_seconds) {
  cli_end_phase(name, validation_seconds);
  if (cli_query.validates)
    cli_end_phase("validate", 0);
}

static void print_phases(void) {
  const char *before = "seconds:";
  const char *name;
  json_t *seconds;
  json_object_foreach(phase_seconds, name, seconds) {
    cli_print("%s %s %.3f", before, name, json_real_value(seconds));
    before = ",";
  }
  cli_print("\n");
}

static spate_status parse_size(const char *size) {
  if (strncmp(size, "n=", 2) == 0)
    return cli_parse_whole("the count of vertices", size + 2, 2, UINT32_MAX - 1,
                           &cli_generating.vertices);
  uint64_t scale;
  TRY(cli_parse_whole("the scale (write n=N for a count of vertices)", size, 1, 31, &scale));
  cli_generating.scale = (uint32_t)scale;
  return SPATE_OK;
}

spate_status cli_open_argument(struct cli *cli) {
  const char *name = cli->arguments.items[0];
  struct text size = whole_text(name);
  int generator = cli_choice_index(CLI_GENERATORS, text_take(&size, ':'));
  if (generator >= 0 && size.start && access(name, F_OK) != 0) {
    cli_generating.generator = (spate_generator)generator;
    TRY(parse_size(size.start));
    return spate_graph_generate(cli->context, &cli_generating, &cli->graph);
  }
  TRY(cli_open_graph(cli, true));
  if (cli_generating.kinds || cli_generating.edge_factor || cli_generating.zipf)
    return CLI_MISUSE("--%s shapes a generated graph, but %s is a file",
                      cli_first_given("kinds|edge-factor|zipf"), name);
  return SPATE_OK;
}

spate_status cli_read_metric(const spate_sssp_options **weighted) {
  const char *by_weight = cli_first_given("max-distance|precision");
  if (!cli_weighted && by_weight)
    return CLI_MISUSE("--%s needs --weighted", by_weight);
  if (cli_weighted && cli_given("max-depth"))
    return CLI_MISUSE("--weighted takes --max-distance, not --max-depth");
  *weighted = cli_weighted ? &cli_distances : NULL;
  return SPATE_OK;
}

/* A wrong pattern is refused before the graph is loaded. One searcher serves both directions of an
 * undirected graph, and on a lone rank of any. There the pattern is turned round in its place. */
static spate_status read_pattern(const spate_graph *graph) {
  bool serves_both = graph->edges.symmetry != EDGES_DIRECTED || graph->context->team.size == 1 ||
                     cli_loading.direction == SPATE_DIRECTION_UNDIRECTED;
  cli_query.inverts_pattern = cli_query.pattern && reverse && serves_both;
  if (cli_query.inverts_pattern && cli_loading.direction == SPATE_DIRECTION_REVERSE)
    cli_loading.direction = SPATE_DIRECTION_FORWARD;
  return cli_query.pattern ? pattern_parse(graph, cli_query.pattern, &(struct pattern){0})
                           : SPATE_OK;
}

spate_status cli_read_strategy(struct cli *cli) {
  if (cli_query.dense_threshold_pct && cli_query.strategy != SPATE_STRATEGY_AUTO)
    return CLI_MISUSE("--dense-threshold only applies to --strategy auto");
  cli_loading.direction = reverse ? SPATE_DIRECTION_REVERSE : SPATE_DIRECTION_FORWARD;
  const spate_graph_info *graph = spate_graph_get_info(cli->graph);
  if (cli_import.undirected && !graph->undirected) /* it was generated, or opened for a run */
    cli_loading.direction = SPATE_DIRECTION_UNDIRECTED;
  cli_query.allow = cli_import.allow;
  /* So that an unknown kind is refused before the graph is loaded. */
  if (cli_query.allow)
    TRY(spate_graph_find_kinds(cli->graph, cli_query.allow, &(const uint32_t *){0},
                               &(uint64_t){0}));
  return read_pattern(cli->graph);
}

static void free_list(void *graph, void *list, uint64_t bytes) {
  (void)bytes;
  pool_free(&((spate_graph *)graph)->pool, list);
}

spate_status cli_own_list(struct cli *cli, const void *list, spate_status status) {
  if (status == SPATE_OK)
    return cli_name_rank(pool_adopt(&cli->lists, (void *)list, 0, free_list, cli->graph));
  free_list(cli->graph, (void *)list, 0);
  return status;
}

static spate_status read_list(struct cli *cli, list_reader reader, const char *path,
                              const spate_vertex **vertices, uint64_t *count) {
  spate_status status = reader(cli->graph, path, vertices, count);
  return cli_own_list(cli, *vertices, status);
}

spate_status cli_read_vertices(struct cli *cli, list_reader reader, struct text_list ids,
                               struct text_list files, const spate_vertex **vertices,
                               uint64_t *count) {
  if (ids.count == 0 && files.count == 1) /* which needs no copy */
    return read_list(cli, reader, files.items[0], vertices, count);
  spate_vertex *all;
  TRY(CLI_ARRAY(all, ids.count));
  *count = ids.count;
  for (size_t i = 0; i < files.count; i++) {
    const spate_vertex *listed;
    uint64_t length;
    TRY(read_list(cli, reader, files.items[i], &listed, &length));
    TRY(cli_name_rank(HOST_RESIZE(&cli_pool, all, *count + length)));
    for (uint64_t k = 0; k < length; k++)
      all[(*count)++] = listed[k];
  }
  *vertices = all;
  return ids.count ? spate_graph_find_vertices(cli->graph, ids.items, ids.count, all) : SPATE_OK;
}

static spate_status open_graph(struct cli *cli) {
  start_host_bytes = host_peak_bytes();
  TRY(cli_open_argument(cli));
  cli_end_phase("open", 0);
  TRY(spate_context_take_gpu(cli->context));
  cli_report_place(cli);
  cli_end_phase("start", 0);
  return SPATE_OK;
}

static spate_status check_outputs(const struct cli *cli) {
  const struct option_set *given = given_options();
  for (size_t i = 0; i < given->count; i++)
    if (is_output(given->options[i]))
      TRY(spate_check_output(cli->context, texts_of(&given->options[i]->target).items[0],
                             SPATE_OUTPUT_TABLE));
  return SPATE_OK;
}

spate_status cli_open_query(struct cli *cli) {
  const struct text_list no_ids = {0};
  spate_query *query = &cli_query;
  if (cli->is_line)
    phase_start = clock_seconds();
  if (query->leaves_stops && !stop_files.count)
    return CLI_MISUSE("--leave-stops needs --stop-at");
  const char *unfit = cli_first_given("nearest|values|weighted|steps|loads|all");
  if (query->pattern && unfit)
    return CLI_MISUSE("--%s does not apply with --pattern", unfit);
  TRY(check_outputs(cli));
  phase_seconds = report_object(cli->report, "phase_seconds");
  cli_end_phase("start", 0);
  if (!cli->is_line)
    TRY(open_graph(cli));
  TRY(cli_read_strategy(cli));
  query->sources_only = query->max_depth == 0 && cli_given("max-depth");
  cli_distances.zero_distance_only = cli_distances.max_distance == 0 && cli_given("max-distance");
  TRY(cli_read_vertices(cli, spate_graph_read_sources, source_ids, source_files, &query->sources,
                        &query->source_count));
  TRY(cli_read_vertices(cli, spate_graph_read_vertices, no_ids, avoid_files, &query->avoid,
                        &query->avoid_count));
  return cli_read_vertices(cli, spate_graph_read_vertices, no_ids, stop_files, &query->stop_at,
                           &query->stop_count);
}

spate_status cli_require_sources(const struct cli *cli) {
  if (cli_query.source_count)
    return SPATE_OK;
  return source_files.count
             ? CLI_MISUSE("%s lists no vertex to start from", source_files.items[0])
             : CLI_MISUSE("%s needs --source ID or --sources FILE", cli->command->name);
}

void cli_turn_direction(void) {
  if (cli_loading.direction != SPATE_DIRECTION_UNDIRECTED)
    cli_loading.direction = reverse ? SPATE_DIRECTION_FORWARD : SPATE_DIRECTION_REVERSE;
}

spate_status cli_load(struct cli *cli) {
  cli_end_phase("open", 0);
  TRY(cli->searchers ? searchers_lend(cli->searchers, cli->graph, cli_loading, &cli->searcher)
                     : spate_searcher_create(cli->graph, &cli_loading, &cli->searcher));
  cli_end_phase("load", 0);
  return SPATE_OK;
}

spate_status cli_load_copies(struct cli *cli, bool weighted) {
  if (!cli_loading.graph_shards)
    cli_loading.graph_shards = weighted ? SPATE_FEWEST_WEIGHTED_SHARDS : SPATE_FEWEST_SHARDS;
  return cli_load(cli);
}

spate_direction cli_asked_direction(const struct cli *cli) {
  if (cli->searcher->copy->sharded.undirected)
    return SPATE_DIRECTION_UNDIRECTED;
  return reverse ? SPATE_DIRECTION_REVERSE : SPATE_DIRECTION_FORWARD;
}

void cli_report_metric(struct cli *cli, bool weighted, const char *between) {
  static const char *const DIRECTIONS[][2] = {
      [SPATE_DIRECTION_FORWARD] = {"forward", "along the edges' direction"},
      [SPATE_DIRECTION_REVERSE] = {"reverse", "against the edges' direction"},
      [SPATE_DIRECTION_UNDIRECTED] = {"undirected",
                                      "in either direction, as the edges are undirected"}};
  const char *const *direction = DIRECTIONS[cli_asked_direction(cli)];
  bool ignores_weights = !weighted && cli->graph->edges.has_weights;
  report_text(cli->report, "direction", direction[0]);
  report_flag(cli->report, "ignores_weights", ignores_weights);
  cli_print("distances %s %s, %s%s\n", weighted ? "add up weights" : "count hops", between,
            direction[1], ignores_weights ? "; the graph's weights are ignored" : "");
}

void cli_report_distance(struct cli *cli, const char *key, double distance) {
  if (cli_weighted)
    report_real(cli->report, key, distance);
  else
    report_count(cli->report, key, (uint64_t)distance);
}

void cli_report_time(struct cli *cli, double seconds) {
  report_real(cli->report, "search_ms", 1e3 * seconds);
  cli_print(" took %.3f ms (%s; ranks: %d, exchange: %s", 1e3 * seconds, cli->info->device_name,
            cli->info->ranks, cli->info->exchange_name);
  if (cli_loading.graph_shards)
    cli_print(", graph shards: %" PRIu64, spate_searcher_get_info(cli->searcher)->graph_shards);
  cli_print(")\n");
}

/* Under a limit, "no path" and every greatest distance hold only as far as the search went. */
void cli_report_limits(struct cli *cli) {
  json_t *limits = report_object(cli->report, "limits");
  if (cli_query.pattern) {
    report_text(limits, "pattern", cli_query.pattern);
    cli_print("limit: only walks that match the pattern count\n");
  }
  if (cli_given("max-depth")) {
    report_count(limits, "max_depth", cli_query.max_depth);
    cli_print("limit: only paths of at most %" PRIu32 " edge%s count\n", cli_query.max_depth,
              cli_query.max_depth == 1 ? "" : "s");
  }
  if (cli_given("max-distance")) {
    report_real(limits, "max_distance", cli_distances.max_distance);
    cli_print("limit: only distances of at most %s count\n", IN_FULL(cli_distances.max_distance));
  }
  if (cli_query.stop_count) {
    report_flag(limits, "stop_at", true);
    if (cli_query.leaves_stops)
      report_flag(limits, "leave_stops", true);
    cli_print("limit: no path goes on from a vertex of --stop-at%s\n",
              cli_query.leaves_stops ? ", unless it starts there" : "");
  }
}

void cli_report_searcher(struct cli *cli, const spate_searcher_info *info) {
  report_count(cli->report, "vertices", info->vertices);
  report_count(cli->report, "arcs", info->arcs);
  report_count(cli->report, "largest_shard_arcs", info->largest_shard_arcs);
  report_count(cli->report, "resident_bytes", info->resident_bytes);
  report_count(cli->report, "peak_bytes", info->peak_bytes);
}

/* The most that any rank has held; on the host, beyond what it had before the graph was opened. */
static spate_status report_peaks(struct cli *cli) {
  struct team *team = &cli->context->team;
  const struct device *of_copy =
      cli->searcher ? cli->searcher->copy->device : &cli->context->device;
  uint64_t peaks[] = {max_u64(cli->context->device.peak_bytes, of_copy->peak_bytes),
                      host_peak_bytes() - start_host_bytes};
  TRY(team_finish(team, team_reduce(team, peaks, COUNT_OF(peaks), MPI_UINT64_T, MPI_MAX)));
  report_count(cli->report, "device_peak_bytes", peaks[0]);
  report_count(cli->report, "host_peak_bytes", peaks[1]);
  return SPATE_OK;
}

spate_status cli_write_table(struct cli *cli, const char *table, const char *path) {
  if (!path)
    return SPATE_OK;
  TRY(spate_searcher_choose_table(cli->searcher, table));
  TRY(spate_searcher_write(cli->searcher, path, &cli_writing));
  cli_end_phase("write", 0);
  return SPATE_OK;
}

spate_status cli_finish_query(struct cli *cli) {
  cli_report_limits(cli);
  TRY(cli_write_table(cli, NULL, cli_output));
  return cli_finish_report(cli, spate_searcher_get_info(cli->searcher));
}

spate_status cli_finish_report(struct cli *cli, const spate_searcher_info *info) {
  print_phases();
  cli_report_searcher(cli, info);
  if (cli_loading.graph_shards) {
    report_count(cli->report, "graph_shards", info->graph_shards);
    report_real(cli->report, "busiest_group", info->busiest_group);
  }
  return report_peaks(cli);
}
