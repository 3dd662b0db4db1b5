/* The GPU's loop over an operation's items. See operations.h. */
#pragma once

#include "kernels/device/cuda/runtime.cuh"
#include "kernels/device/operations.h"

enum { ITEM_THREADS = 256, MOST_ITEM_BLOCKS = 1 << 22 };

#define DEFINE_OPERATION(name)                                                                     \
  static __global__ void name##_kernel(const __grid_constant__ name##_args args, uint64_t count) { \
    uint64_t stride = (uint64_t)gridDim.x * ITEM_THREADS;                                          \
    for (uint64_t i = (uint64_t)blockIdx.x * ITEM_THREADS + threadIdx.x; i < count; i += stride)   \
      name##_at(&args, i);                                                                         \
  }                                                                                                \
  void cuda_##name(struct device *device, const name##_args *args, uint64_t count) {               \
    unsigned blocks = (unsigned)min_u64(divide_up(count, ITEM_THREADS), MOST_ITEM_BLOCKS);         \
    if (blocks)                                                                                    \
      name##_kernel<<<blocks, ITEM_THREADS, 0, stream_of(device)>>>(*args, count);                 \
  }
