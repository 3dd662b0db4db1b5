/* A push over many levels in a row, for deep graphs, where a level is mostly latency.
 *
 * Each block keeps the vertices that it found in shared memory and expands them itself. Between
 * levels there is one atomic add, which also sums the frontier; while it is in flight, the block
 * loads its next arcs. A burst ends, and the frontier is dealt out afresh, before the blocks'
 * shares can drift far apart. To deal it out at every level is slower.
 *
 * A narrow burst gives each arc a thread, which is quickest while there are threads enough. A wide
 * one gives a thread four arcs at a time, and spends more instructions to save trips to memory.
 *
 * The barrier needs no fence, which would cost an H100 0.2 µs a level. Until the grid barrier that
 * ends the burst, blocks share only the visited set, and all that can go wrong is that a claim sees
 * a bit from a claim of a later level. But each claim's result goes into the block's vote, the vote
 * into the operand of the add, and no later claim is made before a read of that sum has said to go
 * on. The two claims would close a cycle of reads and dependencies, which the "no thin air" axiom
 * of PTX's memory model forbids. */
#pragma once

#include "kernels/bfs/cuda/push.cuh"
#include "kernels/bfs/plan.h"

/* Two queues take the place of the warps' lists, or two of half the size and a filter do. */
enum { BURST_IDS_PER_THREAD = 8 };
static_assert(2 * BURST_IDS_PER_THREAD * sizeof(bit_id) <= LIST_BYTES_PER_THREAD);

/* The fields of a barrier word, from the lowest: arrivals, calls to stop, vertices found. */
enum { BARRIER_FIELD_BITS = 12, BARRIER_FIELD_MASK = (1 << BARRIER_FIELD_BITS) - 1 };

/* Half a minute or more. Unlike the clock, a count stands still while the kernel is preempted. */
enum { MOST_BARRIER_POLLS = 1 << 27 };

/* The planner's word on a burst, and then what a block's threads share. */
struct burst {
  uint32_t levels; /* at most; 0 for no burst */
  uint32_t largest_frontier;
  uint32_t lane_bits; /* 2^lane_bits lanes share each row */
  bool wide;
  bool filters;

  uint64_t barrier_seen[2]; /* the words only grow, so they are never reset under a reader */
  uint64_t verdict;
  uint32_t found[2];
  uint32_t spill_start;
  uint32_t inner_found;
  uint64_t inner_depth_sum;
  struct tally overflow;
};

DEVICE uint32_t clock_nanoseconds(void) {
  uint32_t now;
  asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(now));
  return now;
}

DEVICE uint32_t burst_queue_ids(bool filters) {
  return blockDim.x * BURST_IDS_PER_THREAD >> filters;
}

/* For one thread of each block. Two words alternate, as a fast block may arrive at the next
 * barrier while a slow one still reads this. */
DEVICE uint64_t cross_burst_barrier(struct header *header, struct burst &burst, uint32_t side,
                                    uint32_t found, bool stop) {
  uint64_t *word = &in_global(header)->burst_barriers[side];
  uint64_t seen = burst.barrier_seen[side];
  atomic_add_u64(word, ((uint64_t)found << BARRIER_FIELD_BITS | stop) << BARRIER_FIELD_BITS | 1);
  for (uint32_t polls = 0; polls < MOST_BARRIER_POLLS; polls++) {
    uint64_t now;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(now) : "l"(word) : "memory");
    if (((now - seen) & BARRIER_FIELD_MASK) == gridDim.x) {
      burst.barrier_seen[side] = now;
      return now - seen;
    }
  }
  __trap();
}

/* One level of a burst, as a thread sees it. A slot is one lane's part of one row. */
struct burst_step {
  const struct resident_search &resident;
  const struct level &level;
  struct burst &burst;
  uint32_t *claimed;
  uint32_t lane_bits;
  uint32_t queue_ids;
  uint32_t number;
  uint32_t count; /* in the block's queue */
  bool stops;     /* this thread has found a reason to end the burst */

  __device__ bit_id *queue(uint32_t step) const {
    return block_memory + (step & 1) * queue_ids;
  }

