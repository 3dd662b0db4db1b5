/* Every stage, for the two files that launch them. */
#pragma once

#include "kernels/bfs/cuda/bitsets.cuh"
#include "kernels/bfs/cuda/pull.cuh"
#include "kernels/bfs/plan.h"
#include "kernels/device/cuda/runtime.cuh"

/* With a constant `only`, the stages of all other programs compile away. */
template <enum program only>
DEVICE void run_stage_in_block(enum stage stage, const struct search &search,
                               const struct level &level) {
  struct tally tally = {};
  switch (stage) {
#define RUN_STAGE(name, program, function)                                                         \
  case name:                                                                                       \
    if (only == (program) || only == PROGRAM_RESIDENT)                                             \
      function(search, level, tally);                                                              \
    break;
    STAGES(RUN_STAGE)
#undef RUN_STAGE
  case STAGE_COUNT:
    break;
  }
  if (stage >= STAGE_FOUR_RUSSIANS) /* the earlier ones find nothing */
    publish_block_tally(level.header, tally);
}

const void *cuda_resident_kernel(bool plain);
const void *cuda_superstep_kernel(void);
const void *cuda_relay_kernel(void);
