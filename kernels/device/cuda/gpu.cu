/* Streams, launch graphs and CUDA IPC. */
#include "kernels/device/gpu.h"

#include <string.h>

#include "kernels/device/cuda/ranges.cuh"

static void release_stream(void *, void *stream, uint64_t) {
  (void)cudaStreamDestroy(static_cast<cudaStream_t>(stream));
}

static spate_status create_stream(struct pool *pool, void **stream) {
  TRY_CUDA(cudaStreamCreateWithFlags((cudaStream_t *)stream, cudaStreamNonBlocking));
  return pool_adopt(pool, *stream, 0, release_stream, NULL);
}

static void follow_mark(struct device *device, void *mark) {
  (void)cudaStreamWaitEvent(stream_of(device), static_cast<cudaEvent_t>(mark));
}

static spate_status wait_for_all_streams(void) {
  TRY_CUDA(cudaDeviceSynchronize());
  return SPATE_OK;
}

/* Relaxed, so that the application's other threads may go on calling CUDA. */
static spate_status begin_graph(struct device *device) {
  TRY_CUDA(cudaStreamBeginCapture(stream_of(device), cudaStreamCaptureModeRelaxed));
  return SPATE_OK;
}

static void release_graph(void *, void *graph, uint64_t) {
  (void)cudaGraphExecDestroy(static_cast<cudaGraphExec_t>(graph));
}

static spate_status end_graph(struct device *device, struct pool *pool, void **graph) {
  cudaGraph_t captured;
  TRY_CUDA(cudaStreamEndCapture(stream_of(device), &captured));
  cudaError_t code = cudaGraphInstantiate((cudaGraphExec_t *)graph, captured);
  (void)cudaGraphDestroy(captured);
  TRY_CUDA(code);
  return pool_adopt(pool, *graph, 0, release_graph, NULL);
}

static spate_status run_graph(struct device *device, void *graph) {
  TRY_CUDA(cudaGraphLaunch(static_cast<cudaGraphExec_t>(graph), stream_of(device)));
  return SPATE_OK;
}

static_assert(sizeof(struct memory_handle) == sizeof(cudaIpcMemHandle_t));

static spate_status export_memory(void *memory, struct memory_handle *handle) {
  cudaIpcMemHandle_t made;
  TRY_CUDA(cudaIpcGetMemHandle(&made, memory));
  memcpy(handle, &made, sizeof made);
  return SPATE_OK;
}

static void release_import(void *, void *memory, uint64_t) {
  if (cudaIpcCloseMemHandle(memory) != cudaSuccess) /* its owner may be gone */
    (void)cudaGetLastError();
}

static spate_status import_memory(const struct memory_handle *handle, struct pool *pool,
                                  void **memory) {
  cudaIpcMemHandle_t given;
  memcpy(&given, handle, sizeof given);
  TRY_CUDA(cudaIpcOpenMemHandle(memory, given, cudaIpcMemLazyEnablePeerAccess));
  return pool_adopt(pool, *memory, 0, release_import, NULL);
}

static bool holds(const struct device *device, const void *pointer) {
  cudaPointerAttributes found;
  if (cudaPointerGetAttributes(&found, pointer) != cudaSuccess) {
    (void)cudaGetLastError();
    return false;
  }
  return found.type == cudaMemoryTypeManaged ||
         (found.type == cudaMemoryTypeDevice && found.device == device->ordinal);
}

static spate_status find_address(const struct device *device, struct pci_address *address) {
  TRY_CUDA(cudaDeviceGetPCIBusId(address->text, sizeof address->text, device->ordinal));
  return SPATE_OK;
}

static spate_status has_peer_atomics(const struct device *device, const struct pci_address *peer,
                                     bool *has) {
  int ordinal;
  int is_native;
  if (cudaDeviceGetByPCIBusId(&ordinal, peer->text) != cudaSuccess) {
    (void)cudaGetLastError();
    return FAIL(SPATE_ERROR_DEVICE, "the GPU at %s is not visible to it", peer->text);
  }
  TRY_CUDA(cudaDeviceGetP2PAttribute(&is_native, cudaDevP2PAttrNativeAtomicSupported,
                                     device->ordinal, ordinal));
  *has = is_native;
  return SPATE_OK;
}

const struct gpu_operations cuda_gpu_operations = {
    create_stream,    follow_mark,   wait_for_all_streams, begin_graph,  end_graph,
    run_graph,        export_memory, import_memory,        holds,        find_address,
    has_peer_atomics, reserve_range, back_range,           move_to_host, release_range,
};
