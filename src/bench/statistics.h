/* The summary of a sample, as Graph500 defines it. */
#ifndef SRC_BENCH_STATISTICS_H
#define SRC_BENCH_STATISTICS_H

#include <stddef.h>

struct statistics {
  double quartiles[5]; /* from the least to the greatest */
  double mean;
  double stddev; /* 0 for a single value */
};

/* Sorts the values, of which there is at least one. */
struct statistics statistics_of(double *values, size_t count);

static inline double median_of(double *values, size_t count) {
  return statistics_of(values, count).quartiles[2];
}

#endif
