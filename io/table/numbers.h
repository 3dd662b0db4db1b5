/* Numbers in text, read the same in every locale. Inline, as parsing edge lists is little else. */
#pragma once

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

/* A decimal number, with a point or a comma, or inf or nan. It gives the nearest double, but
 * zero only if all its digits are. */
bool parse_real(struct text text, double *value);

/* The same as parse_id, or exactly such an integer spelt with a point or an exponent. */
bool parse_whole(struct text text, int64_t *id);

/* Nothing, or what tables write in place of a value, such as NA. */
bool is_missing(struct text text);

/* The same as parse_real, or NetworkX's dictionary, or a missing number, which gives NAN. */
bool parse_weight(struct text text, double *value);
