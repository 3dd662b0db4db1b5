#ifndef BASE_VECTORISED_H
#define BASE_VECTORISED_H

/* Compiles a function once for each width of vector; the loader picks the processor's own. */
#if defined(__x86_64__) && !defined(__clang__)
#define VECTORISED __attribute__((flatten, target_clones("avx512f", "avx2", "default")))
#else
#define VECTORISED
#endif

#endif
