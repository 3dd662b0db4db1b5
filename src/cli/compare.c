#include <inttypes.h>

#include "io/output_file.h"
#include "partition/ranks/context.h"
#include "src/cli/cli.h"

enum { FORMAT_TABLE, FORMAT_MASH, FORMAT_PHYLIP };

static const char *output, *quality, *labels;
static struct text_list query_paths;
static int format;
static uint32_t min_matches;
static spate_sketch_options querying = SPATE_SKETCH_OPTIONS_INIT;
static spate_compare_options comparing = SPATE_COMPARE_OPTIONS_INIT;

static const struct cli_option options[] = {
    {"output", TEXT_OPTION(&output), "FILE",
     "write a graph (.h5) or a table (.tsv, or - for standard output) here", .letter = 'o',
     .required = true},
    {"format", CHOICE_OPTION(&format, "table|mash|phylip"), NULL,
     "ours, that of mash dist, or a distance matrix for a tree"},
    {"queries", REPEATED_OPTION(&query_paths), "FILE",
     "compare these with the others: sketches, FASTA or a folder; may be repeated"},
    {"per-record", FLAG_OPTION(&querying.per_record), NULL,
     "take each of their records as a query"},
    {"quality", TEXT_OPTION(&quality), "FILE",
     "correct for completeness, from a table of CheckM, CheckM2 or dRep"},
    {"labels", TEXT_OPTION(&labels), "FILE", "add the references' taxonomy from this table"},
    {"min-ani", REAL_OPTION(&comparing.min_ani, 0, 100), "PERCENT", "keep pairs this similar"},
    {"min-matches", U32_OPTION(&min_matches, 0, 32768), "N",
     "and with this many equal buckets (default beyond chance, usually 5; 0 lists all)"},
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
  report_count(cli->report, "min_matches", info->min_matches);
  report_real(cli->report, "min_size_ratio", comparing.min_size_ratio);
  report_count(cli->report, "top", comparing.top);
  cli_print("pairs: %" PRIu64 " compared, %" PRIu64 " kept\n", info->compared, info->kept);
  cli_print("thresholds: %" PRIu32 " matches, ANI %g%%, size ratio %g", info->min_matches,
            comparing.min_ani, comparing.min_size_ratio);
  if (comparing.top)
    cli_print(", top %" PRIu32, comparing.top);
  cli_print("\n");
}

static void report_queries(struct cli *cli) {
  const spate_pairs_info *info = spate_pairs_get_info(cli->pairs);
  report_count(cli->report, "queries", info->queries);
  report_count(cli->report, "queries_without_hit", info->queries_without_hit);
  cli_print("queries: %" PRIu64 ", of which %" PRIu64 " without a hit\n", info->queries,
            info->queries_without_hit);
  json_t *names = report_array(cli->report, "without_hit");
  for (uint64_t i = 0; cli->info->rank == 0 && i < info->queries_without_hit; i++) {
    const char *name = spate_pairs_get_genome(cli->pairs, info->without_hit[i])->name;
    report_text(names, NULL, name);
    cli_print("no hit: %s\n", name);
  }
}

static spate_status write_matrix(struct cli *cli) {
  spate_matrix_options matrix = {sizeof matrix, output, NULL, comparing.min_matches,
                                 comparing.bucket_shards};
  const spate_pairs_info *info;
  TRY(spate_distance_matrix(cli->sketches, &matrix, &info));
  report_pairs(cli, info);
  report_real(cli->report, "unrelated_distance", info->unrelated_distance);
  if (info->kept < info->compared)
    team_warn(&cli->context->team,
              "%" PRIu64 " of %" PRIu64 " pairs have too few matches to measure, and get the "
              "distance %f; branches between them mean nothing",
              info->compared - info->kept, info->compared, info->unrelated_distance);
  return SPATE_OK;
}

static spate_status write_pairs(struct cli *cli) {
  TRY(spate_compare(cli->sketches, &comparing, &cli->pairs));
  TRY((format == FORMAT_MASH ? spate_pairs_save_mash : spate_pairs_save)(cli->pairs, output));
  report_pairs(cli, spate_pairs_get_info(cli->pairs));
  if (cli->queries)
    report_queries(cli);
  return SPATE_OK;
}

static spate_status check_options(void) {
  static const char *const FILTERS[] = {"queries", "min-ani", "min-size-ratio", "top"};
  /* No pair with a match is this far apart at a usual k, so it can only be a slip. */
  if (comparing.min_ani > 0 && comparing.min_ani <= 1)
    return CLI_MISUSE("--min-ani is in percent: for %g%%, write %g", 100 * comparing.min_ani,
                      100 * comparing.min_ani);
  if (querying.per_record && !query_paths.count)
    return CLI_MISUSE("--per-record applies to --queries");
  if (labels && (format != FORMAT_TABLE || !is_text_table(output)))
    return CLI_MISUSE("--labels adds columns, so it needs a table of ours: .tsv, or -o -");
  for (size_t i = 0; format == FORMAT_PHYLIP && i < COUNT_OF(FILTERS); i++)
    if (cli_given(FILTERS[i]))
      return CLI_MISUSE("a distance matrix has every pair of one collection, so leave --%s out",
                        FILTERS[i]);
  return SPATE_OK;
}

static spate_status run(struct cli *cli) {
  TRY(check_options());
  TRY(spate_check_output(cli->context, output,
                         format == FORMAT_TABLE ? SPATE_OUTPUT_TABLE : SPATE_OUTPUT_TEXT));
  TRY(spate_sketches_open(cli->context, cli->arguments.items[0], &cli->sketches));
  if (labels)
    TRY(spate_sketches_read_labels(cli->sketches, labels));
  querying.paths = query_paths.items;
  querying.path_count = query_paths.count;
  if (query_paths.count)
    TRY(spate_sketches_create_queries(cli->sketches, &querying, &cli->queries));
  /* A table may well cover only the queries, or only the references. */
  spate_quality_rows rows = {sizeof rows, quality, .allow_missing = cli->queries,
                             .queries = cli->queries};
  if (quality)
    TRY(spate_sketches_match_quality(cli->sketches, &rows));
  comparing.queries = cli->queries;
  if (cli_given("min-matches"))
    comparing.min_matches = min_matches ? (int32_t)min_matches : SPATE_NO_MATCHES;
  return format == FORMAT_PHYLIP ? write_matrix(cli) : write_pairs(cli);
}

COMMAND(.name = "compare", .usage = "SKETCHES -o GRAPH.h5|PAIRS.tsv",
        .summary = "Find the pairs of genomes that are similar",
        .details =
            "The graph has a vertex for every genome. An edge has the ANI as its weight,\n"
            "and as kinds `kept` and each tier that it reaches: ani80, ani85, ani90, ani95,\n"
            "ani97, ani99 and ani99.9. To cut it at any other ANI, give a search --min-weight.\n"
            "With --queries and --top, the column `rank` orders each query's hits.\n"
            "A table ends with the ANI's 95% interval: ani_low and ani_high.",
        .example =
            "spate compare sketches.h5 --min-ani 80 -o similar.h5\n"
            "spate compare sketches.h5 --queries new/ --top 5 --labels taxonomy.tsv -o hits.tsv\n"
            "spate compare sketches.h5 --format phylip -o distances.phy",
        .least_arguments = 1, .most_arguments = 1, .options = options, .run = run)
