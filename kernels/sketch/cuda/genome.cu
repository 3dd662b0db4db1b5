#include "kernels/device/cuda/runtime.cuh"
#include "kernels/sketch/genome.h"

/* Atomics reach a peer natively over NVLink, and not over PCIe. */
static int close_devices(struct device *device) {
  int visible = 0;
  int close = 1;
  (void)cudaGetDeviceCount(&visible);
  for (int peer = 0; peer < visible; peer++) {
    int linked = 0;
    if (peer != device->ordinal)
      (void)cudaDeviceGetP2PAttribute(&linked, cudaDevP2PAttrNativeAtomicSupported, device->ordinal,
                                      peer);
    close += linked;
  }
  return close * device->sharers;
}

static void join_thread(struct device *device) {
  (void)cudaSetDevice(device->ordinal);
}

const struct genome_operations cuda_genome_operations = {
    &cuda_sketch_operations,
    &cuda_count_operations,
    &cuda_select_operations,
    close_devices,
    join_thread,
};
