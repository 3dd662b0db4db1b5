#include <inttypes.h>

#include "src/bench/pairs.h"
#include "src/bench/sssp.h"
#include "src/bench/statistics.h"
#include "src/cli/query.h"

static struct pairs_bench bench = {.count = 1024, .runs = 3};
static bool hops;
static int law;

static const struct cli_option options[] = {
    {"roots", U32_OPTION(&bench.count, 1, 1 << 20), "N", "route this many pairs (default 1024)"},
    {"runs", U32_OPTION(&bench.runs, 1, 1000), "N", "time them this often (default 3)"},
    {"hops", FLAG_OPTION(&hops), NULL, "find the fewest edges, not the least weight"},
    {"precision", CHOICE_OPTION(&cli_distances.precision, PRECISION_CHOICES), NULL,
     "of the sums of weights"},
    {"draw-weights", CHOICE_OPTION(&law, WEIGHT_LAW_CHOICES), NULL, "as in bench sssp"},
    {OPTION_GROUP_ROW("Generating the graph", generator_options)},
    {OPTION_GROUP_ROW("Kinds", kind_options)},
    {OPTION_GROUP_ROW("Direction", direction_options)},
    {OPTION_GROUP_ROW("Groups of ranks", copy_options)},
    {GRAPH_INPUT_ROW},
    {NULL},
};

static spate_status run(struct cli *cli) {
  if (hops && (cli_given("precision") || cli_given("draw-weights")))
    return CLI_MISUSE("--hops adds no weights, so --precision and --draw-weights do not apply");
  TRY(cli_open_query(cli));
  bench.query = cli_query;
  bench.seed = cli_generating.seed;
  if (!hops)
    bench_draw_weights(cli->graph, (struct drawn_weights){(enum weight_law)law, bench.seed});
  TRY(CLI_ARRAY(bench.milliseconds, bench.runs));
  TRY(cli_load_copies(cli, !hops));
  const spate_routes_result *routes;
  TRY(bench_pairs(cli->searcher, hops ? NULL : &cli_distances, &bench, &routes));
  cli_end_phase("runs", routes->validation_seconds);
  cli_end_phase("validate", 0);
  const spate_searcher_info *info = spate_searcher_get_info(cli->searcher);
  const char *measure = hops                                                ? "hops"
                        : cli_distances.precision == SPATE_PRECISION_SINGLE ? "single"
                                                                            : "double";
  struct statistics times = statistics_of(bench.milliseconds, bench.runs);
  report_text(cli->report, "measure", measure);
  if (!hops)
    cli_name_weights(cli);
  report_count(cli->report, "pairs", routes->count);
  report_count(cli->report, "connected", routes->connected);
  report_real(cli->report, "median_ms", times.quartiles[2]);
  report_real(cli->report, "min_ms", times.quartiles[0]);
  report_real(cli->report, "max_ms", times.quartiles[4]);
  report_flag(cli->report, "validated", true);
  cli_print("%" PRIu64 " vertices and %" PRIu64 " arcs (%s; ranks: %d, graph shards: %" PRIu64 ")\n"
            "%" PRIu64 " validated pairs, of which %" PRIu64 " have a path\n"
            "all of them (%s): median %.3f ms, from %.3f to %.3f\n",
            info->vertices, info->arcs, cli->info->device_name, cli->info->ranks,
            info->graph_shards, routes->count, routes->connected, measure, times.quartiles[2],
            times.quartiles[0], times.quartiles[4]);
  return cli_finish_query(cli);
}

COMMAND(.name = "bench pairs", .usage = "GRAPH|KIND:S|KIND:n=N",
        .summary = "Time and validate routes between seeded pairs of vertices",
        .details =
            "A run is timed from the pairs being known until all lengths and distances are on "
            "the host, without loading the weights. A graph that has none gets uniform ones "
            "in [0, 1).",
        .example = "spate bench pairs road.h5 --roots 1024", .least_arguments = 1,
        .most_arguments = 1, .options = options, .run = run)
