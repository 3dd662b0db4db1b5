#include <inttypes.h>

#include "src/bench/genomes.h"
#include "src/cli/cli.h"

enum { GPU_GENOMES = 512, CPU_GENOMES = 32 };

static struct sketch_bench bench = {.genome_bases = 4000000, .repeats = 9};

static const struct cli_option options[] = {
    {"genomes", U32_OPTION(&bench.genomes, 3, 1 << 20), "N",
     "on each rank (default 512 on a GPU, else 32)"},
    {"bases", U32_OPTION(&bench.genome_bases, 20000, 1 << 30), "N", "in each (default 4000000)"},
    {"scheme", CHOICE_OPTION(&bench.scheme, "cuddl|bbtools"), NULL, "whose hash to use"},
    {"repeats", U32_OPTION(&bench.repeats, 1, MOST_BENCH_REPEATS), "N", "timed runs (default 9)"},
    {NULL},
};

static spate_status run(struct cli *cli) {
  struct sketch_timing timing;
  if (!bench.genomes)
    bench.genomes = cli->info->backend == SPATE_BACKEND_CUDA ? GPU_GENOMES : CPU_GENOMES;
  TRY(bench_sketch(cli->context, &bench, &timing));
  uint64_t bases = (uint64_t)cli->info->ranks * bench.genomes * bench.genome_bases;
  double plain = 1e-9 * (double)bases / timing.seconds;
  double filtered = 1e-9 * (double)bases / timing.blacklist_seconds;
  report_count(cli->report, "bases", bases);
  report_real(cli->report, "median_ms", 1e3 * timing.seconds);
  report_real(cli->report, "gbases_per_s", plain);
  report_count(cli->report, "blacklist_kmers", timing.blacklist_kmers);
  report_real(cli->report, "blacklist_gbases_per_s", filtered);
  report_flag(cli->report, "validated", true);
  cli_print("%" PRIu64 " bases on %s\n", bases, cli->info->device_name);
  cli_print("%.4g Gbases/s, and %.4g with a blacklist of %" PRIu64 " k-mers\n", plain, filtered,
            timing.blacklist_kmers);
  cli_report_checks(cli, "up to %d of each rank's %" PRIu32 " sketches against the host's",
                    CHECKED_SKETCHES, bench.genomes);
  return SPATE_OK;
}

COMMAND(.name = "bench sketch", .usage = "[--genomes N]",
        .summary = "Time the sketching of text that is resident on the device",
        .example = "spate bench sketch --json", .options = options, .run = run)
