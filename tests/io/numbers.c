/* Real numbers in text, against the C library's reading of them. */
#include <float.h>

#include "io/table/numbers.h"
#include "tests/harness/ranks.h"

static double parsed(const char *text) {
  double value = NAN;
  CHECK_THAT(parse_real(whole_text(text), &value), "%s", text);
  return value;
}

Test(numbers, reals_are_the_nearest_doubles) {
  char text[1200];
  for (uint64_t i = 0; i < 100000; i++) {
    double value = ldexp((double)(random_u64(1, i) >> 11), (int)(random_u64(2, i) % 200) - 150);
    (void)snprintf(text, sizeof text, "%.*g", (int)(1 + i % 22), value);
    CHECK_THAT(parsed(text) == strtod(text, NULL), "%s", text);
    /* Close to halfway between two doubles, where rounding twice goes wrong. */
    long double halfway = ((long double)value + nextafter(value, INFINITY)) / 2;
    (void)snprintf(text, sizeof text, i % 2 ? "%.*Le" : "%.*Lf", i % 16 ? 18 : 900, halfway);
    CHECK_THAT(parsed(text) == strtod(text, NULL), "%s", text);
  }
  cr_assert_eq(parsed("9007199254740993"), 0x1p53);
  cr_assert_eq(parsed("9007199254740993.000000000000000000001"), 0x1p53 + 2);
  cr_assert_eq(parsed("1,7976931348623157D308"), DBL_MAX);
  cr_assert_eq(parsed("5e-324"), DBL_TRUE_MIN);
  cr_assert_eq(parsed("0e-400"), 0);
}
