#include "io/table/numbers.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "io/table/fields.h"

enum { MOST_EXPONENT = 9999 };

static bool parse_exponent(struct text text, int64_t *exponent) {
  bool negative = text.length > 0 && text.start[0] == '-';
  bool has_sign = negative || (text.length > 0 && text.start[0] == '+');
  uint64_t size;
  if (!parse_count((struct text){text.start + has_sign, text.length - has_sign}, &size))
    return false;
  *exponent += (negative ? -1 : 1) * (int64_t)min_u64(size, MOST_EXPONENT);
  return true;
}

/* The digits go to strtod without their point, as that depends on the locale. No double needs more
 * than MOST_DIGITS to be told from its neighbours, and of the rest it only matters whether all are
 * zeros. */
static double scale_exactly(struct text mantissa, int64_t exponent) {
  enum { MOST_DIGITS = 770 };
  char plain[MOST_DIGITS + TSV_INTEGER_BYTES + 3];
  char *end = plain;
  bool past_point = false;
  for (const char *at = mantissa.start; at < mantissa.start + mantissa.length; at++) {
    exponent -= past_point;
    if (!is_digit(*at))
      past_point = true;
    else if (end - plain < MOST_DIGITS ? end > plain || *at != '0'
                                       : end - plain == MOST_DIGITS && *at != '0')
      *end++ = *at;
    else
      exponent += end > plain;
  }
  if (end == plain)
    return 0;
  *end++ = 'e';
  *tsv_put_integer(end, exponent) = '\0';
  return fmax(strtod(plain, NULL), DBL_TRUE_MIN);
}

static bool parse_unsigned_real(struct text text, double *value) {
  const char *at = text.start;
  const char *end = at + text.length;
  uint64_t digits = 0;
  int64_t decimals = 0;
  bool is_long = false;
  bool past_point = false;
  for (; at < end; at++) {
    if (is_digit(*at)) {
      is_long |= digits >= UINT64_MAX / 10;
      digits = 10 * digits + (uint64_t)(*at - '0');
      decimals += past_point;
    } else if ((*at == '.' || *at == ',') && !past_point) {
      past_point = true;
    } else {
      break;
    }
  }
  if (at - text.start == past_point) {
    *value = text_is(text, "nan") ? NAN : INFINITY;
    return text_is_any(text, "nan|inf|infinity");
  }
  int64_t exponent = 0;
  /* Fortran writes D for E. */
  if (at < end && !(text_is_any((struct text){at, 1}, "e|d") &&
                    parse_exponent((struct text){at + 1, (size_t)(end - at - 1)}, &exponent)))
    return false;
  if (is_long || !scale_quickly(digits, exponent - decimals, value))
    *value = scale_exactly((struct text){text.start, (size_t)(at - text.start)}, exponent);
  return true;
}

bool parse_real(struct text text, double *value) {
  bool negative = text.length > 0 && text.start[0] == '-';
  bool has_sign = negative || (text.length > 0 && text.start[0] == '+');
  if (!parse_unsigned_real((struct text){text.start + has_sign, text.length - has_sign}, value))
    return false;
  *value = negative ? -*value : *value;
  return true;
}

bool parse_whole(struct text text, int64_t *id) {
  if (parse_id(text, id))
    return true;
  const char *end = text.start + text.length;
  bool negative = text.length > 0 && text.start[0] == '-';
  const char *first = text.start + negative;
  const char *point = NULL;
  const char *at = first;
  for (; at < end && (is_digit(*at) || (*at == '.' && !point)); at++)
    point = *at == '.' ? at : point;
  int64_t whole_digits = (point ? point : at) - first;
  if (whole_digits == 0 || (*first == '0' && whole_digits > 1) || (at == end && !point) ||
      (at < end && !((*at | 0x20) == 'e' &&
                     parse_exponent((struct text){at + 1, (size_t)(end - at - 1)}, &whole_digits))))
    return false;
  int64_t value = 0;
  for (const char *next = first; next < at || (whole_digits > 0 && value > 0); whole_digits--) {
    next += next == point;
    int digit = next < at ? *next++ - '0' : 0;
    if (whole_digits <= 0 ? digit != 0
                          : __builtin_mul_overflow(value, 10, &value) ||
                                __builtin_add_overflow(value, digit, &value))
      return false;
  }
  *id = negative ? -value : value;
  return true;
}

bool is_missing(struct text text) {
  return text.length == 0 || (text.length <= 4 && !is_digit(text.start[text.length - 1]) &&
                              text_is_any(text, "na|n/a|#n/a|<na>|nan|null|none|\\n|-|?"));
}

bool parse_weight(struct text text, double *value) {
  text = is_dictionary(text) ? dictionary_weight(text) : text;
  if (parse_real(text, value))
    return true;
  *value = NAN;
  return is_missing(text);
}
