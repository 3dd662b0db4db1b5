/* The stages of a level, as OpenMP loops. */
#ifndef KERNELS_TRAVERSE_CPU_PROGRAMS_H
#define KERNELS_TRAVERSE_CPU_PROGRAMS_H

#include "kernels/traverse/step.h"

#define DECLARE_STAGE(stage, program, function)                                                    \
  void cpu_##function(const struct search *search, const struct level *level, int threads);
STAGES(DECLARE_STAGE)
#undef DECLARE_STAGE

/* Fewer bitset words than this are not worth waking other threads for. */
enum { PARALLEL_WORDS = 2048 };

/* Puts a row's segments in the hub queue, and returns the part for which there was no room. */
struct arc_range cpu_queue_segments(const struct search *search, const struct level *level,
                                    struct arc_range row, bit_id vertex);

#endif
