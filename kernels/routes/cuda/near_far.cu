#include "kernels/device/cuda/runtime.cuh"
#include "kernels/routes/near_far.h"

#define BLOCK_FUNCTION static __device__ __forceinline__

/* More and smaller blocks are slower, as their frontiers then crowd the cache. */
enum { BLOCK_THREADS = 1024, FRONT_OFFERS = 1024, AIMED_ROUNDS = 16 };

BLOCK_FUNCTION uint32_t block_thread(void) {
  return threadIdx.x;
}

BLOCK_FUNCTION uint32_t block_size(void) {
  return BLOCK_THREADS;
}

BLOCK_FUNCTION void block_barrier(void) {
  __syncthreads();
}

/* A pointer that was kept in shared memory would otherwise be a generic one. */
BLOCK_FUNCTION void *in_slot(void *memory) {
  __builtin_assume(__isGlobal(memory));
  return memory;
}

BLOCK_FUNCTION uint32_t block_add(uint32_t *counter) {
  return atomicAdd(counter, 1);
}

BLOCK_FUNCTION uint32_t block_lower_u32(uint32_t *target, uint32_t value) {
  return atomicMin(target, value);
}

BLOCK_FUNCTION uint64_t block_lower_u64(uint64_t *target, uint64_t value) {
  return atomicMin((unsigned long long *)target, value);
}

#include "kernels/routes/near_far_routes.h"

template <enum measure measure>
static __global__ void __launch_bounds__(BLOCK_THREADS, 1)
    near_far_kernel(const __grid_constant__ struct near_far_args args) {
  __shared__ struct near_far search;
  work_in_slot(&args, &search, blockIdx.x, measure);
}

static void (*const kernels[])(struct near_far_args) = {
    near_far_kernel<BY_HOPS>, near_far_kernel<BY_SINGLE>, near_far_kernel<BY_DOUBLE>,
    near_far_kernel<BY_WIDE>};

void cuda_near_far(struct device *device, const struct near_far_args *args, uint64_t count) {
  kernels[args->measure]<<<(unsigned)count, BLOCK_THREADS, 0, stream_of(device)>>>(*args);
}
