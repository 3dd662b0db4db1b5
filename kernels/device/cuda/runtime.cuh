/* What every CUDA file needs of the runtime. */
#pragma once

#include <cuda_runtime.h>

#include "kernels/device/tables.h"

static inline cudaStream_t stream_of(const struct device *device) {
  return static_cast<cudaStream_t>(device->stream);
}

static inline spate_status check_cuda(cudaError_t code, const char *file, int line) {
  if (code == cudaSuccess)
    return SPATE_OK;
  (void)cudaGetLastError(); /* so that it is reported once */
  if (code == cudaErrorNoKernelImageForDevice)
    return FAIL(SPATE_ERROR_DEVICE, "this build has no code for this GPU; configure it with the "
                                    "card's compute capability in -DCMAKE_CUDA_ARCHITECTURES");
  return FAIL(code == cudaErrorMemoryAllocation ? SPATE_ERROR_MEMORY : SPATE_ERROR_DEVICE,
              "CUDA failed: %s (%s:%d)", cudaGetErrorString(code), file, line);
}

#define TRY_CUDA(call) TRY(check_cuda(call, __FILE__, __LINE__))
