/* Representatives against the serial rule, which is a plain loop over plain pair counts here. */
#include "src/algorithms/sketch/sketches.h"
#include "tests/genomes/collection.h"

struct problem {
  struct collection sketches;
  spate_sketches *held;
  double *merits;
  spate_pair *pairs; /* row by row, in both directions */
};

/* Few sizes, so that many genomes tie. */
static struct problem problem_of(spate_context *context, struct collection sketches,
                                 uint64_t seed) {
  unsigned count = sketches.count;
  struct problem problem = {sketches, hold(context, sketches), test_array(count, sizeof(double)),
                            test_array((size_t)count * count, sizeof(spate_pair))};
  for (unsigned one = 0; one < count; one++) {
    problem.held->table.all.facts[one].bases = 1 + draw(&seed, 20);
    problem.merits[one] = (double)problem.held->table.all.facts[one].bases;
    for (unsigned other = 0; other < one; other++)
      problem.pairs[one * count + other] = problem.pairs[other * count + one] =
          oracle_pair(row_of(sketches, one), row_of(sketches, other), sketches.buckets, K);
  }
  return problem;
}

static void give_quality(struct problem *problem, uint64_t seed) {
  unsigned count = problem->sketches.count;
  double *completeness = test_array(count, sizeof(double));
  double *contamination = test_array(count, sizeof(double));
  for (unsigned i = 0; i < count; i++) {
    uint64_t tenths = 100 + 45 * draw(&seed, 21), stray_tenths = 9 * draw(&seed, 4);
    completeness[i] = (double)tenths / 10;
    contamination[i] = (double)stray_tenths / 10;
    problem->merits[i] = (double)tenths - 5 * (double)stray_tenths;
  }
  CHECK_OK(spate_sketches_set_quality(problem->held, completeness, contamination));
  for (unsigned i = 0; i < count * count; i++) {
    double percent = fmax(completeness[i / count], completeness[i % count]);
    correct_pair(&problem->pairs[i], round(percent * 655.36) / 65536,
                 K); /* it is kept to 16 bits */
  }
}

/* Zero unless the pair passes. */
static double ani_between(const struct problem *problem, const spate_dereplicate_options *options,
                          unsigned one, unsigned other) {
  const spate_pair *pair = &problem->pairs[one * problem->sketches.count + other];
  int32_t matches = options->min_matches ? options->min_matches : 5;
  return pair_passes(pair, matches, options->ani, options->min_size_ratio) ? pair->ani : 0;
}

/* Gives the representatives, as they were chosen. */
static unsigned *choose_serially(const struct problem *problem,
                                 const spate_dereplicate_options *options, unsigned *found) {
  enum { KEPT_BONUS = 10000 };
  unsigned count = problem->sketches.count;
  unsigned *chosen = test_array(count, sizeof *chosen);
  double *merits =
      memcpy(test_array(count, sizeof *merits), problem->merits, count * sizeof *merits);
  for (uint64_t i = 0; i < options->kept_count; i++)
    merits[options->kept[i]] = problem->merits[options->kept[i]] + KEPT_BONUS;
  *found = 0;
  for (unsigned turn = 0; turn < count; turn++) {
    unsigned best = 0;
    for (unsigned i = 0; i < count; i++)
      best = merits[i] > merits[best] ? i : best;
    bool is_covered = false;
    for (unsigned i = 0; i < *found; i++)
      is_covered |= ani_between(problem, options, best, chosen[i]) > 0;
    if (!is_covered || merits[best] > problem->merits[best])
      chosen[(*found)++] = best;
    merits[best] = -INFINITY;
  }
  return chosen;
}

/* They are those that a comparison gives. */
static void check_intervals(const struct problem *problem, const spate_dereplication_info *info) {
  SCOPED_PAIRS pairs = NULL;
  spate_compare_options all = {.size = sizeof all, .min_matches = SPATE_NO_MATCHES};
  CHECK_OK(spate_compare(problem->held, &all, &pairs));
  const spate_pair *pair;
  for (uint64_t i = 0; (pair = own_pair(pairs, i)); i++) {
    bool is_first = info->representative[pair->query] == pair->reference;
    uint64_t member = is_first ? pair->query : pair->reference;
    if (is_first || info->representative[member] == pair->query)
      CHECK(info->ani_low[member] == pair->ani_low && info->ani_high[member] == pair->ani_high);
  }
}

static spate_dereplication_info check_rule(const struct problem *problem,
                                           spate_dereplicate_options options) {
  SCOPED_DEREPLICATION result = NULL;
  unsigned found;
  options.size = sizeof options;
  const unsigned *chosen = choose_serially(problem, &options, &found);
  CHECK_OK(spate_dereplicate(problem->held, &options, &result));
  spate_dereplication_info info = *spate_dereplication_get_info(result);
  for (unsigned genome = 0; genome < problem->sketches.count; genome++) {
    unsigned nearest = 0;
    double highest = 0;
    for (unsigned i = 0; i < found; i++) {
      double ani = chosen[i] == genome ? 101 : ani_between(problem, &options, genome, chosen[i]);
      nearest = ani > highest ? chosen[i] : nearest;
      highest = fmax(highest, ani);
    }
    CHECK_THAT(info.representative[genome] == nearest &&
                   fabs(info.ani[genome] - fmin(highest, 100)) < 1e-11,
               "at %g, genome %u has %lu at %f, not %u at %f", options.ani, genome,
               info.representative[genome], info.ani[genome], nearest, highest);
  }
  CHECK_EQUAL(info.representatives, found);
  check_intervals(problem, &info);
  return info;
}

