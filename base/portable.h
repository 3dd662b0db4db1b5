/* What lets one header compile as C for the CPU back end and as CUDA for the GPU. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define PORTABLE static __host__ __device__ __forceinline__
#else
#define PORTABLE static inline
#endif

/* For functions that take a constant, such as the precision, so that each is compiled once for each
 * of its values. */
#ifdef __CUDACC__
#define SPECIALISED PORTABLE
#else
#define SPECIALISED PORTABLE __attribute__((always_inline))
#endif

#ifdef __cplusplus
#define C_LINKAGE extern "C"
#else
#define C_LINKAGE extern
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* One of two expressions, by where the code runs. */
#ifdef __CUDA_ARCH__
#define GPU_OR_CPU(on_gpu, on_cpu) (on_gpu)
#else
#define GPU_OR_CPU(on_gpu, on_cpu) (on_cpu)
#endif

PORTABLE uint64_t min_u64(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

PORTABLE uint64_t max_u64(uint64_t a, uint64_t b) {
  return a > b ? a : b;
}

PORTABLE uint32_t min_u32(uint32_t a, uint32_t b) {
  return a < b ? a : b;
}

PORTABLE uint32_t max_u32(uint32_t a, uint32_t b) {
  return a > b ? a : b;
}

PORTABLE uint64_t divide_up(uint64_t value, uint64_t unit) {
  return (value + unit - 1) / unit;
}

PORTABLE uint64_t round_up(uint64_t value, uint64_t unit) {
  return divide_up(value, unit) * unit;
}

PORTABLE uint32_t bits_of_float(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

PORTABLE float float_of_bits(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

PORTABLE uint64_t bits_of_double(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

PORTABLE double double_of_bits(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/* Where part `index` starts when `total` items are cut into `parts` even parts. */
PORTABLE uint64_t share_start(uint64_t total, uint64_t index, uint64_t parts) {
  return total / parts * index + total % parts * index / parts;
}

/* The first index whose value is `key` or more, in an ascending array. */
PORTABLE uint64_t lower_bound_u64(const uint64_t *values, uint64_t count, uint64_t key) {
  uint64_t low = 0;
  while (low < count) {
    uint64_t middle = low + (count - low) / 2;
    if (values[middle] < key)
      low = middle + 1;
    else
      count = middle;
  }
  return low;
}

/* For qsort. */
static inline int compare_u64(const void *a, const void *b) {
  uint64_t left = *(const uint64_t *)a;
  uint64_t right = *(const uint64_t *)b;
  return left < right ? -1 : left > right ? 1 : 0;
}

/* SplitMix64's finaliser: a bijection in which every input bit reaches every output bit. */
PORTABLE uint64_t mix_u64(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ULL;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EBULL;
  return x ^ (x >> 31);
}

/* Number `index` of the random stream `seed`. */
PORTABLE uint64_t random_u64(uint64_t seed, uint64_t index) {
  return mix_u64(seed + (index + 1) * 0x9E3779B97F4A7C15ULL);
}
