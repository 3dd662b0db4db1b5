#include "src/cli/genomes.h"

static const char *output;
static spate_merge_options merging = SPATE_MERGE_OPTIONS_INIT;

static const struct cli_option options[] = {
    {"output", TEXT_OPTION(&output), "FILE", "write here: .h5, or .tsv for BBTools' text",
     .letter = 'o', .required = true},
    {"blacklist", TEXT_OPTION(&merging.blacklist), "FILE", "the one that BBTools' text only names"},
    {NULL},
};

static spate_status run(struct cli *cli) {
  spate_sketches *sketches;
  merging.paths = cli->arguments.items;
  merging.path_count = cli->arguments.count;
  CLI_TRY(spate_check_output(cli->context, output, SPATE_OUTPUT_TABLE));
  CLI_TRY(spate_sketches_merge(cli->context, &merging, &sketches));
  spate_status status = spate_sketches_save(sketches, output);
  if (status == SPATE_OK)
    report_sketches(cli, sketches);
  spate_sketches_free(sketches);
  return status;
}

COMMAND(.name = "merge", .usage = "SKETCHES... -o SKETCHES.h5",
        .summary = "Join sketch files, or convert them to and from BBTools' text",
        .example = "spate merge old.h5 new.h5 -o all.h5\n"
                   "spate merge refseq.tsv.gz --blacklist refseq-blacklist.fa.gz -o refseq.h5",
        .least_arguments = 1, .most_arguments = SIZE_MAX, .options = options, .host_only = true,
        .works_in_place = true, .run = run)
