#include <inttypes.h>
#include <string.h>

#include "partition/ranks/context.h"
#include "src/cli/query.h"

/* In the order of spate_job's bits. */
#define JOB_NAMES                                                                                  \
  "bfs|nearest|path|sssp|sssp-nearest|weighted-path|components|strong|each|centrality|"            \
  "betweenness|pairs|weighted-pairs|matrix|weighted-matrix|weighted-centrality|flows|diameter|"    \
  "weighted-diameter"

static const char *job_names;
static spate_estimate_options estimating = SPATE_ESTIMATE_OPTIONS_INIT;
static double device_gb = (double)SPATE_DEFAULT_DEVICE_BYTES / 1e9;
static bool reverse;

static const struct cli_option options[] = {
    {"job", JOINED_OPTION(&job_names), "NAME,...",
     "any of bfs, nearest, path, sssp, sssp-nearest, weighted-path, components, strong, each, "
     "centrality, betweenness, pairs, weighted-pairs, matrix, weighted-matrix, "
     "weighted-centrality, flows, diameter and weighted-diameter, or all (default: bfs and "
     "components)"},
    {"source-count", U64_OPTION(&estimating.sources, 1, UINT32_MAX), "K",
     "the job's sources or pairs (default: a few, and for a centrality every vertex)"},
    {"arcs", U64_OPTION(&estimating.arcs, 0, (1ULL << 56) - 1), "M",
     "with --vertices N, in place of a graph; an undirected edge is two"},
    {"name-bytes", U32_OPTION(&estimating.name_bytes, 1, 1 << 20), "B",
     "with those counts: each vertex has a name of this length"},
    {"ranks", U32_OPTION(&estimating.ranks, 1, 1 << 16), "P",
     "estimate for this many ranks (default: the fewest that would do)"},
    {"device-gb", REAL_OPTION(&device_gb, 1e-6, 1e6), "G",
     "what a rank may use of its device, in 10^9 bytes (default 80)"},
    {"reverse", FLAG_OPTION(&reverse), NULL, "for searches that follow edges backwards"},
    {OPTION_GROUP_ROW("Generating the graph", generator_options)},
    {GRAPH_INPUT_ROW},
    {NULL},
};

static void report_fewest(struct cli *cli, const char *key, uint32_t ranks) {
  json_object_set_new(cli->report, key, ranks ? json_integer(ranks) : json_null());
}

static void print_fewest(uint32_t ranks) {
  if (ranks)
    cli_print("the fewest ranks that would do: %u\n", ranks);
  else
    cli_print("no rank count would do\n");
}

static void print_with_host(const spate_estimate_result *result, bool fits) {
  if (fits && result->fewest_ranks_with_host == result->fewest_ranks)
    return;
  if (result->fits_with_host && !fits)
    cli_print("it fits with %.3g GB of a rank's rows in host memory; ",
              (double)result->host_row_bytes / 1e9);
  else
    cli_print(fits ? "with rows in host memory, " : "nor does it with rows in host memory; ");
  print_fewest(result->fewest_ranks_with_host);
}

static void report(struct cli *cli, const spate_estimate_result *result) {
  bool fits = result->device_bytes <= estimating.device_bytes;
  report_count(cli->report, "vertices", result->vertices);
  report_count(cli->report, "arcs", result->arcs);
  report_count(cli->report, "estimated_ranks", result->ranks);
  report_count(cli->report, "device_bytes", result->device_bytes);
  report_count(cli->report, "host_bytes", result->host_bytes);
  report_flag(cli->report, "fits", fits);
  report_fewest(cli, "fewest_ranks", result->fewest_ranks);
  report_fewest(cli, "fewest_ranks_with_host", result->fewest_ranks_with_host);
  report_flag(cli->report, "fits_with_host", result->fits_with_host);
  report_count(cli->report, "host_row_bytes", result->host_row_bytes);
  cli_print(
      "%" PRIu64 " vertices and %" PRIu64
      " arcs on %u rank%s: a rank needs up to %.3g GB on its device and %.3g GB on its host\n",
      result->vertices, result->arcs, result->ranks, result->ranks == 1 ? "" : "s",
      (double)result->device_bytes / 1e9, (double)result->host_bytes / 1e9);
  cli_print("that %s in %g GB; ", fits ? "fits" : "does not fit", device_gb);
  print_fewest(result->fewest_ranks);
  if (cli->context->spill.most_bytes)
    print_with_host(result, fits);
  if (estimating.jobs >= SPATE_JOB_EACH)
    cli_print("a job of many searches runs in that with --graph-shards %u, and takes more where "
              "there is room\n",
              result->ranks);
}

static spate_status refuse_without_graph(const char *option) {
  return cli_given(option) ? CLI_MISUSE("--%s needs a graph, and does not apply to counts", option)
                           : SPATE_OK;
}

static spate_status take_counts(void) {
  if (!cli_import.vertices || !cli_given("arcs"))
    return CLI_MISUSE("give a graph, or both --vertices N and --arcs M");
  for (const struct cli_option *option = graph_input_options; option->name; option++)
    if (strcmp(option->name, "vertices") != 0 && strcmp(option->name, "undirected") != 0)
      TRY(refuse_without_graph(option->name));
  TRY(refuse_without_graph("edge-factor"));
  estimating.undirected = cli_import.undirected;
  estimating.has_kinds = cli_given("kinds");
  return cli_parse_whole("--vertices", cli_import.vertices, 1, UINT32_MAX - 1,
                         &estimating.vertices);
}

static spate_status run(struct cli *cli) {
  const spate_estimate_result *result;
  estimating.device_bytes = (uint64_t)(device_gb * 1e9);
  estimating.direction = reverse ? SPATE_DIRECTION_REVERSE : SPATE_DIRECTION_FORWARD;
  if (cli->arguments.count && (cli_given("arcs") || cli_given("name-bytes")))
    return CLI_MISUSE("give a graph or --%s, not both", cli_given("arcs") ? "arcs" : "name-bytes");
  TRY(cli_parse_choices("--job", job_names, JOB_NAMES "|all", &estimating.jobs));
  estimating.jobs = min_u32(estimating.jobs, SPATE_JOB_ALL);
  TRY(cli->arguments.count ? cli_open_argument(cli) : take_counts());
  TRY(spate_estimate(cli->context, cli->graph, &estimating, &result));
  report(cli, result);
  return SPATE_OK;
}

COMMAND(.name = "estimate", .usage = "GRAPH | --vertices N --arcs M",
        .summary = "Say how much memory a rank will need, and how many ranks would do",
        .details = "The figures are the fullest rank's peaks in any of the jobs, each validated "
                   "and with its result written. "
                   "It needs no GPU, and reads a graph's edges once. Without a graph, --vertices "
                   "is a count, the arcs are "
                   "taken to go anywhere, and --undirected and --kinds describe them.",
        .example =
            "spate estimate roads.h5 --ranks 4\nspate estimate kron:31 --job sssp --device-gb 40\n"
            "spate estimate --vertices 3563602789 --arcs 128736914167 --ranks 32",
        .most_arguments = 1, .options = options, .host_only = true, .run = run)
