/* The ANI's 95% interval, against the binomial distribution and against known truths. */
#include "io/hdf5/dataset.h"
#include "src/algorithms/sketch/sketches.h"
#include "tests/genomes/collection.h"

static double chance_of_at_most(unsigned hits, unsigned trials, double share) {
  double sum = 0, log_term = trials * log1p(-share);
  for (unsigned i = 0; i <= hits; i++) {
    sum += exp(log_term);
    log_term += log((trials - i) * share / ((i + 1) * (1 - share)));
  }
  return sum;
}

/* The ANI of genomes of one size at which at most `hits` matches have that chance. */
static double ani_with_chance(unsigned hits, unsigned trials, double chance) {
  const double rounding = 0.18 / 1024;
  double low = 0, high = 100;
  while (high - low > 1e-6) {
    double ani = (low + high) / 2, wkid = pow(ani / 100, K);
    *(chance_of_at_most(hits, trials, wkid + (1 - wkid) * rounding) > chance ? &low : &high) = ani;
  }
  return low;
}

CPU_SUITE(interval)

/* In large genomes, nothing but the sampling of k-mers adds to the variance. */
RANK_TEST(interval, is_clopper_and_pearsons) {
  enum { BUCKETS = 2048 };
  static const unsigned MATCHES[] = {5, 6, 12, 40, 300, 1000, 1900, 2040, BUCKETS};
  for (size_t i = 0; i < COUNT_OF(MATCHES); i++) {
    unsigned hits = MATCHES[i], trials = hits + (BUCKETS - hits) / 2;
    struct collection two = {2, BUCKETS, test_array(2 * BUCKETS, 2)};
    for (unsigned bucket = 0; bucket < BUCKETS; bucket++) {
      row_of(two, 0)[bucket] = 30000;
      row_of(two, 1)[bucket] = bucket < hits ? 30000 : bucket % 2 ? 29999 : 30001;
    }
    SCOPED_SKETCHES held = hold(context, two);
    held->table.all.facts[0].cardinality = held->table.all.facts[1].cardinality = 5e6;
    SCOPED_PAIRS pairs = NULL;
    CHECK_OK(spate_compare(held, NULL, &pairs));
    CHECK_EQUAL(spate_pairs_get_info(pairs)->kept, 1);
    const spate_pair *pair = own_pair(pairs, 0);
    if (pair) {
      double low = ani_with_chance(hits - 1, trials, 0.975);
      double high = hits < trials ? ani_with_chance(hits, trials, 0.025) : 100;
      CHECK_THAT(fmax(fabs(pair->ani_low - low), fabs(pair->ani_high - high)) < (high - low) / 100,
                 "%u matches give %g to %g, not %g to %g", hits, pair->ani_low, pair->ani_high, low,
                 high);
      CHECK(hits > 5 || (pair->ani > 80.5 && pair->ani_low < 77.4));
    }
  }
}

static spate_status check_saved_pairs(struct hdf5_file *file, void *user) {
  static const char *const COLUMNS[] = {"query", "reference", "ani", "ani_low", "ani_high"};
  const spate_pairs_info *info = spate_pairs_get_info(user);
  uint64_t first, total;
  TRY(team_prefix(file->team, info->kept_here, &first, &total));
  for (size_t column = 0; column < COUNT_OF(COLUMNS); column++) {
    double *saved;
    TRY(hdf5_read_array(file, text_of("pairs/%s", COLUMNS[column]), HDF5_F64, total, &file->pool,
                        (void *)&saved));
    const spate_pair *pair;
    for (uint64_t i = 0; (pair = own_pair(user, i)); i++) {
      double row[] = {(double)pair->query, (double)(info->queries + pair->reference), pair->ani,
                      pair->ani_low, pair->ani_high};
      CHECK(saved[first + i] == (float)row[column]);
    }
  }
  return SPATE_OK;
}

RANK_TEST(interval, is_in_the_file_of_a_graph) {
  SCOPED_SKETCHES references = hold(context, random_collection(1, 40, 2048));
  SCOPED_SKETCHES queries = hold(context, random_collection(1, 9, 2048));
  const spate_compare_options ways[] = {{sizeof *ways},
                                        {sizeof *ways, queries, .top = 2},
                                        {sizeof *ways, .min_ani = 100, .min_matches = 2048}};
  for (size_t i = 0; i < COUNT_OF(ways); i++) {
    SCOPED_PAIRS pairs = NULL;
    CHECK_OK(spate_compare(references, &ways[i], &pairs));
    CHECK(i == 2 || spate_pairs_get_info(pairs)->kept > 5);
    CHECK_OK(spate_pairs_save(pairs, "graph.h5"));
    CHECK_OK(hdf5_read_file(&context->team, "graph.h5", check_saved_pairs, pairs));
  }
}

