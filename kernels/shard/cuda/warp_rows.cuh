/* For a warp that takes over the longer rows of its lanes, one after another. */
#pragma once

#include "kernels/device/cuda/warp.cuh"
#include "kernels/shard/shard_view.h"

DEVICE struct arc_range row_from_lane(struct arc_range row, uint32_t source) {
  return {from_lane(row.begin, source), from_lane(row.length, source)};
}
