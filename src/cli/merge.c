#include <inttypes.h>

#include "src/cli/genomes.h"

static const char *output, *labels;
static spate_merge_options merging = SPATE_MERGE_OPTIONS_INIT;

static const struct cli_option options[] = {
    {"output", TEXT_OPTION(&output), "FILE", "write here: .h5, or .tsv for BBTools' text",
     .letter = 'o', .required = true},
    {"blacklist", TEXT_OPTION(&merging.blacklist), "FILE", "the one that BBTools' text only names"},
    {"replace", FLAG_OPTION(&merging.replace), NULL, "of sketches with one name, keep the last"},
    {"drop", TEXT_OPTION(&merging.drop_list), "FILE", "leave out the genomes that this lists"},
    {"only", TEXT_OPTION(&merging.only_list), "FILE",
     "keep only those, or dereplicate's representatives"},
    {"labels", TEXT_OPTION(&labels), "FILE", "store this table's taxonomy with the sketches"},
    {NULL},
};

static void report_pruning(struct cli *cli, const spate_sketches_info *info) {
  report_count(cli->report, "dropped", info->dropped);
  report_count(cli->report, "replaced", info->replaced);
  if (merging.drop_list || merging.only_list)
    cli_print("dropped: %" PRIu64 "\n", info->dropped);
  json_t *names = report_array(cli->report, "dropped_names");
  for (uint64_t i = 0; cli->info->rank == 0 && i < info->dropped; i++) {
    report_text(names, NULL, info->dropped_names[i]);
    cli_print("  %s\n", info->dropped_names[i]);
  }
  if (merging.replace)
    cli_print("replaced by a later sketch: %" PRIu64 "\n", info->replaced);
}

static spate_status run(struct cli *cli) {
  merging.paths = cli->arguments.items;
  merging.path_count = cli->arguments.count;
  TRY(spate_check_output(cli->context, output, SPATE_OUTPUT_TABLE));
  TRY(spate_sketches_merge(cli->context, &merging, &cli->sketches));
  if (labels)
    TRY(spate_sketches_read_labels(cli->sketches, labels));
  TRY(spate_sketches_save(cli->sketches, output));
  report_sketches(cli);
  report_pruning(cli, spate_sketches_get_info(cli->sketches));
  return SPATE_OK;
}

COMMAND(.name = "merge", .usage = "SKETCHES... -o SKETCHES.h5",
        .summary = "Join sketch files, or convert them to and from BBTools' text",
        .details =
            "Sketches keep the order of the files; one that replaces another stays at its own\n"
            "place. A list names genomes by path, file name or stem.",
        .example = "spate merge all.h5 new.h5 --replace --drop withdrawn.txt -o all.h5\n"
                   "spate merge all.h5 --only species.tsv -o representatives.h5\n"
                   "spate merge refseq.tsv.gz --blacklist refseq-blacklist.fa.gz -o refseq.h5",
        .least_arguments = 1, .most_arguments = SIZE_MAX, .options = options, .host_only = true,
        .works_in_place = true, .run = run)
