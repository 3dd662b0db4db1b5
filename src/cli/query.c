#include "src/cli/query.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "src/bench/peaks.h"

static const char *allow;
static struct text_list avoid_files;
static struct text_list stop_files;
static struct text_list source_files;
static const char *output;
static struct text_list source_ids;
static uint32_t max_depth;
static uint32_t dense_threshold;
static int strategy;
static bool reverse;
static double max_distance;
static int precision;
static uint32_t graph_shards;
static spate_generate_options generating = {.size = sizeof generating};

const struct cli_option generator_options[] = {
    {"seed", U64_OPTION(&generating.seed, 0, UINT64_MAX), "N",
     "of a generated graph, and of any roots"},
    {"edge-factor", U32_OPTION(&generating.edge_factor, 1, 1 << 16), "N",
     "edges drawn per vertex (default 16)"},
    {"kinds", U32_OPTION(&generating.kinds, 1, 32), "N", "give each edge one of this many kinds"},
    {NULL},
};

const struct cli_option kind_options[] = {
    {"allow", JOINED_OPTION(&allow), "KIND,...",
     "follow only edges of these kinds: names, patterns such as '/film/*', or a mask such as "
     "0x1ef; may be repeated"},
    {NULL},
};

#define REVERSE_ROW                                                                                \
  { "reverse", FLAG_OPTION(&reverse), NULL, "follow edges against their direction" }

const struct cli_option direction_options[] = {REVERSE_ROW, {NULL}};

const struct cli_option strategy_options[] = {
    REVERSE_ROW,
    {"strategy", CHOICE_OPTION(&strategy, "auto|queue|dense|four-russians"), NULL,
     "how levels are expanded; the answer is the same"},
    {"dense-threshold", U32_OPTION(&dense_threshold, 1, 100), "PCT",
     "go dense when the frontier holds this share of the vertices, instead of weighing edges"},
    {NULL},
};

const struct cli_option query_options[] = {
    {"avoid", REPEATED_OPTION(&avoid_files), "FILE",
     "remove these vertices; an id on each line; may be repeated"},
    {"output", TEXT_OPTION(&output), "FILE",
     "write the result as .tsv or .h5; - is standard output", .letter = 'o'},
    {NULL},
};

/* clang-format off */
#define START_ROWS \
    {"source", LIST_OPTION(&source_ids), "ID...", "start from these vertices"}, \
    {"sources", REPEATED_OPTION(&source_files), "FILE", \
     "start from those of a file; an id on each line; may be repeated"}, \
    {"stop-at", REPEATED_OPTION(&stop_files), "FILE", \
     "reach these vertices, but do not go on from them; may be repeated"}
/* clang-format on */

const struct cli_option start_options[] = {START_ROWS, {NULL}};

const struct cli_option distance_options[] = {
    {"max-distance", REAL_OPTION(&max_distance, 0, DBL_MAX), "D",
     "go no farther than D from a source"},
    {"precision", CHOICE_OPTION(&precision, PRECISION_CHOICES), NULL,
     "of the sums of weights (default double)"},
    {NULL},
};

const struct cli_option source_options[] = {
    START_ROWS,
    {"max-depth", U32_OPTION(&max_depth, 0, UINT32_MAX), "D", "go at most D edges from a source"},
    {NULL},
};

const struct cli_option copy_options[] = {
    {"graph-shards", U32_OPTION(&graph_shards, 1, UINT32_MAX), "N",
     "N ranks share a copy of the graph, and such groups divide the searches (default: the fewest "
     "that hold it)"},
    {NULL},
};

enum { MOST_PHASES = 8, DEFAULT_EDGE_FACTOR = 16 };

static struct {
  const char *name;
  double end;
} phases[MOST_PHASES];
static size_t phase_count;

void cli_end_phase(const char *name, double seconds_ago) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  phases[phase_count].name = name;
  phases[phase_count++].end = (double)now.tv_sec + 1e-9 * (double)now.tv_nsec - seconds_ago;
}

void cli_end_weights_phase(const spate_searcher *searcher) {
  phases[phase_count].name = "weights";
  phases[phase_count].end =
      phases[phase_count - 1].end + spate_searcher_get_info(searcher)->weights_seconds;
  phase_count++;
}

__attribute__((constructor)) static void begin_phases(void) {
  cli_end_phase(NULL, 0);
}

