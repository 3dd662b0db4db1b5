/* QueueForward over many levels in a row, for deep graphs, where a level is all latency.
 *
 * Each of a few blocks keeps the vertices that it found in shared memory and expands them itself.
 * Blocks then share nothing but atomics on the visited set, whose results they have in hand before
 * they arrive at the barrier. So the barrier needs no fence: it is one atomic add, which also sums
 * the frontier. While it is in flight, the block loads its next arcs. A burst ends, and the
 * frontier is dealt out afresh, before the blocks' shares can drift far apart. */
#ifndef KERNELS_TRAVERSE_CUDA_BURST_CUH
#define KERNELS_TRAVERSE_CUDA_BURST_CUH

#include "kernels/traverse/cuda/push.cuh"
#include "kernels/traverse/plan.h"

/* Two queues take the place of the warps' lists. */
enum { BURST_QUEUE = 4096, BURST_START_SHARE = BURST_QUEUE / 4 };
static_assert(2 * BURST_QUEUE * sizeof(uint32_t) <= MOST_THREADS / 2 * LIST_BYTES_PER_THREAD);

/* The fields of a barrier word, from the lowest: arrivals, calls to stop, vertices found. */
enum { BARRIER_FIELD_BITS = 12, BARRIER_FIELD_MASK = (1 << BARRIER_FIELD_BITS) - 1 };

struct burst_memory {
  uint64_t barrier_seen[2]; /* the words only grow, so they are never reset under a reader */
  uint64_t verdict;
  uint32_t found[2];
  uint32_t must_stop;
  uint32_t spill_start;
};

DEVICE uint32_t clock_nanoseconds(void) {
  uint32_t now;
  asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(now));
  return now;
}

/* For one thread of each block. Two words take turns, as a fast block may arrive at the next
 * barrier while a slow one still reads this. */
DEVICE uint64_t cross_burst_barrier(const struct resident_search &resident,
                                    struct burst_memory &memory, uint32_t turn, uint32_t found,
                                    bool stop) {
  uint64_t *word = resident.state->burst_barriers[turn];
  uint64_t seen = memory.barrier_seen[turn];
  atomic_add_u64(word, ((uint64_t)found << BARRIER_FIELD_BITS | stop) << BARRIER_FIELD_BITS | 1);
  uint64_t now;
  do
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(now) : "l"(word) : "memory");
  while (((now - seen) & BARRIER_FIELD_MASK) != resident.burst_blocks);
  memory.barrier_seen[turn] = now;
  return now - seen;
}

/* A few lanes share each row. This is one lane's part, with its first arc already loaded. */
struct lane_arcs {
  bit_id parent;
  bit_id id;
  uint64_t arc;
  uint64_t end;
};

DEVICE struct lane_arcs load_lane_arcs(const struct search &search, const struct level &level,
                                       const bit_id *queue, uint32_t count, uint32_t slot,
                                       uint32_t lane_bits) {
  bit_id parent = slot >> lane_bits < count ? queue[slot >> lane_bits] : NO_VERTEX;
  struct arc_range row = pushed_row(&search, &level, parent);
  struct lane_arcs arcs = {parent, NO_VERTEX, row.begin + (slot & ((1U << lane_bits) - 1)),
                           row.begin + row.length};
  if (arcs.arc < arcs.end)
    arcs.id = allowed_id(search, search.shard.by_source, arcs.arc);
  return arcs;
}

DEVICE void claim_in_burst(const struct resident_search &resident, const struct level &level,
                           struct burst_memory &memory, uint32_t step, bit_id id, bit_id parent,
                           struct tally &tally) {
  const struct search &search = resident.search;
  if (id == NO_VERTEX)
    return;
  if (atomicOr(&in_global(level.claimed)[id >> 5], bit_of(id)) & bit_of(id))
    return;
  uint32_t place = atomicAdd(&memory.found[step & 1], 1);
  search.visits[id] = {level.depth + step, parent};
  if (id < resident.long_rows_end || id == search.target)
    memory.must_stop = 1;
  if (place < BURST_QUEUE) {
    block_memory[(~step & 1) * BURST_QUEUE + place] = id;
  } else { /* a share this large ends the burst */
    level.found_ids[atomicAdd(&level.header->tally.found, 1)] = id;
    tally_edges_of(&search, &tally, id);
  }
}

