/* A bucket matches by chance in two ways: different hashes round to one score, or random genomes
 * share the winning k-mer. Buckets are independent, so the matches are binomial. */
#include "src/algorithms/sketch/chance.h"

#include <float.h>
#include <math.h>

enum { FEWEST_DEFAULT_MATCHES = 5 };

/* For a pair. Five matches in the default sketch have 1.4e-6. */
static const double TOLERATED_CHANCE = 2e-6;

/* A score stands for a range of hashes that is, on average, this share of the hash. Two genomes'
 * least hashes are exponential, and fall in one range with at most a quarter of it. */
static double score_width(const struct sketch_scheme *scheme) {
  return ldexp(0.5 / M_LN2, (int)scheme->exponent_bits - 16);
}

static double canonical_words(const struct sketch_scheme *scheme) {
  return (double)(1ULL << (2 * scheme->k - 1));
}

double chance_of_a_trial(const struct sketch_scheme *scheme, double kmers, double larger_kmers) {
  return larger_kmers / canonical_words(scheme) +
         score_width(scheme) * larger_kmers / (kmers + larger_kmers);
}

static double chance_of_one_kmer(const struct sketch_scheme *scheme, double kmers, double other) {
  double shared = fmin(kmers * other / canonical_words(scheme), fmin(kmers, other));
  double either = kmers + other - shared;
  return shared > 0 ? shared / either * -expm1(-either / scheme->buckets) : 0;
}

static double log_factorial(uint32_t count) {
  int sign;
  return lgamma_r(count + 1.0, &sign);
}

/* Sums away from the mean, where the terms only shrink. */
static double binomial_tail(uint32_t trials, double chance, uint32_t least) {
  if (least == 0 || chance >= 1)
    return least <= trials;
  if (least > trials || chance <= 0)
    return 0;
  bool counts_misses = least <= trials * chance;
  uint32_t count = counts_misses ? trials - least + 1 : least;
  chance = counts_misses ? 1 - chance : chance;
  double term = exp(log_factorial(trials) - log_factorial(count) - log_factorial(trials - count) +
                    count * log(chance) + (trials - count) * log1p(-chance));
  double sum = 0;
  for (; term > sum * DBL_EPSILON; count++) {
    sum += term;
    term *= (trials - count) * chance / ((count + 1) * (1 - chance));
  }
  return counts_misses ? 1 - sum : sum;
}

double chance_of_matches(const struct sketch_scheme *scheme, double kmers, double other_kmers,
                         uint32_t matches) {
  double both = kmers + other_kmers;
  double load = both / scheme->buckets;
  double rounding = both > 0 ? score_width(scheme) * (kmers / both) * (other_kmers / both) *
                                   (-expm1(-load) - load * exp(-load))
                             : 0;
  double shared = chance_of_one_kmer(scheme, kmers, other_kmers);
  return binomial_tail(scheme->buckets, shared + (1 - shared) * rounding, matches);
}

static void find_largest_two(const struct sketch_table *table, double kmers[2]) {
  kmers[0] = kmers[1] = 0;
  for (uint64_t i = 0; table->all.facts && i < table->all.names.count; i++) {
    double own = table->all.facts[i].cardinality;
    kmers[1] = fmax(kmers[1], fmin(kmers[0], own));
    kmers[0] = fmax(kmers[0], own);
  }
}

uint32_t default_min_matches(const struct sketch_table *references,
                             const struct sketch_table *queries) {
  const struct sketch_scheme *scheme = &references->made.scheme;
  double kmers[2], query_kmers[2];
  find_largest_two(references, kmers);
  if (queries) {
    find_largest_two(queries, query_kmers);
    kmers[1] = query_kmers[0];
  }
  double shared = chance_of_one_kmer(scheme, kmers[0], kmers[1]);
  double chance = shared + (1 - shared) * score_width(scheme) / 4;
  uint32_t matches = FEWEST_DEFAULT_MATCHES;
  while (matches < scheme->buckets &&
         binomial_tail(scheme->buckets, chance, matches) > TOLERATED_CHANCE)
    matches++;
  return matches;
}
