/* The summary of a sample, as Graph500 defines it. */
#pragma once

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
