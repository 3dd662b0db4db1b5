#include <inttypes.h>

#include "src/cli/genomes.h"

static const char *output;
static uint64_t min_genomes;

static const struct cli_option options[] = {
    {"output", TEXT_OPTION(&output), "FILE", "write the k-mers here, as plain FASTA", .letter = 'o',
     .required = true},
    {"min-genomes", U64_OPTION(&min_genomes, 1, UINT32_MAX), "N",
     "list a k-mer that wins its bucket in this many", .required = true},
    {OPTION_GROUP_ROW("Reading genomes", genome_options)},
    {NULL},
};

static spate_status run(struct cli *cli) {
  spate_sketch_options inputs = genome_inputs(cli);
  uint64_t kmers, genomes;
  TRY(spate_blacklist_derive(cli->context, &inputs, min_genomes, output, &kmers, &genomes));
  report_count(cli->report, "kmers", kmers);
  report_count(cli->report, "genomes", genomes);
  cli_print("k-mers that win in %" PRIu64 " or more of %" PRIu64 " genomes: %" PRIu64 "\n",
            min_genomes, genomes, kmers);
  return SPATE_OK;
}

COMMAND(.name = "blacklist", .usage = "FILE|FOLDER... --min-genomes N -o KMERS.fa",
        .summary = "Find the k-mers that make unrelated genomes match",
        .details = "Give it one genome of each group, such as a genus, or it lists what makes\n"
                   "relatives match. The list belongs to the scheme and k that made it.",
        .example = "spate blacklist --list one-per-genus.txt --min-genomes 20 -o common.fa",
        .most_arguments = SIZE_MAX, .options = options, .run = run)
