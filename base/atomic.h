/* Relaxed atomics for code that runs under both OpenMP and CUDA. Each returns the old value. */
#pragma once

#include "base/portable.h"

/* The checker does not see that the builtins write through their pointer. */
// NOLINTBEGIN(readability-non-const-parameter)

PORTABLE uint32_t atomic_add_u32(uint32_t *target, uint32_t value) {
  return GPU_OR_CPU(atomicAdd(target, value), __atomic_fetch_add(target, value, __ATOMIC_RELAXED));
}

PORTABLE uint64_t atomic_add_u64(uint64_t *target, uint64_t value) {
  return GPU_OR_CPU(atomicAdd((unsigned long long *)target, value),
                    __atomic_fetch_add(target, value, __ATOMIC_RELAXED));
}

PORTABLE uint32_t atomic_or_u32(uint32_t *target, uint32_t bits) {
  return GPU_OR_CPU(atomicOr(target, bits), __atomic_fetch_or(target, bits, __ATOMIC_RELAXED));
}

PORTABLE uint64_t atomic_and_u64(uint64_t *target, uint64_t bits) {
  return GPU_OR_CPU(atomicAnd((unsigned long long *)target, bits),
                    __atomic_fetch_and(target, bits, __ATOMIC_RELAXED));
}

PORTABLE uint64_t atomic_or_u64(uint64_t *target, uint64_t bits) {
  return GPU_OR_CPU(atomicOr((unsigned long long *)target, bits),
                    __atomic_fetch_or(target, bits, __ATOMIC_RELAXED));
}

PORTABLE double atomic_add_double(double *target, double value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(target, value);
#else
  double seen;
  __atomic_load(target, &seen, __ATOMIC_RELAXED);
  for (double sum = seen + value;
       !__atomic_compare_exchange(target, &seen, &sum, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED);)
    sum = seen + value;
  return seen;
#endif
}

PORTABLE uint32_t atomic_swap_if_u32(uint32_t *target, uint32_t expected, uint32_t value) {
#ifdef __CUDA_ARCH__
  return atomicCAS(target, expected, value);
#else
  __atomic_compare_exchange_n(target, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#endif
}

PORTABLE uint64_t atomic_swap_if_u64(uint64_t *target, uint64_t expected, uint64_t value) {
#ifdef __CUDA_ARCH__
  return atomicCAS((unsigned long long *)target, expected, value);
#else
  __atomic_compare_exchange_n(target, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#endif
}

/* A read that sees other threads' writes in the end, which a cached one need not. */
PORTABLE uint32_t atomic_read_u32(const uint32_t *source) {
  return GPU_OR_CPU(*(const volatile uint32_t *)source, __atomic_load_n(source, __ATOMIC_RELAXED));
}

PORTABLE uint64_t atomic_read_u64(const uint64_t *source) {
  return GPU_OR_CPU(*(const volatile uint64_t *)source, __atomic_load_n(source, __ATOMIC_RELAXED));
}

PORTABLE uint64_t atomic_max_u64(uint64_t *target, uint64_t value) {
#ifdef __CUDA_ARCH__
  return atomicMax((unsigned long long *)target, value);
#else
  uint64_t seen = atomic_read_u64(target);
  while (value > seen && !__atomic_compare_exchange_n(target, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED))
    continue;
  return seen;
#endif
}

PORTABLE uint64_t atomic_min_u64(uint64_t *target, uint64_t value) {
#ifdef __CUDA_ARCH__
  return atomicMin((unsigned long long *)target, value);
#else
  uint64_t seen = atomic_read_u64(target);
  while (value < seen && !__atomic_compare_exchange_n(target, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED))
    continue;
  return seen;
#endif
}

// NOLINTEND(readability-non-const-parameter)

/* Minimum and maximum look first, so that a target that many threads share is seldom written. */
PORTABLE void atomic_lower_u32(uint32_t *target, uint32_t value) {
#ifdef __CUDA_ARCH__
  if (value < *target)
    atomicMin(target, value);
#else
  for (uint32_t seen = atomic_read_u32(target); value < seen;)
    seen = atomic_swap_if_u32(target, seen, value);
#endif
}

PORTABLE void atomic_lower_u64(uint64_t *target, uint64_t value) {
#ifdef __CUDA_ARCH__
  if (value >= *target)
    return;
#endif
  atomic_min_u64(target, value);
}

PORTABLE void atomic_raise_u32(uint32_t *target, uint32_t value) {
#ifdef __CUDA_ARCH__
  if (value > *target)
    atomicMax(target, value);
#else
  for (uint32_t seen = atomic_read_u32(target); value > seen;)
    seen = atomic_swap_if_u32(target, seen, value);
#endif
}
