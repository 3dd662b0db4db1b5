/* A bucket that the smaller genome wins or ties is a trial: a random one of its k-mers, which
 * matches if the other genome has it too, or else by chance. So the matches are binomial, and their
 * share has Clopper and Pearson's interval. K-mers are not lost independently, though, so the
 * counts are first divided by the factor by which that raises the variance. The ends then lose the
 * chance matches, and become ANIs as the estimate does. */
#include "src/algorithms/sketch/interval.h"

#include <math.h>

#include "src/algorithms/sketch/chance.h"
#include "src/algorithms/sketch/pairs.h"

static const double NORMAL_QUANTILE = 1.959963984540054; /* at 97.5% */

/* The lower end, which is a quantile of Beta(hits, misses + 1). That is a ratio of two gamma
 * variables, whose cube roots are nearly normal, so it takes only a quadratic. */
static double least_share(double hits, double misses) {
  double z = NORMAL_QUANTILE;
  if (hits < 2.0 / 3)
    return 0;
  double own = 1 / (9 * hits), other = 1 / (9 * (misses + 1)); /* the roots' variances */
  double spread =
      sqrt((1 - own) * (1 - own) * other + (1 - other) * (1 - other) * own - z * z * own * other);
  double root = ((1 - own) * (1 - own) - z * z * own) / ((1 - own) * (1 - other) + z * spread);
  double odds = hits * root * root * root;
  return odds / (odds + misses + 1);
}

/* A substitution takes k neighbouring k-mers at once: two that are d apart both survive with
 * identity^(k + d). This shows where the trials are much of the genome. */
static double variance_of_overlaps(double wkid, uint32_t k, double kmers) {
  double identity = pow(wkid, 1.0 / k);
  return 2 * wkid * ((identity - wkid) / (1 - identity) - (k - 1) * wkid) / kmers;
}

/* A partial assembly lacks whole contigs, and can lack no more than it does. */
static double variance_of_contigs(double wkid, double complete, uint64_t contigs) {
  return wkid * wkid * (1 - complete) * fmin(complete / fmax((double)contigs, 1), 1 - complete);
}

struct interval ani_interval(const struct sketch_scheme *scheme, const struct genome_facts *one,
                             const struct genome_facts *other, uint64_t counts,
                             uint32_t completeness, double ani) {
  double hits = equal_of(counts), misses = min_u32(lower_of(counts), higher_of(counts));
  double trials = hits + misses, complete = (double)completeness / COMPLETE;
  double smaller = fmax(fmin(one->cardinality, other->cardinality), trials);
  double chance = chance_of_a_trial(scheme, smaller, fmax(one->cardinality, other->cardinality));
  if (trials == 0 || chance >= 1)
    return (struct interval){0, 100};
  double share = (hits + 0.5) / (trials + 1); /* never 0 or 1 */
  double added = variance_of_overlaps(share, scheme->k, smaller) +
                 variance_of_contigs(fmin(share / complete, 1), complete,
                                     max_u64(one->records, other->records));
  double weight = 1 / (1 + trials * added / (share * (1 - share)));
  double ends[] = {least_share(weight * hits, weight * misses),
                   1 - least_share(weight * misses, weight * hits)};
  for (size_t i = 0; i < COUNT_OF(ends); i++)
    ends[i] =
        ani_of_wkid(fmin(fmax(ends[i] - chance, 0) / ((1 - chance) * complete), 1), scheme->k);
  return (struct interval){fmin(ends[0], ani), fmax(ends[1], ani)};
}
