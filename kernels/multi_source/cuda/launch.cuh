/* Kernels that loop over their work, on as many blocks as run at once. */
#pragma once

#include "kernels/device/cuda/items.cuh"
#include "kernels/shard/cuda/warp_rows.cuh"

template <typename Kernel>
static uint32_t resident_blocks(const struct device *device, Kernel kernel, uint32_t threads) {
  int blocks = 0;
  (void)cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, (int)threads, 0);
  return max_u32((uint32_t)blocks, 1) * device->processors;
}

template <typename... Parameters, typename... Arguments>
static void fill_device(struct device *device, void (*kernel)(Parameters...),
                        const Arguments &...arguments) {
  uint32_t blocks = resident_blocks(device, kernel, ITEM_THREADS);
  kernel<<<blocks, ITEM_THREADS, 0, stream_of(device)>>>(arguments...);
}
