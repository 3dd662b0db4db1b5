/* A block indexes a bucket, or sweeps a query with its counts of matches in shared memory. */
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/block/block_scan.cuh>

#include "kernels/device/cuda/items.cuh"
#include "kernels/device/cuda/warp.cuh"
#include "kernels/sketch/panel.h"

namespace groups = cooperative_groups;

enum {
  THREADS = 512,
  WARP = 32,
  WARPS = THREADS / WARP,
  LONG_LIST = 16,        /* or longer: a warp reads it, and not a thread */
  BUCKETS_PER_ENTRY = 8, /* can be counted in the time that one entry of a list takes */
  OTHER_SHARED_BYTES = 1024,
};

static constexpr uint32_t ONE_EACH = 0x00010001;

uint32_t cuda_panel_members(const struct device *device) {
  int bytes = 0;
  (void)cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device->ordinal);
  return bytes >= 2 * MOST_MEMBERS + OTHER_SHARED_BYTES ? MOST_MEMBERS : MOST_MEMBERS / 2;
}

static __global__ void __launch_bounds__(THREADS) index_bucket(const struct panel panel) {
  using block_scan = cub::BlockScan<uint32_t, THREADS>;
  __shared__ block_scan::TempStorage scan_storage;
  __shared__ uint32_t cursors[MOST_SLOTS];
  uint32_t bucket = blockIdx.x;
  for (uint32_t slot = threadIdx.x; slot < panel.slots; slot += THREADS)
    cursors[slot] = 0;
  __syncthreads();
  for (uint32_t member = threadIdx.x; member < panel.member_count; member += THREADS)
    if (uint32_t score = panel.members[member].scores[bucket])
      atomicAdd(&cursors[score & (panel.slots - 1)], 1);
  __syncthreads();
  uint32_t before = 0;
  for (uint32_t first = 0; first < panel.slots; first += THREADS) {
    uint32_t slot = first + threadIdx.x, start, total;
    block_scan(scan_storage).ExclusiveSum(slot < panel.slots ? cursors[slot] : 0, start, total);
    if (slot < panel.slots)
      starts_of(&panel, bucket)[slot] = (uint16_t)(cursors[slot] = before + start);
    before += total;
    __syncthreads();
  }
  if (threadIdx.x == 0)
    starts_of(&panel, bucket)[panel.slots] = (uint16_t)before;
  for (uint32_t member = threadIdx.x; member < panel.member_count; member += THREADS)
    if (uint32_t score = panel.members[member].scores[bucket])
      entries_of(&panel, bucket)[atomicAdd(&cursors[score & (panel.slots - 1)], 1)] =
          score << 16 | member;
}

void cuda_panel_index(struct device *device, const panel_index_args *args, uint64_t count) {
  index_bucket<<<(unsigned)count, THREADS, 0, stream_of(device)>>>(args->panel);
}

static __device__ uint32_t warp_sum(uint32_t value) {
  return groups::reduce(groups::tiled_partition<WARP>(groups::this_thread_block()), value,
                        groups::plus<uint32_t>());
}

struct list {
  uint32_t score, start, end;
};

static __device__ list list_of(const struct panel &panel, const uint16_t *scores, uint32_t bucket) {
  uint32_t score = bucket < panel.buckets ? scores[bucket] : 0;
  if (!score)
    return {};
  const uint16_t *slot = slot_of(&panel, bucket, score);
  return {score, slot[0], slot[1]};
}

static __device__ void add_match(uint32_t entry, uint32_t score, uint32_t *matches) {
  if (entry >> 16 == score)
    atomicAdd(&matches[(uint16_t)entry / 2], entry % 2 ? 1U << 16 : 1);
}

/* Each lane brings the list of its own bucket. */
static __device__ void add_matches(const struct panel &panel, uint32_t bucket, list own,
                                   uint32_t *matches) {
  uint32_t lane = threadIdx.x % WARP;
  bool is_long = own.end - own.start >= LONG_LIST;
  if (!is_long) {
#pragma unroll 4
    for (uint32_t i = own.start; i < own.end; i++)
      add_match(__ldg(entries_of(&panel, bucket) + i), own.score, matches);
  }
  for (uint32_t waiting = __ballot_sync(ALL_LANES, is_long); waiting; waiting &= waiting - 1) {
    int owner = __ffs((int)waiting) - 1;
    const uint32_t *entries = entries_of(&panel, bucket - lane + owner);
    uint32_t score = __shfl_sync(ALL_LANES, own.score, owner);
    uint32_t end = __shfl_sync(ALL_LANES, own.end, owner);
#pragma unroll 4
    for (uint32_t i = __shfl_sync(ALL_LANES, own.start, owner) + lane; i < end; i += WARP)
      add_match(__ldg(entries + i), score, matches);
  }
}

/* Two counts in each word, of the even and of the odd buckets. */
struct half_counts {
  uint32_t lower, higher, filled;

  __device__ void add(uint32_t query, uint32_t member) {
    uint32_t greater = __vmaxu2(query, member);
    lower += __vminu2(greater - query, ONE_EACH);
    higher += __vminu2(greater - member, ONE_EACH);
    filled += __vminu2(greater, ONE_EACH);
  }
};

