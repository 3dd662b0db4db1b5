/* Radix sort and prefix sum, by CUB. Each is called twice: first to size its workspace. */
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "kernels/device/cuda/runtime.cuh"

template <typename Call> static spate_status with_workspace(struct device *device, Call call) {
  SCOPED_POOL(scratch);
  size_t bytes = 0;
  char *workspace = NULL;
  TRY_CUDA(call(workspace, bytes));
  TRY(DEVICE_ARRAY(device, &scratch, workspace, bytes));
  TRY_CUDA(call(workspace, bytes));
  return device_wait(device);
}

static spate_status sort(struct device *device, struct sort_arrays *arrays, uint64_t count,
                         uint32_t bits) {
  if (count < 2 || bits == 0)
    return SPATE_OK;
  cub::DoubleBuffer<uint64_t> keys(arrays->keys, arrays->spare_keys);
  cub::DoubleBuffer<uint64_t> values(arrays->values, arrays->spare_values);
  TRY(with_workspace(device, [&](void *workspace, size_t &bytes) {
    if (arrays->values)
      return cub::DeviceRadixSort::SortPairs(workspace, bytes, keys, values, count, 0, (int)bits,
                                             stream_of(device));
    return cub::DeviceRadixSort::SortKeys(workspace, bytes, keys, count, 0, (int)bits,
                                          stream_of(device));
  }));
  *arrays = {keys.Current(), keys.Alternate(), values.Current(), values.Alternate()};
  return SPATE_OK;
}

static spate_status scan(struct device *device, uint64_t *values, uint64_t count) {
  if (count == 0)
    return SPATE_OK;
  return with_workspace(device, [&](void *workspace, size_t &bytes) {
    return cub::DeviceScan::ExclusiveSum(workspace, bytes, values, values, count,
                                         stream_of(device));
  });
}

const struct sort_operations cuda_sort_operations = {sort, scan};
