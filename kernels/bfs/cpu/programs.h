/* The stages of a level, as OpenMP loops. */
#pragma once

#include "kernels/bfs/relay.h"

#define DECLARE_STAGE(stage, program, function)                                                    \
  void cpu_##function(const struct search *search, const struct level *level, int threads);
STAGES(DECLARE_STAGE)
#undef DECLARE_STAGE

void cpu_run_superstep(struct device *device, const struct plan *plans,
                       const struct shared_search *shared, const struct launch_order *order);
void cpu_run_relay(struct device *device, uint32_t blocks, const struct relay_launch *launch);

/* How much of its slot the latest launch, which wrote this side, has filled. */
uint64_t cpu_filled_bytes(const struct shared_search *shared, uint32_t side);

/* Fewer bitset words than this are not worth waking other threads for. */
enum { PARALLEL_WORDS = 2048 };

/* Puts a row's pieces in the hub queue, and returns the part for which there was no room. */
struct arc_range cpu_queue_hub(const struct search *search, const struct level *level,
                               struct arc_range row, bit_id vertex);