/* So that a few genomes take many batches, panels and sweeps. NCCL on one card is slow. */
static void shrink_work(const spate_context *context) {
  bool is_slow = shares_a_card(context);
  hooks.panel_batch = is_slow ? 20 : 5;
  hooks.panel_members = is_slow ? 30 : 9;
  hooks.panel_queries = is_slow ? 40 : 13;
}

ROUTED_SUITE(dereplicate)

RANK_TEST(dereplicate, equals_the_serial_rule) {
  struct problem problem =
      problem_of(context, random_collection(1, context->team.size > 1 ? 100 : 300, 2048), 1);
  const uint64_t kept[] = {77, 3, 12, 1, 77, 23, 34, 45, 56, 67, 78, 89};
  check_rule(&problem, (spate_dereplicate_options){.ani = 95});
  check_rule(&problem, (spate_dereplicate_options){.ani = 100});
  check_rule(&problem, (spate_dereplicate_options){.ani = 50, .min_matches = SPATE_NO_MATCHES});
  shrink_work(context);
  check_rule(&problem, (spate_dereplicate_options){.ani = 80, .min_matches = 9});
  spate_dereplicate_options keeping = {
      .ani = 93, .min_size_ratio = 0.7, .kept = kept, .kept_count = COUNT_OF(kept)};
  CHECK_EQUAL(check_rule(&problem, keeping).kept, COUNT_OF(kept) - 1);
  give_quality(&problem, 2);
  check_rule(&problem, (spate_dereplicate_options){.ani = 97});
  spate_sketches_free(problem.held);
}

/* Each is a few changes from an earlier one, so all are akin and the index cannot help. */
RANK_TEST(dereplicate, divides_one_close_family) {
  enum { COUNT = 90 };
  uint64_t seed = 3;
  struct collection sketches = random_collection(seed, COUNT, 2048);
  for (unsigned i = 1; i < COUNT; i++) {
    memcpy(row_of(sketches, i), row_of(sketches, draw(&seed, i)), 2048 * sizeof(uint16_t));
    for (uint64_t left = draw(&seed, 60); left > 0; left--)
      row_of(sketches, i)[draw(&seed, 2048)] = (uint16_t)draw(&seed, UINT16_MAX);
  }
  struct problem problem = problem_of(context, sketches, 4);
  CHECK_EQUAL(check_rule(&problem, (spate_dereplicate_options){.ani = 95}).largest, COUNT);
  shrink_work(context);
  uint64_t found = check_rule(&problem, (spate_dereplicate_options){.ani = 99.95}).representatives;
  CHECK(found > COUNT / 5 && found < COUNT - COUNT / 5);
  spate_sketches_free(problem.held);
}

/* All buckets that differ differ one way, so five matches are an ANI of 99.3, wherever they are. */
RANK_TEST(dereplicate, misses_no_pair_with_few_matches) {
  enum { COUNT = 40, BUCKETS = 2048 };
  struct collection sketches = {COUNT, BUCKETS, test_array(COUNT * BUCKETS, 2)};
  for (unsigned i = 0; i < COUNT * BUCKETS; i++)
    sketches.scores[i] = (uint16_t)(1000 + i / BUCKETS + i % BUCKETS * 7);
  for (unsigned i = 0; i < 5; i++) {
    row_of(sketches, 1)[i] = sketches.scores[i];
    row_of(sketches, 3)[BUCKETS - 1 - i] = row_of(sketches, 2)[BUCKETS - 1 - i];
    row_of(sketches, 5)[i % 4] = row_of(sketches, 4)[i % 4];
  }
  struct problem problem = problem_of(context, sketches, 5);
  spate_dereplication_info info = check_rule(&problem, (spate_dereplicate_options){.ani = 99});
  CHECK_EQUAL(info.representatives, COUNT - 2);
  spate_sketches_free(problem.held);
}

RANK_TEST(dereplicate, takes_any_number_of_genomes_and_buckets) {
  static const unsigned SHAPES[][2] = {{0, 2048}, {1, 2048}, {30, 64}, {14, 32768}};
  for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
    struct problem problem =
        problem_of(context, random_collection(6 + i, SHAPES[i][0], SHAPES[i][1]), i);
    check_rule(&problem, (spate_dereplicate_options){.ani = 96, .min_matches = 7});
    spate_sketches_free(problem.held);
  }
}

RANK_TEST(dereplicate, refuses_what_cannot_be_done) {
  SCOPED_SKETCHES sketches = hold(context, random_collection(5, 50, 2048));
  spate_dereplication *result;
  spate_dereplicate_options options = SPATE_DEREPLICATE_OPTIONS_INIT;
  CHECK_REFUSED(spate_dereplicate(sketches, NULL, &result), "give a percentage");
  options.ani = 0.95;
  CHECK_REFUSED(spate_dereplicate(sketches, &options, &result), "write 95");
  options.ani = 95;
  options.kept = (const uint64_t[]){50};
  options.kept_count = 1;
  CHECK_REFUSED(spate_dereplicate(sketches, &options, &result), "cannot be kept");
  setenv("SPATE_MEMORY_BYTES", "100000", 1);
  CHECK_FAILS(spate_dereplicate(sketches, &options, &result), SPATE_ERROR_MEMORY, "do not fit");
  CHECK(!result);
}