static void report_phases(struct cli *cli) {
  json_t *seconds = report_object(cli->report, "phase_seconds");
  cli_print("seconds:");
  for (size_t i = 1; i < phase_count; i++) {
    report_real(seconds, phases[i].name, phases[i].end - phases[i - 1].end);
    cli_print("%s %s %.3f", i > 1 ? "," : "", phases[i].name, phases[i].end - phases[i - 1].end);
  }
  cli_print("\n");
}

spate_status cli_open_argument(struct cli *cli, spate_graph **graph) {
  const char *name = cli->arguments.items[0];
  *graph = NULL;
  cli_offer_allowed(allow);
  CLI_TRY(cli_open_or_generate(cli, name, &generating, graph));
  if ((generating.kinds || generating.edge_factor) &&
      strcmp(spate_graph_get_info(*graph)->format, "generated") != 0)
    return CLI_MISUSE("--kinds and --edge-factor shape a generated graph, but %s is a file", name);
  return SPATE_OK;
}

void cli_generate_one_way(void) {
  generating.one_way = true;
}

uint64_t cli_seed(void) {
  return generating.seed;
}

uint32_t cli_edge_factor(const struct cli *cli, spate_graph *graph) {
  static const char *const drawn[] = {"kron:", "uniform:", "local:"};
  bool is_generated = strcmp(spate_graph_get_info(graph)->format, "generated") == 0;
  for (size_t i = 0; is_generated && i < sizeof drawn / sizeof *drawn; i++)
    if (strncmp(cli->arguments.items[0], drawn[i], strlen(drawn[i])) == 0)
      return generating.edge_factor ? generating.edge_factor : DEFAULT_EDGE_FACTOR;
  return 0;
}

spate_status cli_load_directed(struct cli *cli, struct asking *asking) {
  (void)cli;
  asking->loading.direction = SPATE_DIRECTION_FORWARD;
  return SPATE_OK;
}

spate_status cli_load_undirected(struct cli *cli, struct asking *asking) {
  (void)cli;
  asking->loading.direction = SPATE_DIRECTION_UNDIRECTED;
  return SPATE_OK;
}

spate_status cli_load_copies(struct cli *cli, struct asking *asking) {
  (void)cli;
  asking->loading.graph_shards = graph_shards ? graph_shards : SPATE_FEWEST_SHARDS;
  return SPATE_OK;
}

spate_status cli_load_weighted_copies(struct cli *cli, struct asking *asking) {
  (void)cli;
  asking->loading.graph_shards = graph_shards ? graph_shards : SPATE_FEWEST_WEIGHTED_SHARDS;
  return SPATE_OK;
}

void cli_report_copies(struct cli *cli, const spate_searcher_info *info) {
  report_count(cli->report, "graph_shards", info->graph_shards);
  report_real(cli->report, "busiest_group", info->busiest_group);
}

spate_status cli_read_strategy(spate_graph *graph, spate_query *query, spate_direction *direction) {
  if (dense_threshold && strategy != SPATE_STRATEGY_AUTO)
    return CLI_MISUSE("--dense-threshold only applies to --strategy auto");
  *query = (spate_query){.size = sizeof *query,
                         .strategy = (spate_strategy)strategy,
                         .dense_threshold_pct = dense_threshold};
  *direction = reverse ? SPATE_DIRECTION_REVERSE : SPATE_DIRECTION_FORWARD;
  bool needs_mask = allow && !spate_graph_get_info(graph)->relations_picked;
  if (needs_mask)
    CLI_TRY(spate_graph_kind_mask(graph, allow, &query->allow_mask));
  query->allows_none = needs_mask && query->allow_mask == 0;
  return SPATE_OK;
}

spate_sssp_options cli_distance_options(void) {
  return (spate_sssp_options){sizeof(spate_sssp_options), max_distance, (spate_precision)precision,
                              max_distance == 0 && cli_given("max-distance")};
}

static spate_status read_lists(spate_graph *graph, struct text_list files,
                               const spate_vertex **vertices, uint64_t *count) {
  if (files.count == 1)
    return spate_graph_read_vertices(graph, files.items[0], vertices, count);
  struct {
    const spate_vertex *vertices;
    uint64_t count;
  } * lists;
  CLI_TRY(CLI_ARRAY(lists, files.count));
  for (size_t i = 0; i < files.count; i++) {
    CLI_TRY(spate_graph_read_vertices(graph, files.items[i], &lists[i].vertices, &lists[i].count));
    *count += lists[i].count;
  }
  spate_vertex *all;
  CLI_TRY(CLI_ARRAY(all, *count));
  *vertices = all;
  for (size_t i = 0; i < files.count; i++)
    for (uint64_t k = 0; k < lists[i].count; k++)
      *all++ = lists[i].vertices[k];
  return SPATE_OK;
}