  __device__ bit_id parent_of(uint32_t slot) const {
    return slot >> lane_bits < count ? queue(number)[slot >> lane_bits] : NO_VERTEX;
  }

  __device__ void keep(uint32_t place, bit_id id, bit_id parent) {
    const struct search &search = resident.search;
    search.visits[id] = {level.depth + number, parent};
    stops |= id < resident.long_rows_end || id == search.target;
    if (place < queue_ids) {
      queue(number + 1)[place] = id;
      return;
    }
    stops = true;
    place = atomicAdd(&in_global(level.header)->tally.found, 1);
    if (place < search.queue_capacity)
      in_global(level.found_ids)[place] = id;
    struct tally own = {};
    tally_edges_of(&search, &own, id);
    tally_publish(&burst.overflow, &own);
  }
};

/* A slot of a narrow burst, with its first arc loaded. */
struct arc_slot {
  bit_id parent;
  bit_id id;
  uint64_t arc;
  uint64_t end;

  __device__ void load(const struct burst_step &step, uint32_t slot) {
    const struct search &search = step.resident.search;
    parent = step.parent_of(slot);
    struct arc_range row = pushed_row(&search, &step.level, parent);
    arc = row.begin + (slot & ((1U << step.lane_bits) - 1));
    end = row.begin + row.length;
    id = arc < end ? allowed_id(&search.shard.by_source, arc, search.filter.allow_mask) : NO_VERTEX;
  }

  __device__ void look_ahead(const struct burst_step &) {}

  __device__ void expand(struct burst_step &step, uint32_t slot) {
    const struct search &search = step.resident.search;
    if (slot != threadIdx.x)
      load(step, slot);
    for (;; id = allowed_id(&search.shard.by_source, arc, search.filter.allow_mask)) {
      if (id != NO_VERTEX && !(atomicOr(&step.claimed[id >> 5], bit_of(id)) & bit_of(id)))
        step.keep(atomicAdd(&step.burst.found[step.number & 1], 1), id, parent);
      if ((arc += 1U << step.lane_bits) >= end)
        break;
    }
  }
};

/* The filter is a table of ids that the block has tried lately, which need no second try. */
DEVICE bit_id *burst_filter(void) {
  return block_memory + burst_queue_ids(false);
}

DEVICE void drop_tried(bit_id (&ids)[CLAIMS]) {
#pragma unroll
  for (int k = 0; k < CLAIMS; k++) {
    bit_id *slot = burst_filter() + __umulhi(ids[k] * 0x9E3779B1U, burst_queue_ids(false));
    if (ids[k] != NO_VERTEX && atomicExch(slot, ids[k]) == ids[k])
      ids[k] = NO_VERTEX;
  }
}

/* Gives a bit for each id that this thread has won. Ids in one word share an atomic. */
DEVICE uint32_t claim_group(uint32_t *claimed, const bit_id (&ids)[CLAIMS], bool looks_first) {
  uint32_t bits[CLAIMS];
#pragma unroll
  for (int k = CLAIMS - 1; k >= 0; k--) {
    bits[k] = ids[k] == NO_VERTEX ? 0 : bit_of(ids[k]);
    if (k + 1 < CLAIMS && (ids[k] ^ ids[k + 1]) < 32) {
      bits[k] |= bits[k + 1];
      bits[k + 1] = 0;
    }
  }
  uint32_t words[CLAIMS];
  if (looks_first) {
#pragma unroll
    for (int k = 0; k < CLAIMS; k++)
      words[k] = bits[k] ? __ldca(&claimed[ids[k] >> 5]) : 0;
#pragma unroll
    for (int k = 0; k < CLAIMS; k++)
      bits[k] &= ~words[k];
  }
#pragma unroll
  for (int k = 0; k < CLAIMS; k++)
    words[k] = bits[k] ? atomicOr(&claimed[ids[k] >> 5], bits[k]) : 0;
  uint32_t won = 0;
#pragma unroll
  for (int k = 0; k < CLAIMS; k++) {
    bits[k] = k && (ids[k] ^ ids[k - 1]) < 32 ? bits[k - 1] : bits[k] & ~words[k];
    won |= ids[k] != NO_VERTEX && bits[k] & bit_of(ids[k]) ? 1U << k : 0;
  }
  return won;
}

