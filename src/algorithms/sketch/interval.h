/* How far the true ANI of a pair may be from its estimate. */
#pragma once

#include "io/genome/sketch_table.h"

/* In percent. */
struct interval {
  double low;
  double high;
};

/* The 95% interval. It always holds the estimate `ani`. `completeness` is the pair's. */
struct interval ani_interval(const struct sketch_scheme *scheme, const struct genome_facts *one,
                             const struct genome_facts *other, uint64_t counts,
                             uint32_t completeness, double ani);