static spate_status read_sources(struct asking *asking) {
  const spate_vertex *listed = NULL;
  uint64_t count = 0;
  CLI_TRY(read_lists(asking->graph, source_files, &listed, &count));
  spate_vertex *sources;
  CLI_TRY(CLI_ARRAY(sources, source_ids.count + count));
  CLI_TRY(spate_graph_find_vertices(asking->graph, source_ids.items, source_ids.count, sources));
  if (count)
    memcpy(sources + source_ids.count, listed, count * sizeof *listed);
  asking->query.sources = sources;
  asking->query.source_count = source_ids.count + count;
  return SPATE_OK;
}

spate_status cli_require_sources(struct cli *cli, struct asking *asking) {
  if (asking->query.source_count)
    return SPATE_OK;
  return source_files.count
             ? CLI_MISUSE("%s lists no vertex to start from", source_files.items[0])
             : CLI_MISUSE("%s needs --source ID or --sources FILE", cli->command->name);
}

static spate_status read_query(struct asking *asking) {
  spate_query *query = &asking->query;
  CLI_TRY(cli_read_strategy(asking->graph, query, &asking->loading.direction));
  query->max_depth = max_depth;
  query->sources_only = max_depth == 0 && cli_given("max-depth");
  CLI_TRY(read_sources(asking));
  CLI_TRY(read_lists(asking->graph, avoid_files, &query->avoid, &query->avoid_count));
  return read_lists(asking->graph, stop_files, &query->stop_at, &query->stop_count);
}

/* Under a limit, "no path" and every greatest distance hold only as far as the search went. */
static void report_limits(struct cli *cli, const spate_query *query) {
  json_t *limits = report_object(cli->report, "limits");
  if (cli_given("max-depth")) {
    report_count(limits, "max_depth", max_depth);
    cli_print("limit: only paths of at most %" PRIu32 " edge%s count\n", max_depth,
              max_depth == 1 ? "" : "s");
  }
  if (cli_given("max-distance")) {
    report_real(limits, "max_distance", max_distance);
    cli_print("limit: only distances of at most %.*g count\n", cli_exact_digits(max_distance),
              max_distance);
  }
  if (query->stop_count) {
    report_flag(limits, "stop_at", true);
    cli_print("limit: no path goes on from a vertex of --stop-at\n");
  }
}

static spate_status ask_in_steps(struct cli *cli, struct asking *asking, asking_step prepare,
                                 asking_step ask) {
  CLI_TRY(cli_check_output(cli, output, SPATE_OUTPUT_TABLE));
  cli_end_phase("start", 0);
  peaks_start();
  CLI_TRY(cli_open_argument(cli, &asking->graph));
  CLI_TRY(read_query(asking));
  CLI_TRY(prepare(cli, asking));
  cli_end_phase("open", 0);
  CLI_TRY(spate_searcher_create(asking->graph, &asking->loading, &asking->searcher));
  cli_end_phase("load", 0);
  CLI_TRY(ask(cli, asking));
  report_limits(cli, &asking->query);
  if (output) {
    CLI_TRY(spate_searcher_write(asking->searcher, output, &asking->writing));
    cli_end_phase("write", 0);
  }
  report_phases(cli);
  struct peaks peaks;
  CLI_TRY(peaks_measure(cli->context, &peaks));
  cli_report_searcher(cli, spate_searcher_get_info(asking->searcher));
  report_count(cli->report, "device_peak_bytes", peaks.device_bytes);
  report_count(cli->report, "host_peak_bytes", peaks.host_bytes);
  return SPATE_OK;
}

static void release(void *kept) {
  struct asking *asking = kept;
  spate_searcher_free(asking->searcher);
  spate_graph_free(asking->graph);
}

spate_status cli_ask(struct cli *cli, asking_step prepare, asking_step ask) {
  static struct asking asking = {.loading = SPATE_SEARCHER_OPTIONS_INIT,
                                 .writing = SPATE_WRITE_OPTIONS_INIT};
  cli->release = release;
  cli->kept = &asking;
  return ask_in_steps(cli, &asking, prepare, ask);
}

void cli_report_searcher(struct cli *cli, const spate_searcher_info *info) {
  report_count(cli->report, "vertices", info->vertices);
  report_count(cli->report, "arcs", info->arcs);
  report_count(cli->report, "largest_shard_arcs", info->largest_shard_arcs);
  report_count(cli->report, "resident_bytes", info->resident_bytes);
  report_count(cli->report, "peak_bytes", info->peak_bytes);
}
