#include "src/results/real_text.h"

#include <math.h>
#include <stdlib.h>

#include "src/results/shortest.h"

/* A zero is put among the digits, and the point in its place. */
static char *put_with_point(char *to, struct decimal decimal, double magnitude) {
  static const double POWERS[] = {1,   1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7, 1e8,
                                  1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16};
  int64_t whole = (int64_t)magnitude * (int64_t)POWERS[-decimal.exponent];
  char *end = tsv_put_count(to, decimal.digits + 9 * (uint64_t)whole);
  end[decimal.exponent - 1] = '.';
  return end;
}

static char *put_exponent(char *to, int exponent) {
  int magnitude = abs(exponent);
  *to++ = 'e';
  *to++ = exponent < 0 ? '-' : '+';
  if (magnitude >= 100)
    *to++ = (char)('0' + magnitude / 100);
  *to++ = (char)('0' + magnitude / 10 % 10);
  *to++ = (char)('0' + magnitude % 10);
  return to;
}

char *put_shortest(char *to, double value, bool as_float) {
  if (fabs(value) < 1e15 && value == (double)(int64_t)value)
    return tsv_put_integer(to, (int64_t)value);
  if (value < 0)
    *to++ = '-';
  if (!isfinite(value))
    return mempcpy(to, isinf(value) ? "inf" : "nan", 3);
  struct decimal decimal = shortest_decimal(value, as_float);
  if (fabs(value) > 1 && decimal.exponent < 0)
    return put_with_point(to, decimal, fabs(value));
  if (decimal.exponent == 0)
    return tsv_put_count(to, decimal.digits);
  int digits = (int)(tsv_put_count(to + 1, decimal.digits) - (to + 1));
  int exponent = decimal.exponent + digits - 1;
  if (exponent >= -4 && exponent < 0) {
    (void)mempcpy(to, "0.000", 5);
    return tsv_put_count(to + 1 - exponent, decimal.digits);
  }
  to[0] = to[1];
  to[1] = '.';
  return put_exponent(to + digits + (digits > 1), exponent);
}
