#include <inttypes.h>

#include "src/bench/genomes.h"
#include "src/cli/cli.h"

enum { GPU_SKETCHES = 1000000, CPU_SKETCHES = 20000 };

static struct dereplicate_bench bench = {
    .family_size = 100, .divergence = BENCH_DIVERGENCE, .ani = 95, .repeats = 3};

static const struct cli_option options[] = {
    {"sketches", U32_OPTION(&bench.sketches, 1, 1 << 24), "N",
     "how many (default 1000000 on a GPU, else 20000)"},
    {"family-size", U32_OPTION(&bench.family_size, 1, 1 << 24), "N",
     "genomes with one ancestor (default 100)"},
    {"divergence", REAL_OPTION(&bench.divergence, 0, 30), "PERCENT",
     "the most that they differ from it (default 3)"},
    {"ani", REAL_OPTION(&bench.ani, 50, 100), "PERCENT", "the threshold (default 95)"},
    {"repeats", U32_OPTION(&bench.repeats, 1, MOST_BENCH_REPEATS), "N", "timed runs (default 3)"},
    {NULL},
};

static spate_status run(struct cli *cli) {
  struct dereplicate_timing timing;
  if (!bench.sketches)
    bench.sketches = cli->info->backend == SPATE_BACKEND_CUDA ? GPU_SKETCHES : CPU_SKETCHES;
  TRY(bench_dereplicate(cli->context, &bench, &timing));
  report_count(cli->report, "sketches", bench.sketches);
  report_count(cli->report, "family_size", bench.family_size);
  report_real(cli->report, "divergence", bench.divergence);
  report_real(cli->report, "ani", bench.ani);
  report_count(cli->report, "representatives", timing.representatives);
  report_count(cli->report, "pairs_counted", timing.counted);
  report_count(cli->report, "device_bytes", timing.device_bytes);
  report_real(cli->report, "median_ms", 1e3 * timing.seconds);
  report_flag(cli->report, "validated", true);
  cli_print("%" PRIu32 " sketches in families of %" PRIu32 " on %s\n", bench.sketches,
            bench.family_size, cli->info->device_name);
  cli_print("at ANI %g%%: %.4g s, %" PRIu64 " representatives, %" PRIu64 " pairs counted\n",
            bench.ani, timing.seconds, timing.representatives, timing.counted);
  cli_report_checks(cli,
                    "the ANI of each genome whose representative is on its rank, and the whole "
                    "rule for up to %d of the %" PRIu32 " genomes",
                    CHECKED_GENOMES, bench.sketches);
  return SPATE_OK;
}

COMMAND(.name = "bench dereplicate", .usage = "[--sketches N] [--family-size N]",
        .summary = "Time the dereplication of sketches that are resident on the devices",
        .example =
            "spate bench dereplicate --json\n"
            "spate bench dereplicate --sketches 100000 --family-size 100000 --divergence 0.1",
        .options = options, .run = run)
