/* A GPU as a device. The runtime keeps the fault of a call whose result is not read until
 * cudaGetLastError, which every wait asks. */
#include <stdio.h>
#include <string.h>

#include "base/fault.h"
#include "kernels/device/cuda/driver.cuh"
#include "kernels/device/cuda/ranges.cuh"
#include "kernels/device/gpu.h"

/* A failed allocation is the caller's to report, so it must not resurface at the next wait. */
static void *unless_failed(cudaError_t code, void *made) {
  if (code == cudaSuccess)
    return made;
  if (code == cudaErrorMemoryAllocation)
    (void)cudaGetLastError();
  return NULL;
}

static void *allocate(struct device *, uint64_t bytes) {
  void *memory = NULL;
  cudaError_t code = cudaMalloc(&memory, bytes);
  return unless_failed(code, memory);
}

static void *allocate_staging(struct device *, uint64_t bytes) {
  void *memory = NULL;
  cudaError_t code = cudaHostAlloc(&memory, bytes, cudaHostAllocMapped);
  return unless_failed(code, memory);
}

static void release(struct device *, void *memory) {
  (void)cudaFree(memory);
}

static void release_staging(struct device *device, void *memory) {
  (void)cudaStreamSynchronize(stream_of(device));
  (void)cudaFreeHost(memory);
}

static uint64_t free_bytes(struct device *device) {
  size_t available = 0;
  size_t total = 0;
  (void)cudaMemGetInfo(&available, &total);
  return available / (size_t)device->sharers;
}

static void fill(struct device *device, void *to, int byte, uint64_t bytes) {
  if (bytes)
    (void)cudaMemsetAsync(to, byte, bytes, stream_of(device));
}

static void copy(struct device *device, void *to, const void *from, uint64_t bytes) {
  if (bytes)
    (void)cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_of(device));
}

static spate_status report_faults(void) {
  TRY_CUDA(fault_strikes("cuda") ? cudaErrorLaunchFailure : cudaGetLastError());
  return SPATE_OK;
}

static spate_status wait_until_idle(struct device *device) {
  TRY_CUDA(cudaStreamSynchronize(stream_of(device)));
  return report_faults();
}

static spate_status poll_idle(struct device *device, bool *idle) {
  cudaError_t code = cudaStreamQuery(stream_of(device));
  *idle = code != cudaErrorNotReady;
  if (!*idle)
    return SPATE_OK;
  TRY_CUDA(code);
  return report_faults();
}

static void *create_mark(struct device *) {
  cudaEvent_t event = NULL;
  cudaError_t code = cudaEventCreate(&event);
  return unless_failed(code, event);
}

static void release_mark(struct device *, void *mark) {
  (void)cudaEventDestroy(static_cast<cudaEvent_t>(mark));
}

static void set_mark(struct device *device, void *mark) {
  (void)cudaEventRecord(static_cast<cudaEvent_t>(mark), stream_of(device));
}

static double seconds_between(struct device *, void *earlier, void *later) {
  float milliseconds = 0;
  (void)cudaEventElapsedTime(&milliseconds, static_cast<cudaEvent_t>(earlier),
                             static_cast<cudaEvent_t>(later));
  return 1e-3 * milliseconds;
}

static void close_device(struct device *device) {
  (void)cudaStreamDestroy(stream_of(device));
}

static const struct memory_operations memory_operations = {
    allocate,
    allocate_staging,
    release,
    release_staging,
    free_bytes,
    fill,
    copy,
    wait_until_idle,
    poll_idle,
    create_mark,
    release_mark,
    set_mark,
    seconds_between,
    close_device,
};

int cuda_device_count(const char **why_none) {
  int count = 0;
  cudaError_t code = cudaGetDeviceCount(&count);
  (void)cudaGetLastError();
  *why_none = code == cudaSuccess ? "no GPU is visible" : cudaGetErrorString(code);
  return code == cudaSuccess ? count : 0;
}

void cuda_versions(int *runtime, int *driver) {
  *runtime = CUDART_VERSION;
  if (cudaDriverGetVersion(driver) != cudaSuccess)
    *driver = 0;
}

/* The runtime cannot restore "no device": it calls that device 0, and setting it would take memory
 * on another rank's card. So the driver is asked. */
void *cuda_swap_context(void *driver_context) {
  CUcontext before = NULL;
  (void)driver().cuCtxGetCurrent(&before);
  if (before != driver_context)
    (void)driver().cuCtxSetCurrent(static_cast<CUcontext>(driver_context));
  return before;
}

static spate_status open_device(struct device *device, int ordinal) {
  cudaDeviceProp properties;
  cudaStream_t stream;
  TRY_CUDA(cudaSetDevice(ordinal));
  TRY_CUDA(cudaGetDeviceProperties(&properties, ordinal));
  TRY_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  memset(device, 0, sizeof *device);
  device->memory = &memory_operations;
  device->sort = &cuda_sort_operations;
  device->genome = &cuda_genome_operations;
  device->gpu = &cuda_gpu_operations;
  device->is_gpu = true;
  device->ordinal = ordinal;
  device->stream = stream;
  snprintf(device->name, sizeof device->name, "%s", properties.name);
  memcpy(device->uuid, properties.uuid.bytes, sizeof device->uuid);
  device->cache_bytes = (uint32_t)properties.l2CacheSize;
  device->processors = (uint32_t)properties.multiProcessorCount;
  device->features =
      (uint64_t)(10 * properties.major + properties.minor) << 32 | device->processors;
  device->sharers = 1;
  device->granule_bytes = range_granule(ordinal);
  return SPATE_OK;
}

spate_status cuda_device_open(struct device *device, int ordinal) {
  void *callers = cuda_swap_context(NULL);
  spate_status status = open_device(device, ordinal);
  device->driver_context = cuda_swap_context(callers);
  return status;
}
