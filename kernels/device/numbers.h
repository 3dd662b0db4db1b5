/* Copying numbers into an array of another type. */
#pragma once

#include "kernels/device/operations.h"
#include "spate/arrays.h"

/* INT32, INT64, FLOAT32 or FLOAT64; or, to be read, UINT32. */
struct numbers {
  char *first;
  uint64_t stride; /* in bytes */
  spate_type type;
};

PORTABLE uint64_t number_bytes(spate_type type) {
  return type == SPATE_TYPE_INT64 || type == SPATE_TYPE_FLOAT64 ? 8 : 4;
}

PORTABLE struct numbers packed_numbers(void *array, spate_type type) {
  struct numbers numbers = {(char *)array, number_bytes(type), type};
  return numbers;
}

PORTABLE struct numbers numbers_from(struct numbers numbers, uint64_t i) {
  numbers.first += i * numbers.stride;
  return numbers;
}

PORTABLE void put_real(struct numbers to, uint64_t i, double value) {
  char *place = to.first + i * to.stride;
  if (to.type == SPATE_TYPE_FLOAT64)
    *(double *)place = value;
  else
    *(float *)place = (float)value;
}

PORTABLE void put_integer(struct numbers to, uint64_t i, int64_t value) {
  char *place = to.first + i * to.stride;
  if (to.type == SPATE_TYPE_INT32)
    *(int32_t *)place = (int32_t)value;
  else if (to.type == SPATE_TYPE_INT64)
    *(int64_t *)place = value;
  else
    put_real(to, i, (double)value);
}

/* UINT32_MAX stands for none, and becomes -1. */
PORTABLE void put_index(struct numbers to, uint64_t i, uint32_t value) {
  put_integer(to, i, (int64_t)(uint32_t)(value + 1) - 1);
}

/* Reals go only to reals. */
struct convert_numbers_args {
  struct numbers from;
  struct numbers to;
  bool are_masks; /* then UINT32_MAX is a number like any other */
};

OPERATION(convert_numbers, i) {
  const char *place = args->from.first + i * args->from.stride;
  if (args->are_masks)
    put_integer(args->to, i, *(const uint32_t *)place);
  else if (args->from.type == SPATE_TYPE_UINT32)
    put_index(args->to, i, *(const uint32_t *)place);
  else if (args->from.type == SPATE_TYPE_INT32)
    put_integer(args->to, i, *(const int32_t *)place);
  else if (args->from.type == SPATE_TYPE_INT64)
    put_integer(args->to, i, *(const int64_t *)place);
  else if (args->from.type == SPATE_TYPE_FLOAT32)
    put_real(args->to, i, *(const float *)place);
  else
    put_real(args->to, i, *(const double *)place);
}
