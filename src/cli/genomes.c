#include "src/cli/genomes.h"

#include <inttypes.h>
#include <stdio.h>

static spate_sketch_options chosen = SPATE_SKETCH_OPTIONS_INIT;

const struct cli_option genome_options[] = {
    {"list", TEXT_OPTION(&chosen.list), "FILE", "also read the paths on this file's lines"},
    {"per-record", FLAG_OPTION(&chosen.per_record), NULL, "take each record as a genome"},
    {"skip-bad", FLAG_OPTION(&chosen.skip_bad), NULL, "leave out unreadable files, and list them"},
    {"kmer-length", U32_OPTION(&chosen.k, 1, 31), "K", "bases in a k-mer (default 25)",
     .letter = 'k'},
    {"buckets", U32_OPTION(&chosen.buckets, 2048, 32768), "N",
     "a power of two, from 2048 (default) to 32768"},
    {"scheme", CHOICE_OPTION(&chosen.scheme, "cuddl|bbtools"), NULL, "whose hash to use"},
    {"exponent-bits", U32_OPTION(&chosen.exponent_bits, 5, 6), "N", "of a score: 5 (default) or 6"},
    {NULL},
};

spate_sketch_options genome_inputs(const struct cli *cli) {
  spate_sketch_options options = chosen;
  options.paths = cli->arguments.items;
  options.path_count = cli->arguments.count;
  return options;
}

void report_sketches(struct cli *cli) {
  const spate_sketches_info *info = spate_sketches_get_info(cli->sketches);
  const char *scheme = info->scheme == SPATE_SCHEME_BBTOOLS ? "bbtools" : "cuddl";
  char identity[17];
  (void)snprintf(identity, sizeof identity, "%016" PRIx64, info->blacklist_identity);
  report_count(cli->report, "sketches", info->sketches);
  report_count(cli->report, "bases", info->bases);
  report_count(cli->report, "records", info->records);
  report_count(cli->report, "empty", info->empty);
  report_count(cli->report, "labelled", info->labelled);
  report_text(cli->report, "scheme", scheme);
  report_count(cli->report, "k", info->k);
  report_count(cli->report, "buckets", info->buckets);
  report_count(cli->report, "exponent_bits", info->exponent_bits);
  report_count(cli->report, "blacklist_kmers", info->blacklist_kmers);
  report_text(cli->report, "blacklist_identity", identity);
  cli_print("sketches: %" PRIu64 " (%" PRIu64 " empty), of %" PRIu64 " bases in %" PRIu64
            " records\n",
            info->sketches, info->empty, info->bases, info->records);
  cli_print("scheme: %s, k = %" PRIu32 ", %" PRIu32 " buckets, %" PRIu32 " exponent bits\n", scheme,
            info->k, info->buckets, info->exponent_bits);
  if (info->blacklist_kmers)
    cli_print("blacklist: %" PRIu64 " k-mers, identity %s\n", info->blacklist_kmers, identity);
  else if (info->blacklist_identity)
    cli_print("blacklist: known only by its name\n");
  if (info->labelled)
    cli_print("labelled: %" PRIu64 "\n", info->labelled);
}

static void list_sketches(struct cli *cli) {
  json_t *genomes = report_array(cli->report, "genomes");
  const spate_sketch *sketch;
  cli_print("%14s %10s %14s  %s\n", "bases", "records", "k-mers", "name");
  for (uint64_t i = 0; cli->info->rank == 0 && (sketch = spate_sketches_get(cli->sketches, i));
       i++) {
    json_t *genome = report_object(genomes, NULL);
    report_text(genome, "name", sketch->name);
    report_text(genome, "unique_name", sketch->unique_name);
    report_text(genome, "label", sketch->label);
    report_count(genome, "bases", sketch->bases);
    report_count(genome, "records", sketch->records);
    report_real(genome, "cardinality", sketch->cardinality);
    cli_print("%14" PRIu64 " %10" PRIu64 " %14.0f  %s%s%s\n", sketch->bases, sketch->records,
              sketch->cardinality, sketch->unique_name, *sketch->label ? "  " : "", sketch->label);
  }
}

spate_status describe_sketch_file(struct cli *cli, bool each) {
  TRY(spate_sketches_open(cli->context, cli->arguments.items[0], &cli->sketches));
  report_sketches(cli);
  if (each)
    list_sketches(cli);
  return SPATE_OK;
}
