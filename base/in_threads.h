#pragma once

#define OPENMP(words) _Pragma(#words)

/* Runs a loop in OpenMP's threads with these clauses, or else plainly. It is for loops on the way
 * of a small query: under OpenMP's own `if`, a team of one thread still makes a system call. */
#define IN_THREADS_IF(condition, clauses, ...)                                                     \
  do {                                                                                             \
    if (condition) {                                                                               \
      OPENMP(omp parallel for clauses) __VA_ARGS__                                                 \
    } else {                                                                                       \
      __VA_ARGS__                                                                                  \
    }                                                                                              \
  } while (0)
