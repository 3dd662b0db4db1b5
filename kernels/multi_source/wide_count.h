/* Counts of shortest paths. */
#pragma once

#include "kernels/shard/edges.h"

/* value * 2^(256 * scale). Path counts pass a double's range on a grid of side 520, and differ by
 * as much within one level, so each has its own scale. */
struct __attribute__((aligned(16))) wide_count {
  double value;
  int32_t scale;
  bit_id id; /* a vertex that goes with it */
};

#define SCALE_STEP 0x1p256

/* Values lie between 1 and SCALE_STEP, so a term two scales down is below the rounding. */
PORTABLE void add_wide(struct wide_count *sum, struct wide_count term) {
  if (sum->value == 0 || term.scale > sum->scale) {
    sum->value = term.scale == sum->scale + 1 ? sum->value / SCALE_STEP : 0;
    sum->scale = term.scale;
  }
  if (term.scale >= sum->scale - 1)
    sum->value += term.scale == sum->scale ? term.value : term.value / SCALE_STEP;
}

PORTABLE struct wide_count normalised(double value, int32_t scale, bit_id id) {
  int32_t shift = value >= SCALE_STEP ? 1 : value < 1 ? -1 : 0;
  struct wide_count count = {value, scale + shift, id};
  if (shift)
    count.value *= shift > 0 ? 1 / SCALE_STEP : SCALE_STEP;
  return count;
}

/* For a part of the whole. */
PORTABLE double wide_ratio(struct wide_count part, struct wide_count whole) {
  double ratio = part.value / whole.value;
  for (int32_t scale = part.scale; scale < whole.scale && ratio > 0; scale++)
    ratio /= SCALE_STEP;
  return ratio;
}