/* A slot of a wide burst, with its first four arcs loaded. */
struct group_slot {
  bit_id parent;
  struct arc_range row;
  struct id_group group;

  __device__ void load(const struct burst_step &step, uint32_t slot) {
    const struct search &search = step.resident.search;
    parent = step.parent_of(slot);
    row = {0, 0};
    if (step.lane_bits == 0 && load_whole_head(search, step.level, parent, group))
      return;
    row = pushed_row(&search, &step.level, parent);
    group = load_group(search, row, slot & ((1U << step.lane_bits) - 1), false);
  }

  /* Asks the cache for the rows of the block's later rounds. */
  __device__ void look_ahead(const struct burst_step &step) {
    const struct search &search = step.resident.search;
    for (uint32_t i = threadIdx.x + (blockDim.x >> step.lane_bits);
         step.lane_bits && i < step.count; i += blockDim.x) {
      struct arc_range later = pushed_row(&search, &step.level, step.queue(step.number)[i]);
      const bit_id *ids = search.shard.by_source.ids + later.begin;
      for (uint32_t half = 0; later.length && half <= 2; half++)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(ids + half * (later.length - 1) / 2));
    }
  }

  __device__ void expand(struct burst_step &step, uint32_t slot) {
    const struct search &search = step.resident.search;
    uint32_t slots = step.count << step.lane_bits;
    struct group_slot now = *this;
    if (slot + blockDim.x < slots)
      load(step, slot + blockDim.x);
    for (uint32_t index = slot & ((1U << step.lane_bits) - 1);;) {
      if (now.row.length)
        trim_group(now.group, now.row, index);
      bit_id(&ids)[CLAIMS] = now.group.ids;
      if (step.queue_ids < burst_queue_ids(false))
        drop_tried(ids);
      /* A look saves atomics, but a block with one round has no time for it. */
      uint32_t won = claim_group(step.claimed, ids, slots > blockDim.x);
      uint32_t place = won ? atomicAdd(&step.burst.found[step.number & 1], count_bits(won)) : 0;
      for (; won; won &= won - 1) {
        bit_id id = won & 3 ? (won & 1 ? ids[0] : ids[1]) : (won & 4 ? ids[2] : ids[3]);
        step.keep(place++, id, now.parent);
      }
      if ((index += 1U << step.lane_bits) >= groups_in(now.row))
        break;
      now.group = load_group(search, now.row, index, false);
    }
  }
};

/* Leaves the last level's finds as QueueForward would, but they may be too many for the list. */
DEVICE void spill_burst_queue(const struct search &search, const struct level &level,
                              struct burst &burst, const bit_id *queue, uint32_t count) {
  struct tally tally = {};
  if (threadIdx.x == 0) {
    tally = burst.overflow;
    burst.spill_start = atomicAdd(&in_global(level.header)->tally.found, count);
  }
  for (uint32_t i = threadIdx.x; i < count; i += blockDim.x)
    tally_edges_of(&search, &tally, queue[i]);
  __syncthreads();
  for (uint32_t i = threadIdx.x; i < count && burst.spill_start + i < search.queue_capacity;
       i += blockDim.x)
    in_global(level.found_ids)[burst.spill_start + i] = queue[i];
  publish_block_tally(level.header, tally);
}

