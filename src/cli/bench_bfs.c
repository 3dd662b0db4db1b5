#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "partition/ranks/context.h"
#include "src/bench/bfs.h"
#include "src/bench/statistics.h"
#include "src/cli/shards.h"

enum { MOST_ROOTS = 1 << 16, DEFAULT_EDGE_FACTOR = 16 };

static struct bfs_bench_options settings = {.roots = 64};
static struct bfs_bench bench;
static bool concurrent;
static double peer_us = 5;

static const struct cli_option options[] = {
    {"roots", U32_OPTION(&settings.roots, 1, MOST_ROOTS), "N", "time this many roots (default 64)"},
    {"concurrent", FLAG_OPTION(&concurrent), NULL,
     "run the shards at once instead, as peers, each on its share of the GPU"},
    {"peer-us", REAL_OPTION(&peer_us, 0, 1e6), "T",
     "the projection's latency of an exchange between peers (default 5)"},
    {OPTION_GROUP_ROW("Projecting several ranks", shard_options)},
    {OPTION_GROUP_ROW("Generating the graph", generator_options)},
    {OPTION_GROUP_ROW("Kinds", kind_options)},
    {OPTION_GROUP_ROW("Patterns", pattern_options)},
    {OPTION_GROUP_ROW("Direction and strategy", strategy_options)},
    {GRAPH_INPUT_ROW},
    {NULL},
};

typedef double (*measure)(const struct root_timing *timing);

#define MEASURE(name, value)                                                                       \
  static double name(const struct root_timing *timing) {                                           \
    return (double)(value);                                                                        \
  }
MEASURE(seconds, timing->seconds)
MEASURE(reached, timing->reached)
MEASURE(edges, timing->edges)
MEASURE(teps, (double)timing->edges / timing->seconds)
MEASURE(seconds_per_edge, timing->seconds / (double)timing->edges)
MEASURE(call_seconds, timing->call_seconds)
MEASURE(export_seconds, timing->export_seconds)
MEASURE(total_seconds, timing->seconds + timing->export_seconds)
MEASURE(compute_seconds, timing->compute_seconds)
MEASURE(busy_seconds, timing->busy_seconds)
MEASURE(exchange_seconds, timing->exchange_seconds)
MEASURE(exchanges, timing->exchanges)
MEASURE(exchanged_bytes, timing->exchanged_bytes)

/* A rank receives all shares but its own. */
static double link_seconds(uint64_t steps, double step_us, uint64_t bytes) {
  double others = settings.shards - 1;
  return (others > 0 ? 1e-6 * step_us * (double)steps : 0) +
         (double)bytes * others / settings.shards / (1e9 * cli_link_gb_per_s);
}

MEASURE(projected_seconds, timing->compute_seconds + link_seconds(timing->exchanges, cli_ring_us(),
                                                                  timing->exchanged_bytes))
/* Peers launch once, not for each exchange. */
MEASURE(projected_peer_seconds,
        timing->busy_seconds +
            (timing->compute_seconds - timing->busy_seconds) / (double)(timing->exchanges + 1) +
            link_seconds(timing->exchanges, peer_us, timing->exchanged_bytes))

static struct statistics over_roots(measure of) {
  static double values[MOST_ROOTS];
  for (uint32_t i = 0; i < bench.count; i++)
    values[i] = of(&bench.timings[i]);
  return statistics_of(values, bench.count);
}

static double report_median_ms(struct cli *cli, const char *key, measure of) {
  double ms = 1e3 * over_roots(of).quartiles[2];
  report_real(cli->report, key, ms);
  return ms;
}

static void report_statistic(struct cli *cli, const char *name, const char *of, double value) {
  char key[64];
  (void)snprintf(key, sizeof key, "bfs_%s_%s", name, of);
  report_real(cli->report, key, value);
  cli_print("%s: %.6g\n", key, value);
}

/* As they were drawn, if that is how the graph was made; or else as they are found. */
static double edges_per_vertex(struct cli *cli) {
  spate_generator generator = cli_generating.generator;
  bool is_generated = cli_generating.scale || cli_generating.vertices;
  if (is_generated && (generator == SPATE_GENERATOR_KRON || generator == SPATE_GENERATOR_UNIFORM ||
                       generator == SPATE_GENERATOR_LOCAL))
    return cli_generating.edge_factor ? cli_generating.edge_factor : DEFAULT_EDGE_FACTOR;
  double arcs_per_edge = spate_graph_get_info(cli->graph)->undirected ? 2 : 1;
  return round((double)bench.info.arcs / arcs_per_edge / (double)bench.info.vertices);
}

