#include <inttypes.h>

#include "base/clock.h"
#include "src/algorithms/sketch/pairs.h"
#include "src/bench/families.h"
#include "src/bench/statistics.h"

enum { BENCH_MATCHES = 5 };

struct trial {
  spate_context *context;
  const struct compare_bench *bench;
  struct sketch_table table;
  struct comparison comparison;
};

static uint64_t hash_of_pair(uint64_t id, uint64_t counts) {
  return random_u64(mix_u64(id), counts);
}

/* The host counts a whole row again. What passes must be just what was kept, and the device must
 * give the same counts for the rest, which it had discarded. */
static spate_status validate_query(struct trial *trial, const struct kept_pairs *kept,
                                   uint32_t query) {
  SCOPED_POOL(scratch);
  struct comparison *comparison = &trial->comparison;
  struct device *device = &trial->context->device;
  uint32_t references = trial->bench->sketches - query - 1;
  struct tile row = {query, 1, query + 1, references, references};
  uint64_t *on_device, *counts;
  TRY(DEVICE_ARRAY(device, &scratch, on_device, references));
  TRY(HOST_ARRAY(&scratch, counts, references));
  device->genome->count->count_tile(device, &comparison->store, &row, on_device);
  TRY(bucket_grid_sum(&comparison->grid, on_device, references));
  TRY(device_download(device, counts, on_device, references * sizeof *counts));

  uint16_t scores[BENCH_BUCKETS];
  uint64_t wrong = 0;
  uint64_t balance = 0;
  struct team *team = &trial->context->team;
  struct share own = team_share(team, trial->bench->sketches);
  TRY(families_fetch(team, &trial->table, query, scores));
#pragma omp parallel for reduction(+ : wrong, balance)
  for (uint32_t i = max_u32((uint32_t)own.first, query + 1); i < (uint32_t)(own.first + own.count);
       i++) {
    uint64_t expected =
        count_scores(scores, families_own_scores(team, &trial->table, i), BENCH_BUCKETS);
    wrong += counts[i - query - 1] != expected;
    balance += passes(&comparison->least, expected, COMPLETE)
                   ? hash_of_pair(pair_id(query, i), expected)
                   : 0;
  }
  for (uint64_t i = lower_bound_u64(kept->ids, kept->count, pair_id(query, 0));
       i < kept->count && kept->ids[i] >> 32 == query; i++)
    balance -= hash_of_pair(kept->ids[i], kept->counts[i]);
  TRY(team_sum(team, &balance));
  if (wrong || balance)
    return FAIL(SPATE_ERROR_VALIDATION, "the %s of sketch %" PRIu32 " are wrong",
                wrong ? "counts" : "kept pairs", query);
  return SPATE_OK;
}

static spate_status time_run(struct trial *trial, bool validates, double *seconds,
                             spate_pairs_info *info) {
  SCOPED_POOL(scratch);
  struct comparison *comparison = &trial->comparison;
  struct comparison_outcome outcome;
  TRY(team_agree(&trial->context->team, SPATE_OK));
  double start = clock_seconds();
  TRY(comparison_run(comparison, trial->bench->exhaustive ? METHOD_EXHAUSTIVE : METHOD_CHEAPEST,
                     &scratch, &outcome));
  *seconds = clock_seconds() - start;
  for (uint64_t i = 0; validates && i < CHECKED_QUERIES; i++)
    TRY(validate_query(trial, &outcome.kept, (uint32_t)(random_u64(3, i) % comparison->queries)));
  *info = (spate_pairs_info){comparison->pairs, outcome.counted, outcome.kept.count,
                             outcome.kept.count, comparison->grid.shards};
  return team_sum(&trial->context->team, &info->kept);
}

static spate_status run_trial(struct trial *trial, struct compare_timing *timing) {
  const struct compare_bench *bench = trial->bench;
  struct comparison_request request = {
      .references = &trial->table,
      .least = {BENCH_MATCHES, wkid_of_ani(bench->min_ani, BENCH_K)},
      .shards = bench->bucket_shards,
  };
  double seconds[1 + MOST_BENCH_REPEATS]; /* the first run warms up */
  TRY(families_draw(trial->context, bench->sketches, bench->family_size, BENCH_DIVERGENCE,
                    &trial->table));
  TRY(comparison_open(trial->context, &request, &trial->comparison));
  for (uint32_t run = 0; run <= bench->repeats; run++)
    TRY(time_run(trial, run == bench->repeats, &seconds[run], &timing->pairs));
  TRY(team_reduce(&trial->context->team, seconds + 1, bench->repeats, MPI_DOUBLE, MPI_MAX));
  timing->seconds = median_of(seconds + 1, bench->repeats);
  return SPATE_OK;
}

spate_status bench_compare(spate_context *context, const struct compare_bench *bench,
                           struct compare_timing *timing) {
  ENTER_CONTEXT(context);
  struct trial trial = {context, bench};
  spate_status status = team_finish(&context->team, run_trial(&trial, timing));
  comparison_close(&trial.comparison);
  pool_release(&trial.table.pool);
  return status;
}
