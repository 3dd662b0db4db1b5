/* Numbers in text, read the same in every locale. Inline, as parsing edge lists is little else. */
#pragma once

#include <float.h>
#include <math.h>

#include "io/text.h"
#include "io/tsv.h"

static inline bool is_digit(char c) {
  return (unsigned char)(c - '0') < 10;
}

/* Digits alone, with any leading zeros, up to 2^64 - 1. */
static inline bool parse_count(struct text text, uint64_t *count) {
  uint64_t value = 0;
  for (size_t i = 0; i < text.length; i++)
    if (!is_digit(text.start[i]) || __builtin_mul_overflow(value, 10, &value) ||
        __builtin_add_overflow(value, (uint64_t)(text.start[i] - '0'), &value))
      return false;
  *count = value;
  return text.length > 0;
}

/* Only a 64-bit integer that prints as this very text: 007 and +7 are names. */
static inline bool parse_id(struct text text, int64_t *id) {
  bool negative = text.length > 0 && text.start[0] == '-';
  struct text digits = {text.start + negative, text.length - negative};
  uint64_t value;
  if (!parse_count(digits, &value) || value > INT64_MAX ||
      (digits.start[0] == '0' && text.length > 1))
    return false;
  *id = negative ? -(int64_t)value : (int64_t)value;
  return true;
}

static inline struct text integer_text(char digits[TSV_INTEGER_BYTES], int64_t value) {
  return (struct text){digits, (size_t)(tsv_put_integer(digits, value) - digits)};
}

/* The double nearest to digits * 10^exponent, if that is easy. Both factors are exact in a long
 * double, so their product is rounded once. Rounding it again to a double is then right, unless it
 * lies halfway between two. */
static inline bool scale_quickly(uint64_t digits, int64_t exponent, double *value) {
  static const long double POWERS[] = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,
                                       1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
                                       1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L,
                                       1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
  const int64_t most = COUNT_OF(POWERS) - 1;
  if (LDBL_MANT_DIG != 64 || exponent < -most || exponent > most)
    return false;
  long double near = exponent < 0 ? digits / POWERS[-exponent] : digits * POWERS[exponent];
  *value = (double)near;
  long double beyond = 2 * near - *value;
  return near == *value || beyond != (double)beyond;
}

/* A decimal number, with a point or a comma, or inf or nan. It gives the nearest double, but
 * zero only if all its digits are. */
bool parse_real(struct text text, double *value);

/* Whether the comma of a number that parse_real has read may instead mark thousands, as in 1,500.
 * Semicolons go with decimal commas. */
static inline bool may_mark_thousands(struct text text, double value, char separator) {
  return text.length > 4 && text.start[text.length - 4] == ',' && fabs(value) >= 1 &&
         separator != ';';
}

/* The same as parse_id, or exactly such an integer spelt with a point or an exponent. */
bool parse_whole(struct text text, int64_t *id);

/* Nothing, or what tables write in place of a value, such as NA. */
bool is_missing(struct text text);

/* The same as parse_real, or NetworkX's dictionary, or a missing number, which gives NAN. */
bool parse_weight(struct text text, double *value);