static __device__ uint32_t both_halves(uint32_t word) {
  return (word >> 16) + (uint16_t)word;
}

/* By a whole warp. Lane 0 has the result. */
static __device__ void meet(const panel_sweep_args &sweep, const panel_row &query, uint32_t member,
                            uint32_t most_equal, nearest_member *nearest) {
  enum { PIECES = STRETCH_BUCKETS / PIECE_SCORES };
  panel_row other = sweep.panel.members[member];
  uint32_t completeness = completeness_of(&query, &other);
  float floor = wkid_floor(&sweep.least, completeness);
  uint32_t lane = threadIdx.x % WARP, buckets = sweep.panel.buckets, lower = 0, higher = 0;
  half_counts own = {};
  nearest->counted++;
  for (uint32_t first = 0; first < buckets / PIECE_SCORES; first += PIECES) {
#pragma unroll
    for (uint32_t i = 0; i < PIECES; i += WARP) {
      uint32_t piece = first + i + lane;
      bool is_inside = piece < buckets / PIECE_SCORES;
      uint4 a = is_inside ? __ldg((const uint4 *)query.scores + piece) : uint4{};
      uint4 b = is_inside ? __ldg((const uint4 *)other.scores + piece) : uint4{};
      own.add(a.x, b.x);
      own.add(a.y, b.y);
      own.add(a.z, b.z);
      own.add(a.w, b.w);
    }
    uint32_t both = warp_sum(both_halves(own.higher) << 16 | both_halves(own.lower));
    lower = (uint16_t)both;
    higher = both >> 16;
    if (is_hopeless(floor, lower, higher, min_u32(most_equal, buckets - lower - higher)))
      return;
  }
  uint32_t equal = warp_sum(both_halves(own.filled)) - lower - higher;
  if (lane == 0)
    judge_pair(&sweep, &query, member, pack_counts(lower, equal, higher), completeness, nearest);
}

/* Lanes look at members WARPS apart, so that a run of relatives is spread over the warps. */
static __device__ void meet_matching(const panel_sweep_args &sweep, const panel_row &query,
                                     const uint16_t *matches, nearest_member *nearest) {
  for (uint32_t first = threadIdx.x / WARP; first < query.rivals; first += THREADS) {
    uint32_t member = first + threadIdx.x % WARP * WARPS;
    bool has_enough = member < query.rivals && matches[member] >= sweep.least.matches;
    for (uint32_t waiting = __ballot_sync(ALL_LANES, has_enough); waiting; waiting &= waiting - 1) {
      member = first + (__ffs((int)waiting) - 1) * WARPS;
      meet(sweep, query, member, matches[member], nearest);
    }
  }
}

/* A multiprocessor of a T4 holds 1,024 threads, and those of other cards 1,536 or more. */
#if __CUDA_ARCH__ == 750
#define SWEEPS_PER_PROCESSOR 2
#else
#define SWEEPS_PER_PROCESSOR 3
#endif

static __global__ void __launch_bounds__(THREADS, SWEEPS_PER_PROCESSOR)
    sweep_query(const __grid_constant__ panel_sweep_args sweep) {
  extern __shared__ uint32_t matches[];
  __shared__ uint32_t sampled[WARPS];
  __shared__ nearest_member found[WARPS];
  const struct panel &panel = sweep.panel;
  const panel_row query = sweep.queries[blockIdx.x];
  uint32_t warp = threadIdx.x / WARP;
  for (uint32_t word = threadIdx.x; 2 * word < panel.member_count; word += THREADS)
    matches[word] = 0;
  list own = list_of(panel, query.scores, threadIdx.x);
  uint32_t entries = warp_sum(own.end - own.start);
  if (threadIdx.x % WARP == 0)
    sampled[warp] = entries;
  __syncthreads();
  entries = warp_sum(threadIdx.x % WARP < WARPS ? sampled[threadIdx.x % WARP] : 0);

  nearest_member nearest = {};
  if (entries * BUCKETS_PER_ENTRY > query.rivals * THREADS) {
    for (uint32_t member = warp; member < query.rivals; member += WARPS)
      meet(sweep, query, member, UINT32_MAX, &nearest);
  } else {
    for (uint32_t first = 0; first < panel.buckets; first += THREADS) {
      list next = list_of(panel, query.scores, first + THREADS + threadIdx.x);
      add_matches(panel, first + threadIdx.x, own, matches);
      own = next;
    }
    __syncthreads();
    meet_matching(sweep, query, (const uint16_t *)matches, &nearest);
  }
  if (threadIdx.x % WARP == 0)
    found[warp] = nearest;
  __syncthreads();
  if (threadIdx.x > 0)
    return;
  for (uint32_t other = 1; other < WARPS; other++) {
    keep_nearer(&nearest, found[other].wkid, found[other].counts, found[other].member);
    nearest.counted += found[other].counted;
  }
  sweep.nearest[blockIdx.x] = nearest;
}

void cuda_panel_sweep(struct device *device, const panel_sweep_args *args, uint64_t count) {
  int bytes = (int)round_up(args->panel.member_count * sizeof(uint16_t), sizeof(uint32_t));
  (void)cudaFuncSetAttribute(sweep_query, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  if (count)
    sweep_query<<<(unsigned)count, THREADS, bytes, stream_of(device)>>>(*args);
}
