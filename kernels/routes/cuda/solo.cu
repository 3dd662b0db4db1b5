/* A crew is a block. */
#include "kernels/device/cuda/runtime.cuh"
#include "kernels/routes/solo.h"

#define CREW_FUNCTION static __device__ __forceinline__

/* More and smaller crews are slower, as their frontiers then crowd the cache. */
enum { CREW_THREADS = 1024, FRONT_OFFERS = 1024, AIMED_ROUNDS = 16 };

CREW_FUNCTION uint32_t crew_member(void) {
  return threadIdx.x;
}

CREW_FUNCTION uint32_t crew_size(void) {
  return CREW_THREADS;
}

CREW_FUNCTION void crew_barrier(void) {
  __syncthreads();
}

/* A pointer that was kept in shared memory would otherwise be a generic one. */
CREW_FUNCTION void *in_slot(void *memory) {
  __builtin_assume(__isGlobal(memory));
  return memory;
}

CREW_FUNCTION uint32_t crew_add(uint32_t *counter) {
  return atomicAdd(counter, 1);
}

CREW_FUNCTION uint32_t crew_lower_u32(uint32_t *target, uint32_t value) {
  return atomicMin(target, value);
}

CREW_FUNCTION uint64_t crew_lower_u64(uint64_t *target, uint64_t value) {
  return atomicMin((unsigned long long *)target, value);
}

#include "kernels/routes/solo_search.h"

template <enum measure measure>
static __global__ void __launch_bounds__(CREW_THREADS, 1)
    solo_kernel(const __grid_constant__ struct run_solos_args args) {
  __shared__ struct solo solo;
  work_in_slot(&args, &solo, blockIdx.x, measure);
}

static void (*const kernels[])(struct run_solos_args) = {
    solo_kernel<BY_HOPS>, solo_kernel<BY_SINGLE>, solo_kernel<BY_DOUBLE>, solo_kernel<BY_WIDE>};

void cuda_run_solos(struct device *device, const struct run_solos_args *args, uint64_t count) {
  kernels[args->measure]<<<(unsigned)count, CREW_THREADS, 0, stream_of(device)>>>(*args);
}
