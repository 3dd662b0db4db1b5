#include <inttypes.h>

#include "src/bench/genomes.h"
#include "src/cli/cli.h"

enum { GPU_SKETCHES = 100000, CPU_SKETCHES = 5000 };

static struct compare_bench bench = {.family_size = 100, .min_ani = 90, .repeats = 3};

static const struct cli_option options[] = {
    {"sketches", U32_OPTION(&bench.sketches, 2, 1 << 24), "N",
     "how many (default 100000 on a GPU, else 5000)"},
    {"family-size", U32_OPTION(&bench.family_size, 1, 1 << 24), "N",
     "relatives in the second run (default 100)"},
    {"min-ani", REAL_OPTION(&bench.min_ani, 0, 100), "PERCENT", "its threshold (default 90)"},
    {"bucket-shards", U32_OPTION(&bench.bucket_shards, 1, 512), "N",
     "ranks that share the buckets"},
    {"repeats", U32_OPTION(&bench.repeats, 1, MOST_BENCH_REPEATS), "N", "timed runs (default 3)"},
    {NULL},
};

static spate_status run(struct cli *cli) {
  struct compare_timing all, related;
  if (!bench.sketches)
    bench.sketches = cli->info->backend == SPATE_BACKEND_CUDA ? GPU_SKETCHES : CPU_SKETCHES;
  struct compare_bench unrelated = bench;
  unrelated.family_size = 1;
  unrelated.min_ani = 0;
  unrelated.exhaustive = true;
  TRY(bench_compare(cli->context, &unrelated, &all));
  TRY(bench_compare(cli->context, &bench, &related));

  double speed = 1e-9 * (double)all.pairs.counted / all.seconds;
  report_count(cli->report, "sketches", bench.sketches);
  report_count(cli->report, "bucket_shards", all.pairs.bucket_shards);
  report_count(cli->report, "pairs", all.pairs.counted);
  report_real(cli->report, "seconds", all.seconds);
  report_real(cli->report, "median_ms", 1e3 * all.seconds);
  report_real(cli->report, "gpairs_per_s", speed);
  json_t *families = report_object(cli->report, "families");
  report_count(families, "size", bench.family_size);
  report_real(families, "min_ani", bench.min_ani);
  report_real(families, "seconds", related.seconds);
  report_count(families, "pairs_counted", related.pairs.counted);
  report_count(families, "pairs_kept", related.pairs.kept);
  report_flag(cli->report, "validated", true);
  cli_print("%" PRIu32 " sketches on %s\n", bench.sketches, cli->info->device_name);
  cli_print("unrelated, every pair counted: %.4g s, %.4g Gpairs/s\n", all.seconds, speed);
  cli_print(
      "families of %" PRIu32 " at ANI %g%%: %.4g s, %" PRIu64 " pairs counted, %" PRIu64 " kept\n",
      bench.family_size, bench.min_ani, related.seconds, related.pairs.counted, related.pairs.kept);
  cli_report_checks(cli,
                    "the pairs of up to %d of the %" PRIu32 " sketches against a count on the host",
                    CHECKED_QUERIES, bench.sketches);
  return SPATE_OK;
}

COMMAND(.name = "bench compare", .usage = "[--sketches N]",
        .summary = "Time the comparison of sketches that are resident on the devices",
        .details = "The first run counts every pair of unrelated genomes. The second finds the\n"
                   "similar pairs among families, as `spate compare` does.",
        .example = "spate bench compare --json", .options = options, .run = run)
