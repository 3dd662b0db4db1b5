/* What a cooperative kernel does with its whole grid. */
#pragma once

#include <cooperative_groups.h>

#include "kernels/bfs/cuda/programs.cuh"

DEVICE void grid_barrier(void) {
  cooperative_groups::this_grid().sync();
}

DEVICE void run_stages(const struct search &search, const struct level &level) {
  for (uint32_t stages = level.choice.stages & ~STAGE_BIT(STAGE_INIT); stages;) {
    enum stage stage = (enum stage)lowest_bit(stages);
    stages &= stages - 1;
    if ((stage == STAGE_PULL_HUBS || stage == STAGE_PUSH_HUBS) && !queued_pieces(search, level))
      continue;
    run_stage_in_block<PROGRAM_RESIDENT>(stage, search, level);
    /* Building a queue does not touch the cleared bitset, and a pull does not read the queue. */
    uint32_t next = stages & -stages;
    bool overlaps = (stage == STAGE_CLEAR && next <= STAGE_BIT(STAGE_WORD_COUNTS)) ||
                    (stage == STAGE_TO_QUEUE && next == STAGE_BIT(STAGE_PULL));
    if (!overlaps)
      grid_barrier();
  }
}

DEVICE void mark_unreached(const struct search &search, const uint32_t *visited) {
  for (uint32_t word = grid_thread(); word < search.shard.layout.slice_words;
       word += grid_threads()) {
    uint32_t bits = unreached_bits(&search, visited, word);
    for (uint32_t lanes = lanes_where(bits); lanes; lanes &= lanes - 1)
      if (from_lane(bits, lowest_bit(lanes)) & bit_of(lane()))
        search.visits[(word - lane() + lowest_bit(lanes)) * 32 + lane()] = {NO_DEPTH, NO_VERTEX};
  }
}
