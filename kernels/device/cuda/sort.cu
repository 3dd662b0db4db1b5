/* Radix sort and prefix sum, by CUB. Each is called twice: first to size its workspace. */
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cuda/std/functional>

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

/* CUB's scan counts in an int in CUDA 12.4, so a long array goes in pieces. */
static spate_status scan(struct device *device, uint64_t *values, uint64_t count) {
  const uint64_t piece = 1 << 30;
  uint64_t before = 0;
  for (uint64_t done = 0; done < count; done += piece) {
    uint64_t *start = values + done;
    int items = (int)min_u64(piece, count - done);
    bool continues = done + piece < count;
    uint64_t last = 0;
    if (continues)
      TRY(device_download(device, &last, start + items - 1, sizeof last));
    TRY(with_workspace(device, [&](void *workspace, size_t &bytes) {
      return cub::DeviceScan::ExclusiveScan(workspace, bytes, start, start,
                                            cuda::std::plus<uint64_t>(), before, items,
                                            stream_of(device));
    }));
    if (continues)
      TRY(device_download(device, &before, start + items - 1, sizeof before));
    before += last;
  }
  return SPATE_OK;
}

const struct sort_operations cuda_sort_operations = {sort, scan};
