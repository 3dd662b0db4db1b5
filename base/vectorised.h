#pragma once

/* Compiles a function once for each width of vector; the loader picks the processor's own. */
#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12
#define VECTORISED                                                                                 \
  __attribute__((flatten, target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#elif defined(__x86_64__) && !defined(__clang__)
#define VECTORISED __attribute__((flatten, target_clones("avx2", "default")))
#else
#define VECTORISED
#endif
