/* Sketching, as sketch_batch.h describes.
 *
 * A warp walks along a part of a segment. In each step a lane packs 32 letters, borrows the next
 * 32 from its neighbour, and hashes 32 windows with constant shifts and no branch. The few that
 * pass wait in the warp's queue until they fill a whole warp. */
#include "kernels/device/cuda/runtime.cuh"
#include "kernels/device/cuda/warp.cuh"
#include "kernels/sketch/genome.h"

enum { LANES = 32, WARPS = 4, STEP_BASES = 32 * LANES, PART_BASES = 32 * STEP_BASES };

struct window_queue {
  uint64_t forward[2 * LANES];
  uint32_t position[2 * LANES];
};

static __device__ uint32_t pack_sixteen(uint4 letters) {
  return pack_four(letters.x) << 24 | pack_four(letters.y) << 16 | pack_four(letters.z) << 8 |
         pack_four(letters.w);
}

static __device__ uint64_t pack_cell(const uint8_t *letters) {
  const uint4 *halves = reinterpret_cast<const uint4 *>(letters);
  return (uint64_t)pack_sixteen(__ldg(halves)) << 32 | pack_sixteen(__ldg(halves + 1));
}

/* 64 bits of 128, from a constant `shift`. Windows 16 bases apart share a half of the result. */
static __device__ __forceinline__ uint64_t bits_from(uint64_t high, uint64_t low, int shift) {
  uint32_t words[] = {(uint32_t)low, (uint32_t)(low >> 32), (uint32_t)high, (uint32_t)(high >> 32)};
  const uint32_t *from = words + shift / 32;
  return (uint64_t)__funnelshift_r(from[1], from[2], shift % 32) << 32 |
         __funnelshift_r(from[0], from[1], shift % 32);
}

/* A bit for each of the 32 windows that start in `head` and are under the ceiling. */
template <bool BBTOOLS, bool LONG_KMERS>
static __device__ uint32_t screen_cell(const struct sketch_scheme &scheme, uint64_t head,
                                       uint64_t tail, uint32_t ceiling) {
  uint64_t mask = kmer_mask(scheme.k) | (LONG_KMERS ? UINT32_MAX : 0);
  uint32_t unused = 66 - 2 * scheme.k; /* bits after the last window */
  uint64_t high = head >> 1 >> (unused - 1);
  uint64_t low = head << (64 - unused) | tail >> 1 >> (unused - 1);
  uint64_t opposite_high = reverse_complement(tail);
  uint64_t opposite_low = reverse_complement(head);
  uint32_t passed = 0;
#pragma unroll
  for (int i = 0; i < 32; i++) {
    int offset = i / 2 + i % 2 * 16;
    uint64_t word = max_u64(bits_from(high, low, 62 - 2 * offset) & mask,
                            bits_from(opposite_high, opposite_low, 2 * offset) & mask);
    uint32_t top = (uint32_t)(rough_hash(BBTOOLS, scheme.seed, word) >> 32);
    /* As a predicated instruction, which the compiler would make a selection and a sum. */
    asm("{ .reg .pred p; setp.le.u32 p, %1, %2; @p or.b32 %0, %0, %3; }"
        : "+r"(passed)
        : "r"(top), "r"(ceiling), "r"(1U << offset));
  }
  return passed;
}

/* Offers the last `count` of the `queued` windows. */
static __device__ void drain(const struct sketch_batch &batch, enum sketch_pass pass,
                             const window_queue &queue, uint32_t queued, uint32_t count) {
  uint32_t lane = threadIdx.x % LANES;
  __syncwarp();
  if (lane < count)
    offer_window(&batch, pass, blockIdx.x, queue.position[queued - 1 - lane],
                 queue.forward[queued - 1 - lane]);
  __syncwarp();
}

template <bool BBTOOLS, bool LONG_KMERS>
static __global__ void __launch_bounds__(WARPS *LANES, 8)
    sketch_parts(const __grid_constant__ struct sketch_batch batch, enum sketch_pass pass) {
  __shared__ window_queue queues[WARPS];
  window_queue &queue = queues[threadIdx.x / LANES];
  uint32_t lane = threadIdx.x % LANES;
  struct segment segment = batch.segments[blockIdx.x];
  uint32_t begin = (blockIdx.y * WARPS + threadIdx.x / LANES) * PART_BASES;
  uint32_t end = min_u32(begin + PART_BASES, segment.length);
  uint32_t ceiling = begin < end ? pass_ceiling(&batch, pass, blockIdx.x) : 0;
  if (!ceiling)
    return;

  const uint8_t *letters = batch.text + segment.start + 32 * lane;
  uint64_t next = pack_cell(letters + begin);
  uint32_t queued = 0;
  for (uint32_t at = begin; at < end; at += STEP_BASES) {
    uint64_t head = next;
    next = pack_cell(letters + at + STEP_BASES);
    uint64_t tail = __shfl_sync(ALL_LANES, lane ? head : next, (lane + 1) % LANES);
    uint32_t passed = screen_cell<BBTOOLS, LONG_KMERS>(batch.scheme, head, tail, ceiling);
    for (uint32_t offering; (offering = __ballot_sync(ALL_LANES, passed)); passed &= passed - 1) {
      if (passed) {
        uint32_t place = queued + count_bits(offering & (bit_of(lane) - 1));
        queue.forward[place] = forward_word(head, tail, lowest_bit(passed), batch.scheme.k);
        queue.position[place] = at + 32 * lane + lowest_bit(passed);
      }
      queued += count_bits(offering);
      if (queued >= LANES) {
        drain(batch, pass, queue, queued, LANES);
        queued -= LANES;
      }
    }
  }
  drain(batch, pass, queue, queued, queued);
}

static void run_pass(struct device *device, const struct sketch_batch *batch,
                     enum sketch_pass pass) {
  auto kernel = batch->scheme.k >= 16
                    ? (batch->scheme.bbtools ? sketch_parts<true, true> : sketch_parts<false, true>)
                : batch->scheme.bbtools ? sketch_parts<true, false>
                                        : sketch_parts<false, false>;
  dim3 grid(batch->segment_count, (uint32_t)divide_up(batch->longest, WARPS * PART_BASES));
  kernel<<<grid, WARPS * LANES, 0, stream_of(device)>>>(*batch, pass);
}

/* A warp per segment. */
static __global__ void find_ceilings(const __grid_constant__ struct sketch_batch batch) {
  const uint32_t *scores = batch.scores + (uint64_t)blockIdx.x * batch.scheme.buckets;
  uint32_t lowest = UINT32_MAX;
  for (uint32_t bucket = threadIdx.x; bucket < batch.scheme.buckets; bucket += LANES)
    lowest = min_u32(lowest, scores[bucket]);
  for (int distance = LANES / 2; distance; distance /= 2)
    lowest = min_u32(lowest, __shfl_xor_sync(ALL_LANES, lowest, distance));
  if (threadIdx.x == 0)
    batch.ceilings[blockIdx.x] = ceiling_of_score(&batch.scheme, lowest);
}

static void set_ceilings(struct device *device, const struct sketch_batch *batch) {
  find_ceilings<<<batch->segment_count, LANES, 0, stream_of(device)>>>(*batch);
}

const struct sketch_operations cuda_sketch_operations = {run_pass, set_ceilings};