static void report_graph500(struct cli *cli) {
  static const char *const quartiles[] = {"min", "firstquartile", "median", "thirdquartile", "max"};
  static const char *const names[] = {"time", "nedge", "TEPS"};
  const measure measures[] = {seconds, edges, teps};
  double scale = ceil(log2((double)bench.info.vertices));
  double edge_factor = edges_per_vertex(cli);
  report_count(cli->report, "SCALE", (uint64_t)scale);
  report_count(cli->report, "edgefactor", (uint64_t)edge_factor);
  report_count(cli->report, "NBFS", bench.count);
  report_real(cli->report, "construction_time", bench.info.load_seconds);
  cli_print("SCALE: %g\nedgefactor: %g\nNBFS: %u\nconstruction_time: %.6g\n", scale, edge_factor,
            bench.count, bench.info.load_seconds);
  for (size_t i = 0; i < 3; i++) {
    struct statistics statistics = over_roots(measures[i]);
    for (size_t quarter = 0; quarter < 5; quarter++)
      report_statistic(cli, quartiles[quarter], names[i], statistics.quartiles[quarter]);
    if (measures[i] == teps)
      break;
    report_statistic(cli, "mean", names[i], statistics.mean);
    report_statistic(cli, "stddev", names[i], statistics.stddev);
  }
  struct statistics inverse = over_roots(seconds_per_edge);
  report_statistic(cli, "harmonic_mean", "TEPS", 1 / inverse.mean);
  report_statistic(cli, "harmonic_stddev", "TEPS",
                   inverse.stddev / (inverse.mean * inverse.mean * sqrt(fmax(bench.count - 1, 1))));
}

/* Over the roots that reach at least half as much as any does. */
static double giant_mean_seconds(void) {
  uint64_t most = 0;
  for (uint32_t i = 0; i < bench.count; i++)
    most = bench.timings[i].reached > most ? bench.timings[i].reached : most;
  double sum = 0;
  double count = 0;
  for (uint32_t i = 0; i < bench.count; i++)
    if (2 * bench.timings[i].reached >= most) {
      sum += bench.timings[i].seconds;
      count++;
    }
  return sum / count;
}

static void report_rate(struct cli *cli) {
  report_median_ms(cli, "compute_ms", compute_seconds);
  report_median_ms(cli, "exchange_ms", exchange_seconds);
  report_count(cli->report, "exchanges", (uint64_t)over_roots(exchanges).quartiles[2]);
  double gteps = 1e-9 / over_roots(seconds_per_edge).mean;
  report_real(cli->report, "harmonic_mean_gteps", gteps);
  cli_print("searched at %.3g billion edges a second\n", gteps);
}

/* A walk may take an edge many times, so there is no rate. Many roots may match little. */
static void report_matches(struct cli *cli) {
  struct statistics matches = over_roots(reached);
  report_text(cli->report, "pattern", cli_query.pattern);
  report_real(cli->report, "max_ms", 1e3 * over_roots(seconds).quartiles[4]);
  cli_print("with a median of %.0f matches and at most %.0f\n", matches.quartiles[2],
            matches.quartiles[4]);
  cli_print("mean %.3f ms for the roots that match at least half of that\n",
            1e3 * giant_mean_seconds());
}

static void report_summary(struct cli *cli) {
  double median_ms = report_median_ms(cli, "median_ms", seconds);
  double export_ms = report_median_ms(cli, "export_ms", export_seconds);
  double call_ms = report_median_ms(cli, "call_ms", call_seconds);
  report_real(cli->report, "giant_mean_ms", 1e3 * giant_mean_seconds());
  report_count(cli->report, "exchanged_bytes", (uint64_t)over_roots(exchanged_bytes).quartiles[2]);
  report_flag(cli->report, "validated", true);
  cli_print("%s (%s; ranks: %d, exchange: %s); all %u searches are validated\n",
            cli_query.pattern ? "by the pattern" : "\nGraph500-style", cli->info->device_name,
            cli->info->ranks, cli->info->exchange_name, bench.count);
  cli_print("%" PRIu64 " vertices and %" PRIu64 " arcs, ", bench.info.vertices, bench.info.arcs);
  (cli_query.pattern ? report_matches : report_rate)(cli);
  cli_print("median %.3f ms; %.3f ms as a library call\n", median_ms, call_ms);
  report_real(cli->report, "first_export_ms", 1e3 * bench.first_export_seconds);
  cli_print("%.3f ms more for the user's order (%.3f ms the first time), so %.3f ms in all\n",
            export_ms, 1e3 * bench.first_export_seconds,
            report_median_ms(cli, "total_ms", total_seconds));
}

