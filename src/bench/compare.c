/* The sketches are drawn, not computed: a bucket gets the score of the least of as many random
 * hashes as a genome of 2 to 8 Mbases has for it. The members of a family are 0.1% to 3% away from
 * their ancestor, and stand scattered through the collection. */
#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "src/bench/genomes.h"
#include "src/bench/statistics.h"
#include "src/sketch/pairs.h"

enum { CHECKED_QUERIES = 8, BENCH_MATCHES = 5 };

static const struct sketch_scheme SCHEME = {BENCH_K, BENCH_BUCKETS, BENCH_EXPONENT_BITS, false,
                                            CUDDL_SEED};

struct trial {
  spate_context *context;
  const struct compare_bench *bench;
  struct sketch_table table;
  uint32_t first; /* this rank's sketches */
  uint32_t count;
  uint16_t *scores;
  struct comparison comparison;
};

static double uniform(uint64_t seed, uint64_t index) {
  return ((double)(random_u64(seed, index) >> 12) + 0.5) * 0x1p-52;
}

static void draw_sketch(const struct compare_bench *bench, uint32_t sketch, uint16_t *scores) {
  enum { SIZE = BENCH_BUCKETS, DISTANCE, INHERITANCE };
  uint64_t family = random_u64(1, sketch % divide_up(bench->sketches, bench->family_size));
  uint64_t own = random_u64(2, sketch);
  double hashes = (2e6 + 6e6 * uniform(family, SIZE)) / BENCH_BUCKETS;
  double shared = pow(1 - (0.001 + 0.029 * uniform(own, DISTANCE)), BENCH_K);
  for (uint32_t bucket = 0; bucket < BENCH_BUCKETS; bucket++) {
    bool inherits = uniform(own, INHERITANCE + bucket) < shared / (2 - shared);
    double least = -log(uniform(inherits ? family : own, bucket)) / hashes;
    scores[bucket] = (uint16_t)hash_score(&SCHEME, (uint64_t)(least * 0x1p64));
  }
}

static spate_status draw_sketches(struct trial *trial) {
  const struct team *team = &trial->context->team;
  struct sketch_table *table = &trial->table;
  uint64_t sketches = trial->bench->sketches;
  table->made.scheme = SCHEME;
  table->all.names.count = sketches; /* a comparison reads no name */
  for (int rank = 0; rank < team->size; rank++) {
    uint64_t first = share_start(sketches, (uint64_t)rank, (uint64_t)team->size);
    uint64_t count = share_start(sketches, (uint64_t)rank + 1, (uint64_t)team->size) - first;
    if (rank == team->rank) {
      trial->first = (uint32_t)first;
      trial->count = (uint32_t)count;
      TRY(HOST_ARRAY(&table->pool, trial->scores, count * BENCH_BUCKETS));
    }
    TRY(sketch_table_add_run(table, count, rank, rank == team->rank ? trial->scores : NULL));
  }
#pragma omp parallel for
  for (uint32_t i = 0; i < trial->count; i++)
    draw_sketch(trial->bench, trial->first + i, trial->scores + (uint64_t)i * BENCH_BUCKETS);
  return SPATE_OK;
}

static uint64_t digest_of(uint64_t id, uint64_t counts) {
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
  draw_sketch(trial->bench, query, scores);
#pragma omp parallel for reduction(+ : wrong, balance)
  for (uint32_t i = max_u32(trial->first, query + 1); i < trial->first + trial->count; i++) {
    uint64_t expected = count_scores(
        scores, trial->scores + (uint64_t)(i - trial->first) * BENCH_BUCKETS, BENCH_BUCKETS);
    wrong += counts[i - query - 1] != expected;
    balance +=
        passes(&comparison->least, expected, COMPLETE) ? digest_of(pair_id(query, i), expected) : 0;
  }
  for (uint64_t i = lower_bound_u64(kept->ids, kept->count, pair_id(query, 0));
       i < kept->count && kept->ids[i] >> 32 == query; i++)
    balance -= digest_of(kept->ids[i], kept->counts[i]);
  TRY(team_reduce(&trial->context->team, &balance, 1, MPI_UINT64_T, MPI_SUM));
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
  TRY(draw_sketches(trial));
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
