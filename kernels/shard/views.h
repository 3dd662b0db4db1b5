/* From a caller's arrays, of any type and stride, to the 32-bit arrays of a batch. The caller may
 * change them at any time, so each number is read once, and checked before it is used. */
#pragma once

#include "base/weights.h"
#include "kernels/device/operations.h"
#include "spate/arrays.h"

PORTABLE bool is_real_type(spate_type type) {
  return type == SPATE_TYPE_FLOAT32 || type == SPATE_TYPE_FLOAT64;
}

/* A negative number gives 2^63 or more. */
PORTABLE uint64_t integer_in(const spate_array *array, uint64_t i) {
  int64_t at = (int64_t)i * array->stride;
  switch (array->type) {
  case SPATE_TYPE_INT8:
    return (uint64_t)((const int8_t *)array->data)[at];
  case SPATE_TYPE_INT16:
    return (uint64_t)((const int16_t *)array->data)[at];
  case SPATE_TYPE_INT32:
    return (uint64_t)((const int32_t *)array->data)[at];
  case SPATE_TYPE_UINT8:
    return ((const uint8_t *)array->data)[at];
  case SPATE_TYPE_UINT16:
    return ((const uint16_t *)array->data)[at];
  case SPATE_TYPE_UINT32:
    return ((const uint32_t *)array->data)[at];
  default:
    return ((const uint64_t *)array->data)[at];
  }
}

PORTABLE double real_in(const spate_array *array, uint64_t i) {
  int64_t at = (int64_t)i * array->stride;
  if (array->type == SPATE_TYPE_FLOAT64)
    return ((const double *)array->data)[at];
  if (array->type == SPATE_TYPE_FLOAT32)
    return ((const float *)array->data)[at];
  return array->type == SPATE_TYPE_UINT64 ? (double)integer_in(array, i)
                                          : (double)(int64_t)integer_in(array, i);
}

enum { CHECKSUM_SLOTS = 256 };

/* What a sweep finds in one array. Starts as all zeros. */
struct view_findings {
  uint64_t checksums[CHECKSUM_SLOTS];
  uint64_t inverted_fault; /* the complement of the first position whose number is refused */
  uint32_t highest;
  uint32_t has_wide; /* weights */
};

/* A term of the checksum, in the operations that vector units have. */
PORTABLE uint64_t checksum_term(uint32_t value, uint32_t position) {
  uint32_t key = position * 0x9E3779B1U;
  return (uint64_t)(value + key) * (uint32_t)((value ^ key >> 15) << 1 | 1);
}

/* Over `count` numbers from `first`. One that is refused gives 0. */
struct decode_view_args {
  spate_array array;

  uint64_t limit; /* above every sound number; at most 2^32 */
  uint64_t first;
  const uint32_t *table; /* optional: what each number stands for */
  uint32_t *to;          /* optional */
  struct view_findings *findings;
};

/* Takes every `step`-th number of a range. */
PORTABLE void decode_view_range(const struct decode_view_args *args, uint64_t begin, uint64_t end,
                                uint64_t step) {
  uint64_t checksum = 0;
  uint32_t highest = 0;
  for (uint64_t i = begin; i < end; i += step) {
    uint64_t position = args->first + i;
    uint64_t value = integer_in(&args->array, position);
    bool is_sound = value < args->limit;
    if (!is_sound && atomic_read_u64(&args->findings->inverted_fault) < ~position)
      atomic_max_u64(&args->findings->inverted_fault, ~position);
    uint32_t number = is_sound ? (uint32_t)value : 0;
    checksum += checksum_term(number, (uint32_t)position);
    highest = max_u32(highest, number);
    if (args->to)
      args->to[i] = args->table && is_sound ? args->table[number] : number;
  }
  atomic_add_u64(&args->findings->checksums[begin % CHECKSUM_SLOTS], checksum);
  atomic_raise_u32(&args->findings->highest, highest);
}

DECLARE_OPERATION(decode_view)

/* Likewise. No weight is refused here. */
struct decode_weights_args {
  spate_array array;
  uint64_t first;
  struct weights to; /* optional */
  struct view_findings *findings;
};

PORTABLE uint64_t weight_checksum_term(double weight, uint32_t position) {
  uint64_t bits = bits_of_double(weight);
  return checksum_term((uint32_t)(bits >> 32), position) + checksum_term((uint32_t)bits, ~position);
}

PORTABLE void decode_weights_range(const struct decode_weights_args *args, uint64_t begin,
                                   uint64_t end, uint64_t step) {
  uint64_t checksum = 0;
  uint32_t has_wide = 0;
  for (uint64_t i = begin; i < end; i += step) {
    double weight = real_in(&args->array, args->first + i);
    checksum += weight_checksum_term(weight, (uint32_t)(args->first + i));
    has_wide |= needs_wide(weight);
    if (args->to.upper)
      put_weight(args->to, i, weight);
  }
  atomic_add_u64(&args->findings->checksums[begin % CHECKSUM_SLOTS], checksum);
  atomic_raise_u32(&args->findings->has_wide, has_wide);
}

DECLARE_OPERATION(decode_weights)

/* Per run of offsets, which must start at 0, never fall, and stay within the entries. */
enum { OFFSETS_PER_RUN = 64 };

struct check_offsets_args {
  spate_array offsets;
  uint64_t entries;
  struct view_findings *findings;
};

OPERATION(check_offsets, run) {
  uint64_t begin = run * OFFSETS_PER_RUN;
  uint64_t before = begin ? integer_in(&args->offsets, begin - 1) : 0;
  uint64_t checksum = 0;
  for (uint64_t i = begin; i < min_u64(begin + OFFSETS_PER_RUN, args->offsets.count); i++) {
    uint64_t offset = integer_in(&args->offsets, i);
    if (offset < before || offset > (i ? args->entries : 0)) {
      atomic_max_u64(&args->findings->inverted_fault, ~i);
      return;
    }
    checksum += checksum_term((uint32_t)offset, (uint32_t)i) + (offset >> 32);
    before = offset;
  }
  atomic_add_u64(&args->findings->checksums[run % CHECKSUM_SLOTS], checksum);
}

/* Over `count` entries from `first`: each one's row. Whatever the offsets hold, that is a row. */
struct expand_offsets_args {
  spate_array offsets; /* of one row or more */
  uint64_t first;
  const uint32_t *table; /* optional; or else the rows count up from `first_vertex` */
  uint32_t first_vertex;
  uint32_t *to;
};

/* The first row from `row` on that ends after the entry, or else the last. */
PORTABLE uint64_t row_holding(const spate_array *offsets, uint64_t row, uint64_t entry) {
  uint64_t last = offsets->count - 2;
  uint64_t leap = 1;
  for (; row + leap <= last && integer_in(offsets, row + leap) <= entry; leap *= 2)
    row += leap;
  for (leap /= 2; leap > 0; leap /= 2)
    if (row + leap <= last && integer_in(offsets, row + leap) <= entry)
      row += leap;
  return row;
}

PORTABLE void expand_offsets_range(const struct expand_offsets_args *args, uint64_t begin,
                                   uint64_t end) {
  for (uint64_t i = begin, row = 0; i < end;) {
    row = row_holding(&args->offsets, row, args->first + i);
    uint32_t vertex = args->table ? args->table[row] : args->first_vertex + (uint32_t)row;
    uint64_t row_end = max_u64(integer_in(&args->offsets, row + 1), args->first + i + 1);
    for (uint64_t stop = min_u64(row_end - args->first, end); i < stop; i++)
      args->to[i] = vertex;
  }
}

DECLARE_OPERATION(expand_offsets)