DEVICE void spill_burst_queue(const struct search &search, const struct level &level,
                              struct burst_memory &memory, const bit_id *queue, uint32_t count,
                              struct tally &tally) {
  if (threadIdx.x == 0)
    memory.spill_start = atomicAdd(&level.header->tally.found, count);
  for (uint32_t i = threadIdx.x; i < count; i += blockDim.x)
    tally_edges_of(&search, &tally, queue[i]);
  __syncthreads();
  for (uint32_t i = threadIdx.x; i < count; i += blockDim.x)
    level.found_ids[memory.spill_start + i] = queue[i];
  publish_block_tally(level.header, tally);
}

DEVICE uint32_t largest_burst_frontier(const struct resident_search &resident) {
  return min_u32(resident.burst_frontier, resident.burst_blocks * BURST_START_SHARE);
}

/* Runs up to `levels` levels, and leaves the last one's finds as QueueForward would. */
DEVICE void run_burst(const struct resident_search &resident, const struct level &level,
                      struct burst_memory &memory, uint32_t levels) {
  const struct search &search = resident.search;
  uint32_t lane_bits = resident.policy.graph.longest_out <= 4 ? 2 : 3;
  uint32_t first = level.queue_len * blockIdx.x / resident.burst_blocks;
  uint32_t count = level.queue_len * (blockIdx.x + 1) / resident.burst_blocks - first;
  uint32_t largest_share = max_u32(2 * count, blockDim.x >> lane_bits);
  for (uint32_t i = threadIdx.x; i < count; i += blockDim.x)
    block_memory[i] = level.queue[first + i];
  if (threadIdx.x == 0)
    memory.found[0] = memory.must_stop = 0;
  __syncthreads();

  /* The last warps are the least likely to have arcs, so they take the chores. */
  bool keeps_barrier = threadIdx.x == blockDim.x - 32;
  bool keeps_records = blockIdx.x == 0 && threadIdx.x == blockDim.x - 64;
  uint32_t inner_found = 0;
  uint64_t inner_depth_sum = 0;
  struct tally tally = {};
  const bit_id *queue = block_memory;
  struct lane_arcs arcs = load_lane_arcs(search, level, queue, count, threadIdx.x, lane_bits);
  uint32_t step = 0;
  for (;; step++) {
    for (uint32_t slot = threadIdx.x; slot < count << lane_bits; slot += blockDim.x) {
      if (slot != threadIdx.x)
        arcs = load_lane_arcs(search, level, queue, count, slot, lane_bits);
      claim_in_burst(resident, level, memory, step, arcs.id, arcs.parent, tally);
      while ((arcs.arc += 1U << lane_bits) < arcs.end)
        claim_in_burst(resident, level, memory, step,
                       allowed_id(search, search.shard.by_source, arcs.arc), arcs.parent, tally);
    }
    __syncthreads();
    uint32_t found = memory.found[step & 1];
    count = min_u32(found, BURST_QUEUE);
    queue = block_memory + (~step & 1) * BURST_QUEUE;
    if (keeps_barrier) {
      memory.found[~step & 1] = 0;
      memory.verdict = cross_burst_barrier(resident, memory, step & 1, found,
                                           memory.must_stop || found > largest_share);
    }
    arcs = load_lane_arcs(search, level, queue, count, threadIdx.x, lane_bits);
    __syncthreads();

    uint64_t verdict = memory.verdict >> BARRIER_FIELD_BITS;
    uint32_t total = (uint32_t)(verdict >> BARRIER_FIELD_BITS);
    if (verdict & BARRIER_FIELD_MASK || total == 0 || total > largest_burst_frontier(resident) ||
        step + 1 == levels)
      break;
    if (keeps_records) {
      inner_found += total;
      inner_depth_sum += (uint64_t)(level.depth + step) * total;
      resident.records[level.depth + step - resident.first_record] = {total, level.choice.stages,
                                                                      clock_nanoseconds()};
    }
  }
  if (keeps_records) {
    level.header->burst_levels = step;
    level.header->burst_found = inner_found;
    level.header->burst_depth_sum = inner_depth_sum;
  }
  spill_burst_queue(search, level, memory, queue, count, tally);
}

#endif
