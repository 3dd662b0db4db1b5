/* A warp is 32 threads, its lanes, that run in step and can read each other's registers. */
#pragma once

#include "base/bitset.h"

#define DEVICE static __device__ __forceinline__

static constexpr uint32_t ALL_LANES = UINT32_MAX;

DEVICE uint32_t lane(void) {
  return threadIdx.x & 31;
}

/* Read afresh at each use. Otherwise the compiler computes all that follows from them before the
 * resident kernel's loop, for every stage at once, and has to keep it in local memory. */
#define SPECIAL_REGISTER(function, name)                                                           \
  DEVICE uint32_t function(void) {                                                                 \
    uint32_t value;                                                                                \
    asm volatile("mov.u32 %0, %%" name ";" : "=r"(value));                                         \
    return value;                                                                                  \
  }
SPECIAL_REGISTER(block_thread, "tid.x")
SPECIAL_REGISTER(block_threads, "ntid.x")

/* Neighbouring warps are on different multiprocessors, so that a little work spreads widely. */
DEVICE uint32_t grid_warp(void) {
  return (block_thread() >> 5) * gridDim.x + blockIdx.x;
}

DEVICE uint32_t grid_warps(void) {
  return (block_threads() >> 5) * gridDim.x;
}

DEVICE uint32_t grid_thread(void) {
  return grid_warp() * 32 + lane();
}

DEVICE uint32_t grid_threads(void) {
  return block_threads() * gridDim.x;
}

/* A pointer read from shared memory would otherwise be used with slower, generic instructions. */
template <typename T> DEVICE T *in_global(T *pointer) {
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

template <typename T> DEVICE T from_lane(T value, uint32_t source) {
  return __shfl_sync(ALL_LANES, value, (int)source);
}

DEVICE uint32_t lanes_where(bool condition) {
  return __ballot_sync(ALL_LANES, condition);
}

/* The sum over this lane and the lower ones. */
DEVICE uint32_t running_sum(uint32_t value) {
#pragma unroll
  for (uint32_t distance = 1; distance < 32; distance *= 2) {
    uint32_t lower = __shfl_up_sync(ALL_LANES, value, distance);
    value += lane() >= distance ? lower : 0;
  }
  return value;
}

/* Gives each lane `count` consecutive places, with one atomic for the warp. */
DEVICE uint32_t reserve_places(uint32_t *cursor, uint32_t count) {
  uint32_t end = running_sum(count);
  uint32_t start = 0;
  if (lane() == 31 && end)
    start = atomicAdd(in_global(cursor), end);
  return from_lane(start, 31) + end - count;
}