enum { RELATIVES = 400, CONTIGS = 40 };

struct kinship {
  double ani;
  size_t reference_bases, query_bases;
  const char *options;
  unsigned complete; /* both genomes, in percent */
};

/* Substitutes bases at random, and leaves contigs out. Gives the ANI that came of it. */
static double write_relative(const char *path, uint64_t *seed, const char *letters, size_t length,
                             double ani, unsigned complete) {
  size_t changed = 0;
  char *copy = strndup(letters, length);
  for (size_t at = 0; ani < 100; at++, changed++) {
    at += (size_t)(log((double)(1 + draw(seed, 1 << 30)) / (1 << 30)) / log(ani / 100));
    if (at >= length)
      break;
    copy[at] = strchr("ACGTACG", copy[at])[1 + draw(seed, 3)];
  }
  write_assembly(path, seed, copy, complete < 100 ? CONTIGS : 1, complete);
  free(copy);
  return 100 - 100.0 * (double)changed / (double)length;
}

static void check_coverage(uint64_t seed, struct kinship kin) {
  const char *letters =
      random_letters(&seed, max_u64(kin.reference_bases, kin.query_bases), "ACGT");
  double truths[RELATIVES];
  FILE *quality = fopen("quality.csv", "w");
  CHECK(fprintf(quality, "genome,completeness,contamination\nr,%u,0\n", kin.complete) > 0);
  write_relative("r.fa", &seed, letters, kin.reference_bases, 100, kin.complete);
  for (int i = 0; i < RELATIVES; i++) {
    truths[i] = write_relative(text_of("q/%03d.fa", i), &seed, letters, kin.query_bases, kin.ani,
                               kin.complete);
    CHECK(fprintf(quality, "%03d,%u,0\n", i, kin.complete) > 0);
  }
  CHECK(fclose(quality) == 0);
  spate_ok(ALONE, "sketch r.fa %s -o r.h5", kin.options);
  spate_ok(ALONE, "compare r.h5 --queries q --min-matches 0 --quality quality.csv -o pairs.tsv");
  const char *row = read_file("pairs.tsv");
  double matches = 0;
  int covered = 0, with_five[2] = {0}; /* missed, and covered */
  for (int i = 0; i < RELATIVES; i++) {
    row = strchr(row, '\n') + 1;
    double ani = tab_number(row, 2), low = tab_number(row, 10), high = tab_number(row, 11);
    CHECK(0 <= low && low <= ani && ani <= high && high <= 100);
    bool holds = low <= truths[i] && truths[i] <= high;
    covered += holds;
    with_five[holds] += tab_number(row, 7) >= 5;
    matches += tab_number(row, 7) / RELATIVES;
  }
  const char *found =
      text_of("ANI %g, %zu and %zu bases, %u%% complete, '%s': %.1f matches; %d of %d covered, and "
              "%d of the %d with five matches",
              kin.ani, kin.reference_bases, kin.query_bases, kin.complete, kin.options, matches,
              covered, RELATIVES, with_five[1], with_five[0] + with_five[1]);
  cr_log_info("%s", found);
  CHECK_THAT(covered >= 0.92 * RELATIVES, "%s", found); /* 2.75 standard errors under 95% */
}

/* With --verbose, this prints the table of docs/comparing.md. */
Test(interval, holds_the_true_ani) {
  static const struct kinship CASES[] = {
      {77.4, 100000, 100000, "", 100},    {81, 100000, 100000, "", 100},
      {85, 100000, 100000, "", 100},      {95, 100000, 100000, "", 100},
      {99.9, 100000, 100000, "", 100},    {95, 100000, 100000, "--buckets 32768", 100},
      {85, 100000, 100000, "-k 12", 100}, {90, 500000, 50000, "", 100},
      {97, 2000000, 10000, "", 100},      {97, 100000, 100000, "", 60},
  };
  shell_ok("mkdir q");
  for (size_t i = 0; i < COUNT_OF(CASES); i++)
    check_coverage(i, CASES[i]);
}
