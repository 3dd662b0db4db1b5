/* Validation counts pairs by a plain loop of its own, on the host. It checks the whole rule for a
 * sample of the genomes, each against every representative, and the ANI of every genome whose
 * representative is on the same rank. */
#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "src/algorithms/sketch/dereplicate/dereplication.h"
#include "src/bench/families.h"
#include "src/bench/statistics.h"

static const double SAME_ANI = 1e-9;

struct trial {
  const struct dereplicate_bench *bench;
  spate_sketches sketches;
  struct clustering clustering;
  spate_dereplication result;
};

/* Zero if the pair has too few matches. */
static double plain_ani(const uint16_t *one, const uint16_t *other, uint64_t least_matches) {
  uint16_t lower = 0, higher = 0, empty = 0;
  for (int i = 0; i < BENCH_BUCKETS; i++) {
    lower = (uint16_t)(lower + (one[i] < other[i]));
    higher = (uint16_t)(higher + (one[i] > other[i]));
    empty = (uint16_t)(empty + ((one[i] | other[i]) == 0));
  }
  double equal = BENCH_BUCKETS - lower - higher - empty;
  if (equal < (double)least_matches)
    return 0;
  return 100 * pow(equal / fmax(6, equal + fmin(lower, higher)), 1.0 / BENCH_K);
}

static bool comes_before(const struct trial *trial, uint64_t one, uint64_t other) {
  const struct genome_facts *facts = trial->sketches.table.all.facts;
  return facts[one].bases > facts[other].bases ||
         (facts[one].bases == facts[other].bases && one < other);
}

static spate_status validate_members(const struct trial *trial) {
  const spate_dereplication_info *info = &trial->result.info;
  const struct team *team = &trial->sketches.context->team;
  uint64_t wrong = UINT64_MAX;
#pragma omp parallel for reduction(min : wrong)
  for (uint64_t genome = 0; genome < info->genomes; genome++) {
    uint64_t chosen = info->representative[genome];
    const uint16_t *own = families_own_scores(team, &trial->sketches.table, genome);
    const uint16_t *other = families_own_scores(team, &trial->sketches.table, chosen);
    if (chosen >= info->genomes || info->representative[chosen] != chosen ||
        !(info->ani[genome] >= trial->bench->ani - SAME_ANI) ||
        (own && other &&
         fabs(plain_ani(own, other, info->min_matches) - info->ani[genome]) > SAME_ANI))
      wrong = min_u64(wrong, genome);
  }
  if (wrong != UINT64_MAX)
    return FAIL(SPATE_ERROR_VALIDATION, "sketch %" PRIu64 " is not near its representative", wrong);
  return SPATE_OK;
}

struct samples {
  uint64_t genomes[CHECKED_GENOMES];
  uint16_t scores[CHECKED_GENOMES][BENCH_BUCKETS];
};

/* A bit for each sample. */
struct sample_flags {
  uint64_t covered;   /* an earlier representative is near */
  uint64_t misplaced; /* its representative is not the nearest, or not as near as is said */
};

static struct sample_flags flag_samples(const struct trial *trial, const struct samples *samples) {
  const spate_dereplication_info *info = &trial->result.info;
  const struct team *team = &trial->sketches.context->team;
  uint64_t covered = 0, misplaced = 0;
#pragma omp parallel for schedule(dynamic, 256) reduction(| : covered, misplaced)
  for (uint64_t other = 0; other < info->genomes; other++) {
    const uint16_t *scores = families_own_scores(team, &trial->sketches.table, other);
    for (int i = 0; scores && info->representative[other] == other && i < CHECKED_GENOMES; i++) {
      uint64_t genome = samples->genomes[i], chosen = info->representative[genome];
      double ani = plain_ani(samples->scores[i], scores, info->min_matches);
      bool is_tied = fabs(ani - info->ani[genome]) <= SAME_ANI;
      bool is_nearer = is_tied ? comes_before(trial, other, chosen) : ani > info->ani[genome];
      covered |= (uint64_t)(ani >= trial->bench->ani && comes_before(trial, other, genome)) << i;
      misplaced |= (uint64_t)(other == chosen ? !is_tied : is_nearer) << i;
    }
  }
  return (struct sample_flags){covered, misplaced};
}

/* Every other sample is a representative, however few those are. */
static spate_status validate_samples(const struct trial *trial) {
  SCOPED_POOL(scratch);
  const spate_dereplication_info *info = &trial->result.info;
  struct team *team = &trial->sketches.context->team;
  struct samples *samples;
  TRY(HOST_ARRAY(&scratch, samples, 1));
  for (uint64_t i = 0; i < CHECKED_GENOMES; i++) {
    uint64_t genome = random_u64(4, i) % info->genomes;
    samples->genomes[i] = i % 2 ? info->representative[genome] : genome;
    TRY(families_fetch(team, &trial->sketches.table, samples->genomes[i], samples->scores[i]));
  }
  struct sample_flags flags = flag_samples(trial, samples);
  TRY(team_reduce(team, &flags, 2, MPI_UINT64_T, MPI_BOR));
  for (int i = 0; i < CHECKED_GENOMES; i++) {
    uint64_t genome = samples->genomes[i];
    if ((flags.covered >> i & 1) == (info->representative[genome] == genome) ||
        flags.misplaced >> i & 1)
      return FAIL(SPATE_ERROR_VALIDATION, "sketch %" PRIu64 " has the wrong representative",
                  genome);
  }
  return SPATE_OK;
}

static spate_status run_trial(struct trial *trial, struct dereplicate_timing *timing) {
  const struct dereplicate_bench *bench = trial->bench;
  spate_context *context = trial->sketches.context;
  spate_dereplicate_options options = {sizeof options, bench->ani};
  double seconds[MOST_BENCH_REPEATS];
  TRY(families_draw(context, bench->sketches, bench->family_size, bench->divergence,
                    &trial->sketches.table));
  TRY(clustering_open(context, &trial->sketches.table, NULL, &trial->clustering));
  for (uint32_t run = 0; run < bench->repeats; run++) {
    pool_release(&trial->result.pool);
    TRY(team_agree(&context->team, SPATE_OK));
    double start = clock_seconds();
    TRY(dereplicate_resident(&trial->sketches, &options, &trial->clustering, &trial->result));
    seconds[run] = clock_seconds() - start;
  }
  TRY(validate_members(trial));
  TRY(validate_samples(trial));
  TRY(team_reduce(&context->team, seconds, bench->repeats, MPI_DOUBLE, MPI_MAX));
  *timing = (struct dereplicate_timing){median_of(seconds, bench->repeats),
                                        trial->result.info.representatives,
                                        trial->result.info.counted, context->device.peak_bytes};
  return team_max(&context->team, &timing->device_bytes);
}

spate_status bench_dereplicate(spate_context *context, const struct dereplicate_bench *bench,
                               struct dereplicate_timing *timing) {
  ENTER_CONTEXT(context);
  struct trial trial = {bench, {.context = context, .info = {bench->sketches, .k = BENCH_K}}};
  spate_status status = team_finish(&context->team, run_trial(&trial, timing));
  pool_release(&trial.result.pool);
  pool_release(&trial.clustering.pool);
  pool_release(&trial.sketches.table.pool);
  return status;
}
