#include "src/bench/statistics.h"

#include <math.h>
#include <stdlib.h>

static int compare_doubles(const void *a, const void *b) {
  double left = *(const double *)a;
  double right = *(const double *)b;
  return (left > right) - (left < right);
}

struct statistics statistics_of(double *values, size_t count) {
  qsort(values, count, sizeof *values, compare_doubles);
  struct statistics result = {.quartiles = {values[0], [4] = values[count - 1]}};
  for (size_t quarter = 1; quarter < 4; quarter++)
    result.quartiles[quarter] =
        (values[(quarter * count - 1) / 4] + values[quarter * count / 4]) / 2;
  for (size_t i = 0; i < count; i++)
    result.mean += values[i] / (double)count;
  double squares = 0;
  for (size_t i = 0; i < count; i++)
    squares += (values[i] - result.mean) * (values[i] - result.mean);
  result.stddev = count > 1 ? sqrt(squares / (double)(count - 1)) : 0;
  return result;
}