static void report_routed_export(struct cli *cli, double search_ms) {
  double times[ROUTED_ROOTS];
  for (uint32_t i = 0; i < bench.routed_count; i++)
    times[i] = cli_projected_seconds(bench.routed_exports[i]);
  bool is_alone = settings.shards == 1;
  double ms = 1e3 * (is_alone ? over_roots(export_seconds).quartiles[2]
                              : median_of(times, bench.routed_count));
  double first_ms = 1e3 * (is_alone ? bench.first_export_seconds
                                    : cli_projected_seconds(bench.first_routed_export));
  report_real(cli->report, "projected_export_ms", ms);
  report_real(cli->report, "projected_first_export_ms", first_ms);
  report_real(cli->report, "projected_total_ms", search_ms + ms);
  cli_print("%.3f ms more to reach the writers (%.3f ms the first time), so %.3f ms in all by "
            "all-gather\n",
            ms, first_ms, search_ms + ms);
}

static void report_shards(struct cli *cli) {
  double imbalance = cli_report_imbalance(cli, &bench.info);
  report_flag(cli->report, "concurrent", concurrent);
  cli_print("that is %u shards %s; the largest has %.3f times the mean arcs\n", settings.shards,
            concurrent ? "at once, as peers on one GPU" : "in turn", imbalance);
  if (concurrent)
    return;
  double busy_ms = report_median_ms(cli, "busy_ms", busy_seconds);
  cli_print("each level's slowest sum to %.3f ms, or %.3f ms without their launches\n",
            1e3 * over_roots(compute_seconds).quartiles[2], busy_ms);
  double search_ms = report_median_ms(cli, "projected_ms", projected_seconds);
  cli_print("projection, not a measurement, for %u devices at %g GB/s: %.3f ms by all-gather",
            settings.shards, cli_link_gb_per_s, search_ms);
  if (settings.shards <= MOST_CONCURRENT_SHARDS && cli->info->backend == SPATE_BACKEND_CUDA)
    cli_print(", %.3f ms between peers",
              report_median_ms(cli, "projected_peer_ms", projected_peer_seconds));
  cli_print(";\n");
  report_routed_export(cli, search_ms);
}

static spate_status report_roots(struct cli *cli) {
  spate_vertex *vertices;
  const char **ids;
  TRY(CLI_ARRAY(vertices, bench.count));
  for (uint32_t i = 0; i < bench.count; i++)
    vertices[i] = bench.timings[i].root;
  TRY(cli_vertex_ids(cli, vertices, bench.count, &ids));
  json_t *roots = report_array(cli->report, "roots");
  for (uint32_t i = 0; i < bench.count; i++) {
    const struct root_timing *timing = &bench.timings[i];
    json_t *entry = report_object(roots, NULL);
    json_object_set_new(entry, "root", cli_json_id(cli->graph, ids[i]));
    report_count(entry, "reached", timing->reached);
    if (!cli_query.pattern)
      report_count(entry, "edges", timing->edges);
    report_real(entry, "ms", 1e3 * timing->seconds);
  }
  return SPATE_OK;
}

static spate_status run(struct cli *cli) {
  TRY(cli_check_shards(cli));
  settings.shards = cli_shards;
  if (cli_query.pattern && settings.shards)
    return CLI_MISUSE("--shards does not apply with --pattern; start real ranks instead");
  if (concurrent && (settings.shards == 0 || settings.shards > MOST_CONCURRENT_SHARDS))
    return CLI_MISUSE("--concurrent needs --shards, from 1 to %d", MOST_CONCURRENT_SHARDS);
  if (concurrent && cli->info->backend != SPATE_BACKEND_CUDA)
    return CLI_MISUSE(
        "--concurrent runs the peer exchange, which needs the CUDA back end, on a GPU");
  settings.between_peers =
      settings.shards ? concurrent : cli->info->exchange == SPATE_EXCHANGE_PEER;
  TRY(cli_open_argument(cli));
  TRY(cli_read_strategy(cli));
  settings.query = cli_query;
  settings.direction = cli_loading.direction;
  settings.seed = cli_generating.seed;
  TRY(CLI_ARRAY(bench.timings, settings.roots));
  TRY(bench_bfs(cli->graph, &settings, &bench));
  if (bench.count < settings.roots)
    team_warn(&cli->context->team, "only %u root%s an edge to follow", bench.count,
              bench.count == 1 ? " has" : "s have");
  cli_report_searcher(cli, &bench.info);
  if (!cli_query.pattern)
    report_graph500(cli);
  report_summary(cli);
  if (settings.shards)
    report_shards(cli);
  return report_roots(cli);
}

COMMAND(.name = "bench bfs", .usage = "GRAPH|KIND:S|KIND:n=N",
        .summary = "Time and validate searches from seeded roots, Graph500-style",
        .details = "A search is timed from its source being known until depths and parents are "
                   "complete in device memory, reset included. That includes preparing a "
                   "--pattern, whose roots each have an edge that can start it.",
        .example = "spate bench bfs kron:24\nspate bench bfs kron:26 --shards 8\n"
                   "spate bench bfs kron:24 --kinds 8 --pattern 'kind0/(kind1|kind2)*/kind3'",
        .least_arguments = 1, .most_arguments = 1, .options = options, .run = run)
