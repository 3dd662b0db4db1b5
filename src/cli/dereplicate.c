#include <inttypes.h>

#include "src/cli/cli.h"

static const char *output, *quality;
static uint32_t min_matches;
static spate_dereplicate_options choosing = SPATE_DEREPLICATE_OPTIONS_INIT;

static const struct cli_option options[] = {
    {"ani", REAL_OPTION(&choosing.ani, 0, 100), "PERCENT",
     "a genome this similar to a representative joins it: 95 for species", .required = true},
    {"output", TEXT_OPTION(&output), "FILE",
     "write each genome's representative here: .tsv, .h5, or - for standard output", .letter = 'o'},
    {"quality", TEXT_OPTION(&quality), "FILE",
     "a table of CheckM, CheckM2 or dRep, which ranks the genomes and corrects their ANI"},
    {"keep", TEXT_OPTION(&choosing.keep), "FILE",
     "an earlier result, or a list of genomes, that stay representatives"},
    {"min-size-ratio", REAL_OPTION(&choosing.min_size_ratio, 0, 1), "R",
     "join two only if the smaller is this much of the larger"},
    {"min-matches", U32_OPTION(&min_matches, 1, UINT16_MAX), "N",
     "and if they have this many equal buckets (default: beyond chance, usually 5)"},
    {NULL},
};

static void report_dereplication(struct cli *cli, const spate_dereplication_info *info) {
  report_count(cli->report, "genomes", info->genomes);
  report_count(cli->report, "representatives", info->representatives);
  report_count(cli->report, "kept", info->kept);
  report_count(cli->report, "largest", info->largest);
  report_count(cli->report, "pairs_counted", info->counted);
  report_text(cli->report, "ranked_by", quality ? "quality" : "size");
  report_real(cli->report, "ani", choosing.ani);
  report_count(cli->report, "min_matches", info->min_matches);
  report_real(cli->report, "min_size_ratio", choosing.min_size_ratio);
  cli_print("representatives: %" PRIu64 " of %" PRIu64 " genomes, ranked by %s",
            info->representatives, info->genomes, quality ? "quality" : "size");
  if (choosing.keep)
    cli_print(", %" PRIu64 " of them kept", info->kept);
  cli_print("\nlargest cluster: %" PRIu64 "\n", info->largest);
  cli_print("thresholds: %" PRIu64 " matches, ANI %g%%, size ratio %g\n", info->min_matches,
            choosing.ani, choosing.min_size_ratio);
}

static spate_status run(struct cli *cli) {
  if (output)
    TRY(spate_check_output(cli->context, output, SPATE_OUTPUT_TABLE));
  TRY(spate_sketches_open(cli->context, cli->arguments.items[0], &cli->sketches));
  if (quality)
    TRY(spate_sketches_read_quality(cli->sketches, quality));
  choosing.min_matches = (int32_t)min_matches;
  TRY(spate_dereplicate(cli->sketches, &choosing, &cli->dereplication));
  spate_sketches_free(cli->sketches); /* which leaves more memory for writing */
  cli->sketches = NULL;
  if (output)
    TRY(spate_dereplication_save(cli->dereplication, output));
  report_dereplication(cli, spate_dereplication_get_info(cli->dereplication));
  return SPATE_OK;
}

COMMAND(.name = "dereplicate", .usage = "SKETCHES --ani PERCENT [-o FILE]",
        .summary = "Choose a representative for each group of similar genomes",
        .details = "Genomes are taken best first: by completeness - 5 * contamination with\n"
                   "--quality, and else by size. One becomes a representative unless one is\n"
                   "already within the threshold. Each other genome joins its nearest.",
        .example = "spate dereplicate sketches.h5 --ani 95 --quality checkm2.tsv -o species.tsv\n"
                   "spate dereplicate grown.h5 --ani 95 --keep species.tsv -o species-2.tsv",
        .least_arguments = 1, .most_arguments = 1, .options = options, .run = run)