template <typename Slot> DEVICE void run_burst_levels(struct burst_step &step) {
  const struct resident_search &resident = step.resident;
  struct burst &burst = step.burst;
  /* The last warps are the least likely to have arcs, so they take the chores. */
  bool keeps_barrier = threadIdx.x == blockDim.x - 32;
  bool keeps_records = blockIdx.x == 0 && threadIdx.x == blockDim.x - 64;
  uint32_t largest_share =
      max_u32(step.count + (step.count >> burst.wide), blockDim.x >> step.lane_bits);
  Slot own;
  own.load(step, threadIdx.x);
  own.look_ahead(step);
  for (;;) {
    for (uint32_t slot = threadIdx.x; slot < step.count << step.lane_bits; slot += blockDim.x)
      own.expand(step, slot);
    bool stops = __syncthreads_or(step.stops);
    uint32_t side = step.number++ & 1;
    uint32_t found = burst.found[side];
    step.count = min_u32(found, step.queue_ids);
    if (keeps_barrier) {
      burst.found[side ^ 1] = 0;
      burst.verdict = cross_burst_barrier(step.level.header, burst, side, found,
                                          stops || found > largest_share);
    }
    own.look_ahead(step);
    own.load(step, threadIdx.x);
    __syncthreads();

    uint64_t verdict = burst.verdict >> BARRIER_FIELD_BITS;
    uint32_t total = (uint32_t)(verdict >> BARRIER_FIELD_BITS);
    if (verdict & BARRIER_FIELD_MASK || total == 0 || total > burst.largest_frontier ||
        step.number == burst.levels)
      return;
    if (keeps_records) {
      uint32_t depth = step.level.depth + step.number - 1;
      burst.inner_found += total;
      burst.inner_depth_sum += (uint64_t)depth * total;
      resident.records[depth - resident.first_record] = {total, BURST_STAGES, clock_nanoseconds(),
                                                         0};
    }
  }
}

DEVICE void run_burst(const struct resident_search &resident, const struct level &level,
                      struct burst &burst) {
  uint32_t first = level.queue_len * blockIdx.x / gridDim.x;
  uint32_t count = level.queue_len * (blockIdx.x + 1) / gridDim.x - first;
  for (uint32_t i = block_thread(); i < count; i += blockDim.x)
    block_memory[i] = in_global(level.queue)[first + i];
  if (burst.filters)
    for (uint32_t i = block_thread(); i < burst_queue_ids(false); i += blockDim.x)
      burst_filter()[i] = NO_VERTEX;
  if (threadIdx.x == 0) {
    burst.barrier_seen[0] = burst.barrier_seen[1] = burst.inner_depth_sum = 0;
    burst.found[0] = burst.inner_found = 0;
    burst.overflow = {};
  }
  __syncthreads();
  struct burst_step step = {resident,
                            level,
                            burst,
                            in_global(level.claimed),
                            burst.lane_bits,
                            burst_queue_ids(burst.filters),
                            0,
                            count,
                            false};
  if (burst.wide)
    run_burst_levels<group_slot>(step);
  else
    run_burst_levels<arc_slot>(step);
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    level.header->burst_levels = step.number - 1;
    level.header->burst_found = burst.inner_found;
    level.header->burst_depth_sum = burst.inner_depth_sum;
  }
  spill_burst_queue(resident.search, level, burst, step.queue(step.number), step.count);
}

/* Whether a burst should take the place of a push, and of which kind. */
DEVICE bool plan_burst(const struct resident_search &resident, const struct progress &progress,
                       struct burst &burst) {
  const struct search &search = resident.search;
  const struct policy &policy = resident.policy;
  const struct tally &frontier = progress.frontier;
  if (progress.depth < resident.burst_from_depth || frontier.longest > policy.hub_degree ||
      frontier.found > policy.queue_capacity)
    return false;
  burst.lane_bits = policy.graph.longest_out <= 4 ? 2 : 3;
  burst.largest_frontier =
      min_u32(resident.narrow_frontier, gridDim.x * blockDim.x >> burst.lane_bits);
  burst.wide = !has_short_rows(&frontier) || frontier.found > burst.largest_frontier;
  burst.filters = false;
  if (!burst.wide)
    return progress.in_queue;

  /* A frontier that grows fast would soon end the burst, and overflow the blocks' queues. */
  if (frontier.found > progress.reached / 2)
    return false;
  uint32_t groups = (uint32_t)__fdividef((float)frontier.edges + 2 * (float)frontier.found,
                                         4.0F * (float)frontier.found);
  burst.lane_bits = search.heads_from == 0 ? 0 : min_u32(bit_width(groups), 5);
  burst.filters = burst.lane_bits > 0;
  burst.largest_frontier =
      min_u32(largest_pushed_frontier(&policy), gridDim.x * burst_queue_ids(burst.filters) / 8 * 5);
  return frontier.found <= burst.largest_frontier;
}
