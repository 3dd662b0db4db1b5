/* Weights, which are the doubles that the user gave.
 *
 * They are held in 32-bit words, so that they travel and sort as ids and kinds do. If every weight
 * of a graph is exact in a float, each takes one word. Otherwise all are *wide*: the upper half of
 * a double takes the float's place, and the lower half lies in a second array. Either way the first
 * word starts with the sign, and magnitudes order as the words do. */
#pragma once

#include <math.h>

#include "base/portable.h"

struct weights {
  uint32_t *upper; /* NULL if there are no weights */
  uint32_t *lower; /* NULL unless they are wide */
};

#define WEIGHT_SIGN 0x80000000U

/* Both words of a weight. The lower means nothing unless it is wide. */
typedef uint64_t weight_bits;

PORTABLE bool needs_wide(double weight) {
  return ((float)weight != weight) & !isnan(weight);
}

PORTABLE double weight_value(weight_bits bits, bool is_wide) {
  return is_wide ? double_of_bits(bits) : float_of_bits((uint32_t)(bits >> 32));
}

PORTABLE weight_bits weight_bits_at(struct weights weights, uint64_t i) {
  return (uint64_t)weights.upper[i] << 32 | (weights.lower ? weights.lower[i] : 0);
}

PORTABLE double weight_at(struct weights weights, uint64_t i) {
  return weight_value(weight_bits_at(weights, i), weights.lower);
}

/* Rounds it unless they are wide. */
PORTABLE void put_weight(struct weights weights, uint64_t i, double weight) {
  if (weights.lower)
    weights.lower[i] = (uint32_t)bits_of_double(weight);
  weights.upper[i] =
      weights.lower ? (uint32_t)(bits_of_double(weight) >> 32) : bits_of_float((float)weight);
}

PORTABLE void put_weights(struct weights weights, const double *values, uint64_t count) {
  for (uint64_t i = 0; i < count; i++)
    put_weight(weights, i, values[i]);
}

PORTABLE struct weights weights_from(struct weights weights, uint64_t first) {
  struct weights rest = {weights.upper ? weights.upper + first : NULL,
                         weights.lower ? weights.lower + first : NULL};
  return rest;
}

/* An order that is total, so that the least does not depend on who comes first: -0 is below 0, and
 * not-a-number below everything, as the least of some weights is unknown if one is. The upper half
 * alone orders weights that are not wide. */
PORTABLE uint64_t weight_rank(weight_bits bits, bool is_wide) {
  return isnan(weight_value(bits, is_wide)) ? 0 : bits >> 63 ? ~bits : bits | 1ULL << 63;
}

PORTABLE double weight_of_rank(uint64_t rank, bool is_wide) {
  return weight_value(rank == 0    ? UINT64_MAX >> 1
                      : rank >> 63 ? rank ^ 1ULL << 63
                                   : ~rank,
                      is_wide);
}
