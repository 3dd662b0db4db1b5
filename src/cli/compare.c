#include <inttypes.h>

#include "src/cli/graph_input.h"

static const char *output, *query_path;
static uint32_t min_matches = 5;
static spate_compare_options comparing = SPATE_COMPARE_OPTIONS_INIT;

static const struct cli_option options[] = {
    {"output", TEXT_OPTION(&output), "FILE",
     "write a graph (.h5) or a table (.tsv, or - for standard output) here", .letter = 'o',
     .required = true},
    {"queries", TEXT_OPTION(&query_path), "SKETCHES", "compare these with the others"},
    {"min-ani", REAL_OPTION(&comparing.min_ani, 0, 100), "PERCENT", "keep pairs this similar"},
    {"min-matches", U32_OPTION(&min_matches, 0, 8192), "N",
     "and with this many equal buckets (default 5; 0 lists all)"},
    {"min-size-ratio", REAL_OPTION(&comparing.min_size_ratio, 0, 1), "R",
     "and whose smaller genome is this much of the larger"},
    {"top", U32_OPTION(&comparing.top, 1, UINT32_MAX), "K", "keep each genome's or query's best K"},
    {"bucket-shards", U32_OPTION(&comparing.bucket_shards, 1, 512), "N",
     "ranks that share the buckets (default: a node's)"},
    {NULL},
};

static void report_pairs(struct cli *cli, const spate_pairs_info *info) {
  report_count(cli->report, "pairs_compared", info->compared);
  report_count(cli->report, "pairs_counted", info->counted);
  report_count(cli->report, "pairs_kept", info->kept);
  report_count(cli->report, "bucket_shards", info->bucket_shards);
  report_real(cli->report, "min_ani", comparing.min_ani);
  report_count(cli->report, "min_matches", min_matches);
  report_real(cli->report, "min_size_ratio", comparing.min_size_ratio);
  report_count(cli->report, "top", comparing.top);
  cli_print("pairs: %" PRIu64 " compared, %" PRIu64 " kept\n", info->compared, info->kept);
  cli_print("thresholds: %" PRIu32 " matches, ANI %g%%, size ratio %g", min_matches,
            comparing.min_ani, comparing.min_size_ratio);
  if (comparing.top)
    cli_print(", top %" PRIu32, comparing.top);
  cli_print("\n");
}

static spate_status find_pairs(struct cli *cli, spate_pairs **pairs) {
  spate_sketches *references, *queries = NULL;
  CLI_TRY(spate_sketches_open(cli->context, cli->arguments.items[0], &references));
  spate_status status =
      query_path ? spate_sketches_open(cli->context, query_path, &queries) : SPATE_OK;
  comparing.queries = queries;
  comparing.min_matches = min_matches ? (int32_t)min_matches : SPATE_NO_MATCHES;
  if (status == SPATE_OK)
    status = spate_compare(references, &comparing, pairs);
  spate_sketches_free(queries);
  spate_sketches_free(references);
  return status;
}

static spate_status run(struct cli *cli) {
  /* No pair with a match is this far apart at a usual k, so it can only be a slip. */
  if (comparing.min_ani > 0 && comparing.min_ani <= 1)
    return CLI_MISUSE("--min-ani is in percent: for %g%%, write %g", 100 * comparing.min_ani,
                      100 * comparing.min_ani);
  CLI_TRY(cli_check_output(cli, output, SPATE_OUTPUT_TABLE));
  spate_pairs *pairs;
  CLI_TRY(find_pairs(cli, &pairs));
  spate_status status = spate_pairs_save(pairs, output);
  if (status == SPATE_OK)
    report_pairs(cli, spate_pairs_get_info(pairs));
  spate_pairs_free(pairs);
  return status;
}

COMMAND(.name = "compare", .usage = "SKETCHES -o GRAPH.h5|PAIRS.tsv",
        .summary = "Find the pairs of genomes that are similar",
        .details =
            "The graph has a vertex for every genome. An edge has the ANI as its weight,\n"
            "and as kinds `kept` and each tier that it reaches: ani80, ani85, ani90, ani95,\n"
            "ani97, ani99 and ani99.9.",
        .example = "spate compare sketches.h5 --min-ani 80 -o similar.h5\n"
                   "spate compare sketches.h5 --queries new.h5 --top 5 -o hits.tsv",
        .least_arguments = 1, .most_arguments = 1, .options = options, .run = run)
