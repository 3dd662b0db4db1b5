#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "src/cli/genomes.h"

static const char CHECKPOINT_ENDING[] = ".resume";

static const char *output, *blacklist, *like, *name;

static const struct cli_option options[] = {
    {"output", TEXT_OPTION(&output), "FILE", "write the sketches here (.h5)", .letter = 'o',
     .required = true},
    {"blacklist", TEXT_OPTION(&blacklist), "FILE", "ignore these k-mers: FASTA, or one a line"},
    {"like", TEXT_OPTION(&like), "SKETCHES", "take the parameters and blacklist from this file"},
    {"name", TEXT_OPTION(&name), "NAME", "pool all files into one sketch of this name"},
    {OPTION_GROUP_ROW("Reading genomes", genome_options)},
    {NULL},
};

static void report_run(struct cli *cli, const spate_sketches_info *info) {
  report_count(cli->report, "resumed", info->resumed_files);
  if (info->resumed_files)
    cli_print("files that an earlier run had finished: %" PRIu64 "\n", info->resumed_files);
  json_t *skipped = report_array(cli->report, "skipped");
  for (uint64_t i = 0; i < info->skipped_files; i++) {
    report_text(skipped, NULL, info->skipped_paths[i]);
    cli_print("skipped: %s\n", info->skipped_paths[i]);
  }
}

static spate_status run(struct cli *cli) {
  spate_sketch_options inputs = genome_inputs(cli);
  if (like && cli_given("scheme"))
    return CLI_MISUSE("--like takes the scheme from its file, so leave --scheme out");
  TRY(spate_check_output(cli->context, output, SPATE_OUTPUT_HDF5));
  size_t bytes = strlen(output) + sizeof CHECKPOINT_ENDING;
  char *checkpoint;
  TRY(CLI_ARRAY(checkpoint, bytes));
  (void)snprintf(checkpoint, bytes, "%s%s", output, CHECKPOINT_ENDING);
  inputs.checkpoint = checkpoint;
  inputs.blacklist = blacklist;
  inputs.like = like;
  inputs.name = name;
  TRY(spate_sketches_create(cli->context, &inputs, &cli->sketches));
  TRY(spate_sketches_save(cli->sketches, output));
  report_sketches(cli);
  report_run(cli, spate_sketches_get_info(cli->sketches));
  return SPATE_OK;
}

COMMAND(.name = "sketch", .usage = "FILE|FOLDER... -o SKETCHES.h5",
        .summary = "Sketch genomes, so that they can be compared",
        .details = "Reads FASTA and FASTQ, compressed or not; a file is one genome. A long run\n"
                   "keeps its finished work in SKETCHES.h5.resume, and the same command goes on\n"
                   "from there after a kill.",
        .example = "spate sketch genomes/ -o sketches.h5\n"
                   "spate sketch new.fna.gz --like sketches.h5 -o new.h5\n"
                   "spate sketch reads_1.fq.gz reads_2.fq.gz --name isolate7 -o isolate7.h5",
        .most_arguments = SIZE_MAX, .options = options, .run = run)
