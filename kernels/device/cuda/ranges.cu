#include "kernels/device/cuda/ranges.cuh"

#include "kernels/device/cuda/driver.cuh"

enum { MOST_NUMA_NODES = 64 };

static spate_status check_driver(CUresult code, const char *place) {
  const char *text = "an unknown error";
  if (code == CUDA_SUCCESS)
    return SPATE_OK;
  (void)driver().cuGetErrorString(code, &text);
  return FAIL(code == CUDA_ERROR_OUT_OF_MEMORY ? SPATE_ERROR_MEMORY : SPATE_ERROR_DEVICE,
              "CUDA could not place the graph's rows %s: %s", place, text);
}

static CUmemAllocationProp memory_at(CUmemLocationType type, int id) {
  CUmemAllocationProp properties = {};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {type, id};
  return properties;
}

/* The attribute is -1 on a host without NUMA, whose one node is 0. */
static int nearest_node(int ordinal) {
  int node = 0;
  (void)driver().cuDeviceGetAttribute(&node, CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID, ordinal);
  return node < 0 ? 0 : node;
}

uint64_t range_granule(int ordinal) {
  int has_ranges = 0;
  (void)driver().cuDeviceGetAttribute(
      &has_ranges, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, ordinal);
  const CUmemAllocationProp both[] = {
      memory_at(CU_MEM_LOCATION_TYPE_DEVICE, ordinal),
      memory_at(CU_MEM_LOCATION_TYPE_HOST_NUMA, nearest_node(ordinal))};
  uint64_t granule = 0;
  for (const CUmemAllocationProp &properties : both) {
    size_t bytes;
    if (!has_ranges || driver().cuMemGetAllocationGranularity(
                           &bytes, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM) != CUDA_SUCCESS)
      return 0;
    granule = max_u64(granule, bytes);
  }
  return granule;
}

void *reserve_range(struct device *device, uint64_t bytes) {
  CUdeviceptr start = 0;
  CUresult code = driver().cuMemAddressReserve(&start, round_up(bytes, device->granule_bytes),
                                               device->granule_bytes, 0, 0);
  return code == CUDA_SUCCESS ? (void *)start : NULL;
}

/* A mapping keeps its memory alive, so the handle goes with its scope. */
struct backing {
  CUmemGenericAllocationHandle handle;
  uint64_t bytes;
  CUresult made;

  /* The node beside the card is the quickest to read, but a large graph needs the others too. */
  backing(const struct device *device, uint64_t wanted, bool on_host)
      : bytes(round_up(wanted, device->granule_bytes)) {
    made = on_host ? create(CU_MEM_LOCATION_TYPE_HOST_NUMA, nearest_node(device->ordinal))
                   : create(CU_MEM_LOCATION_TYPE_DEVICE, device->ordinal);
    for (int node = 0; on_host && made != CUDA_SUCCESS && node < MOST_NUMA_NODES; node++)
      if (create(CU_MEM_LOCATION_TYPE_HOST_NUMA, node) == CUDA_SUCCESS)
        made = CUDA_SUCCESS;
  }
  ~backing() {
    if (made == CUDA_SUCCESS)
      (void)driver().cuMemRelease(handle);
  }
  CUresult create(CUmemLocationType type, int id) {
    CUmemAllocationProp properties = memory_at(type, id);
    return driver().cuMemCreate(&handle, bytes, &properties, 0);
  }
  CUresult map(const struct device *device, void *start) const {
    const CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE, device->ordinal},
                                    CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUresult code =
        made == CUDA_SUCCESS ? driver().cuMemMap((CUdeviceptr)start, bytes, 0, handle, 0) : made;
    if (code != CUDA_SUCCESS)
      return code;
    code = driver().cuMemSetAccess((CUdeviceptr)start, bytes, &access, 1);
    if (code != CUDA_SUCCESS)
      (void)driver().cuMemUnmap((CUdeviceptr)start, bytes);
    return code;
  }
};

spate_status back_range(struct device *device, void *start, uint64_t bytes, bool on_host) {
  return check_driver(backing(device, bytes, on_host).map(device, start),
                      on_host ? "in host memory" : "on the card");
}

/* Unlike cudaFree, unmapping does not promise to wait for the kernels that read the range. */
void release_range(struct device *device, void *memory, uint64_t bytes, uint64_t backed_bytes) {
  (void)cudaDeviceSynchronize();
  if (backed_bytes)
    (void)driver().cuMemUnmap((CUdeviceptr)memory, round_up(backed_bytes, device->granule_bytes));
  (void)driver().cuMemAddressFree((CUdeviceptr)memory, round_up(bytes, device->granule_bytes));
}

/* The copy goes through a second range. Until it is whole, a failure leaves the rows as they were.
 */
spate_status move_to_host(struct device *device, void *start, uint64_t bytes) {
  const backing host(device, bytes, true);
  TRY_CUDA(cudaDeviceSynchronize());
  void *second = reserve_range(device, bytes);
  if (!second)
    return check_driver(CUDA_ERROR_OUT_OF_MEMORY, "in host memory");
  CUresult code = host.map(device, second);
  if (code == CUDA_SUCCESS)
    device_copy(device, second, start, bytes);
  spate_status copied = device_wait(device);
  release_range(device, second, bytes, code == CUDA_SUCCESS ? bytes : 0);
  TRY(copied);
  TRY(check_driver(code, "in host memory"));
  TRY(check_driver(driver().cuMemUnmap((CUdeviceptr)start, host.bytes), "in host memory"));
  /* The chunk is lost if this fails, so no query may follow. */
  return check_driver(host.map(device, start), "in host memory") == SPATE_OK ? SPATE_OK
                                                                             : SPATE_ERROR_DEVICE;
}
