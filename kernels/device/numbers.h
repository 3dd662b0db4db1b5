/* Copying numbers into an array of another type, or picking some of them. */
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

enum { MOST_PICKED_COLUMNS = 3 };

/* A value of four bytes is in the lower half. */
struct picked_row {
  uint64_t row;
  uint64_t values[MOST_PICKED_COLUMNS];
};

/* Per row: lists it, in any order, unless its first value has the bits of `none`. Once more than
 * `most` have been counted, the list is of no use and the count stops. */
struct pick_rows_args {
  struct numbers columns[MOST_PICKED_COLUMNS]; /* the last ones may be left out */
  uint64_t none;
  uint32_t most;
  uint32_t *count;
  struct picked_row *picked;
};

PORTABLE uint64_t number_bits(struct numbers from, uint64_t i) {
  const char *place = from.first + i * from.stride;
  uint64_t wide = 0;
  uint32_t narrow = 0;
  if (number_bytes(from.type) == sizeof wide)
    memcpy(&wide, __builtin_assume_aligned(place, sizeof wide), sizeof wide);
  else
    memcpy(&narrow, __builtin_assume_aligned(place, sizeof narrow), sizeof narrow);
  return wide | narrow;
}

OPERATION(pick_rows, row) {
  if (number_bits(args->columns[0], row) == args->none || atomic_read_u32(args->count) > args->most)
    return;
  uint32_t place = atomic_add_u32(args->count, 1);
  if (place >= args->most)
    return;
  struct picked_row picked = {row, {0}};
  for (int c = 0; c < MOST_PICKED_COLUMNS && args->columns[c].first; c++)
    picked.values[c] = number_bits(args->columns[c], row);
  args->picked[place] = picked;
}
