/* Distances by weight, summed in single or double precision. */
#pragma once

#include "base/portable.h"

/* A distance's bits, as a float or a double. None is negative, so they order as the numbers do. */
typedef uint64_t distance_key;
#define NO_KEY UINT64_MAX

PORTABLE distance_key unreached_key(bool single) {
  return single ? 0x7f800000U : 0x7ff0000000000000U;
}

PORTABLE distance_key key_plus(distance_key key, double weight, bool single) {
  return single ? bits_of_float(float_of_bits((uint32_t)key) + (float)weight)
                : bits_of_double(double_of_bits(key) + weight);
}

PORTABLE double key_value(distance_key key, bool single) {
  return single ? float_of_bits((uint32_t)key) : double_of_bits(key);
}
