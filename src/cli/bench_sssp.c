#include <inttypes.h>

#include "src/bench/sssp.h"
#include "src/bench/statistics.h"
#include "src/cli/shards.h"

static struct sssp_bench bench = {.count = 64};
static int law;
static int precision;

static const struct cli_option options[] = {
    {"roots", U32_OPTION(&bench.count, 1, 1 << 16), "N", "time this many roots (default 64)"},
    {"precision", CHOICE_OPTION(&precision, PRECISION_CHOICES), NULL,
     "time only this one (default: single, and double beside it)"},
    {"draw-weights", CHOICE_OPTION(&law, WEIGHT_LAW_CHOICES), NULL,
     "give each edge a seeded weight of this law (default: the input's, or else uniform)"},
    {OPTION_GROUP_ROW("Projecting several ranks", shard_options)},
    {OPTION_GROUP_ROW("Generating the graph", generator_options)},
    {OPTION_GROUP_ROW("Kinds", kind_options)},
    {OPTION_GROUP_ROW("Direction", direction_options)},
    {GRAPH_INPUT_ROW},
    {NULL},
};

static spate_status prepare(struct cli *cli) {
  TRY(cli_check_shards(cli));
  TRY(cli_open_query(cli));
  bench.query = cli_query;
  bench.seed = cli_generating.seed;
  law =
      (int)bench_draw_weights(cli->graph, (struct drawn_weights){(enum weight_law)law, bench.seed});
  TRY(CLI_ARRAY(bench.roots, bench.count));
  for (int each = 0; each < 2; each++)
    if (each == precision || !cli_given("precision")) {
      TRY(CLI_ARRAY(bench.timings[each], bench.count));
      TRY(CLI_ARRAY(bench.efforts[each], bench.count));
    }
  return SPATE_OK;
}

static spate_status report_times(json_t *report, int which) {
  const struct weighted_timing *timings = bench.timings[which];
  const char *name = which == SPATE_PRECISION_SINGLE ? "single" : "double";
  double *ms;
  double ms_per_edge = 0;
  double compute_ms = 0;
  double exchange_ms = 0;
  TRY(CLI_ARRAY(ms, bench.count));
  for (uint32_t i = 0; i < bench.count; i++) {
    ms[i] = 1e3 * timings[i].result.seconds;
    exchange_ms += 1e3 * timings[i].result.exchange_seconds / bench.count;
    compute_ms += (ms[i] - 1e3 * timings[i].result.exchange_seconds) / bench.count;
    ms_per_edge += ms[i] / (double)timings[i].edges / bench.count;
  }
  struct statistics times = statistics_of(ms, bench.count);
  report_text(report, "precision", name);
  report_real(report, "median_ms", times.quartiles[2]);
  report_real(report, "min_ms", times.quartiles[0]);
  report_real(report, "max_ms", times.quartiles[4]);
  report_real(report, "compute_ms", compute_ms);
  report_real(report, "exchange_ms", exchange_ms);
  report_real(report, "harmonic_mean_gteps", 1e-6 / ms_per_edge);
  cli_print("%s precision: median %.3f ms, from %.3f to %.3f; %.3g billion edges a second\n", name,
            times.quartiles[2], times.quartiles[0], times.quartiles[4], 1e-6 / ms_per_edge);
  return cli_shards ? cli_report_projection(report, bench.efforts[which], bench.count) : SPATE_OK;
}

static spate_status report_roots(struct cli *cli, const struct weighted_timing *timings) {
  const char **ids;
  TRY(cli_vertex_ids(cli, bench.roots, bench.count, &ids));
  json_t *roots = report_array(cli->report, "roots");
  for (uint32_t i = 0; i < bench.count; i++) {
    json_t *entry = report_object(roots, NULL);
    json_object_set_new(entry, "root", cli_json_id(cli->graph, ids[i]));
    report_count(entry, "reached", timings[i].result.reached);
    report_count(entry, "edges", timings[i].edges);
    report_real(entry, "distance_sum", timings[i].result.distance_sum);
    report_count(entry, "exchanged_bytes", timings[i].result.exchanged_bytes);
    report_real(entry, "ms", 1e3 * timings[i].result.seconds);
  }
  return SPATE_OK;
}

static spate_status run(struct cli *cli) {
  spate_searcher_info info;
  TRY(prepare(cli));
  TRY(cli_run_on_ranks(cli, bench_sssp, &bench, &info));
  cli_end_phase("runs", 0);
  const char *weights;
  TRY(text_copy(&cli_pool, cli_choice_at(WEIGHT_LAW_CHOICES, law), &weights));
  report_text(cli->report, "weights", weights);
  cli_name_weights(cli);
  report_real(cli->report, "weights_seconds", info.weights_seconds);
  report_flag(cli->report, "validated", true);
  cli_print("%" PRIu64 " vertices and %" PRIu64
            " arcs, with %s weights (%s; ranks: %d, exchange: %s)\n"
            "the searches from all %u roots are validated\n",
            info.vertices, info.arcs, weights, cli->info->device_name, cli->info->ranks,
            cli->info->exchange_name, bench.count);
  int first = cli_given("precision") ? precision : SPATE_PRECISION_SINGLE;
  TRY(report_times(cli->report, first));
  if (!cli_given("precision"))
    TRY(report_times(report_object(cli->report, "double"), SPATE_PRECISION_DOUBLE));
  TRY(report_roots(cli, bench.timings[first]));
  if (cli_shards)
    cli_report_imbalance(cli, &info);
  return cli_finish_report(cli, &info);
}

COMMAND(.name = "bench sssp", .usage = "GRAPH|KIND:S|KIND:n=N",
        .summary = "Time and validate searches by weight from seeded roots",
        .details = "A search is timed from its source being known until distances and parents are "
                   "complete in device memory, reset included. Drawn weights are equal both ways; "
                   "uniform ones lie in [0, 1), as Graph500's do.",
        .example = "spate bench sssp kron:24\nspate bench sssp road.h5 --precision double",
        .least_arguments = 1, .most_arguments = 1, .options = options, .run = run)
