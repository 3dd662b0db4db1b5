/* How often the sketches of unrelated genomes match. */
#pragma once

#include "io/genome/sketch_table.h"

/* The fewest equal buckets that chance is unlikely to give any of these pairs; 5 or more.
 * `queries` may be NULL. */
uint32_t default_min_matches(const struct sketch_table *references,
                             const struct sketch_table *queries);

/* The chance that unrelated genomes with this many k-mers have `matches` equal buckets or more. */
double chance_of_matches(const struct sketch_scheme *scheme, double kmers, double other_kmers,
                         uint32_t matches);

/* The chance that a bucket is equal all the same, if the smaller genome's winner is its own. */
double chance_of_a_trial(const struct sketch_scheme *scheme, double kmers, double larger_kmers);
