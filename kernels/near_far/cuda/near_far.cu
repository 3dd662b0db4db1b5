#include "kernels/device/cuda/runtime.cuh"
#include "kernels/near_far/near_far.h"

#define BLOCK_FUNCTION static __device__ __forceinline__

enum { IS_ONE_THREAD = 0, MOST_THREADS = 1024, AIMED_ROUNDS = 16 };

BLOCK_FUNCTION uint32_t front_offers(void) {
  return blockDim.x;
}

BLOCK_FUNCTION uint32_t block_thread(void) {
  return threadIdx.x;
}

BLOCK_FUNCTION uint32_t block_size(void) {
  return blockDim.x;
}

BLOCK_FUNCTION void block_barrier(void) {
  __syncthreads();
}

BLOCK_FUNCTION uint64_t block_clock(void) {
  return (uint64_t)clock64();
}

/* A pointer that was kept in shared memory would otherwise be a generic one. */
BLOCK_FUNCTION void *in_slot(void *memory) {
  __builtin_assume(__isGlobal(memory));
  return memory;
}

BLOCK_FUNCTION uint32_t block_add(uint32_t *counter) {
  return atomicAdd(counter, 1);
}

BLOCK_FUNCTION uint32_t block_lower_u32(uint32_t *target, uint32_t value) {
  return atomicMin(target, value);
}

BLOCK_FUNCTION uint64_t block_lower_u64(uint64_t *target, uint64_t value) {
  return atomicMin((unsigned long long *)target, value);
}

#include "kernels/near_far/work.h"

/* A vertex has a *crew* of threads. Their lanes alternate, so that each load is whole sectors. The
 * time goes into instructions, so the crew's threads each see to one arc wherever they can. */
enum { CREW = 8, LINES_AT_ONCE = 4 };

template <typename T> BLOCK_FUNCTION T from_crew(T value, uint32_t member) {
  return __shfl_sync(UINT32_MAX, value, (int)member, CREW);
}

BLOCK_FUNCTION bool crew_has(bool condition) {
  return (uint8_t)(__ballot_sync(UINT32_MAX, condition) >> (threadIdx.x & (32 - CREW)));
}

template <typename Key, typename Weight>
BLOCK_FUNCTION Key lane_offer(const struct thread *self, Key key, Weight weight) {
  return self->measure == BY_HOPS ? key + 1
                                  : (Key)key_plus(key, weight, self->measure == BY_SINGLE);
}

/* For a warp, whose crews stay in step. An idle one has NO_VERTEX. */
template <typename Key, typename Weight>
BLOCK_FUNCTION void expand_line(struct thread *self, Key *lines, struct offer due,
                                distance_key horizon) {
  const bit_id id = due.id;
  constexpr uint32_t LANES = LINE_BYTES / sizeof(Key);
  constexpr uint32_t OWN = LANES / CREW;
  const uint32_t member = threadIdx.x % CREW;
  const Key idle = (Key)idle_key(self);
  Key keys[OWN];
  struct arc_range row = {0, 0};
  for (uint32_t k = 0; k < OWN; k++)
    keys[k] = id == NO_VERTEX ? idle : lines[(uint64_t)id * LANES + k * CREW];
  if (id != NO_VERTEX)
    row = row_out_of(self, id);
  if (id != NO_VERTEX && is_stopped(&self->args->graph.filter, id))
#pragma unroll
    for (uint32_t k = 0; k < OWN; k++)
      keys[k] = stops_lane(self, id, k * CREW + member) ? idle : keys[k];
  Key least = idle;
  for (uint32_t k = 0; k < OWN; k++)
    least = min(least, keys[k] = min(keys[k], idle));
  for (uint32_t distance = 1; distance < CREW; distance *= 2)
    least = min(least, __shfl_xor_sync(UINT32_MAX, least, distance));
  for (uint32_t done = 0; __any_sync(UINT32_MAX, done < row.length); done += LINES_AT_ONCE) {
    struct arc arc = {NO_VERTEX, 1};
    if (member < LINES_AT_ONCE && done + member < row.length)
      arc = arc_out(self, row.begin + done + member);
    Key key = lane_offer(self, (Key)(least - key_base(self)), (Weight)arc.weight);
    arc.id = arc.id == due.from || key > (Key)self->search->bound ? NO_VERTEX : arc.id;
    Weight weights[LINES_AT_ONCE];
    Key before[LINES_AT_ONCE][OWN] = {};
    /* In stages, so that all arcs are in flight together. */
#pragma unroll
    for (uint32_t a = 0; a < LINES_AT_ONCE; a++) {
      bit_id end = from_crew(arc.id, a);
      weights[a] = self->measure == BY_HOPS ? 1 : from_crew((Weight)arc.weight, a);
      if (end != NO_VERTEX)
#pragma unroll
        for (uint32_t k = 0; k < OWN; k++)
          before[a][k] = atomicMin(&lines[(uint64_t)end * LANES + k * CREW],
                                   lane_offer(self, keys[k], weights[a]));
    }
    bool fell = false;
    uint32_t are_new = 0;
#pragma unroll
    for (uint32_t a = 0; a < LINES_AT_ONCE; a++) {
      bool falls = false;
#pragma unroll
      for (uint32_t k = 0; k < OWN; k++)
        falls |= lane_offer(self, keys[k], weights[a]) < before[a][k];
      fell |= crew_has(falls) & (member == a);
      are_new |= (uint32_t)(before[a][0] > idle + 1) /* is_untouched */ << a;
    }
    if (from_crew(are_new, 0) >> member & 1)
      note_reached(self, arc.id);
    if (fell)
      pile_up(self, {arc.id, id, key}, horizon, self->round + 1);
  }
}

template <typename Key, typename Weight>
BLOCK_FUNCTION void expand_lines(struct thread *self, uint32_t count, distance_key horizon) {
  Key *lines = (Key *)in_slot(self->search->distances) + threadIdx.x % CREW;
  for (uint32_t i = threadIdx.x / CREW; i - threadIdx.x % 32 / CREW < count; i += blockDim.x / CREW)
    expand_line<Key, Weight>(
        self, lines, i < count ? near_offer(self, i) : offer{NO_VERTEX, NO_VERTEX, 0}, horizon);
}

BLOCK_FUNCTION void expand_lanes(struct thread *self, uint32_t count, distance_key horizon) {
  if (self->measure == BY_WIDE)
    expand_lines<unsigned long long, double>(self, count, horizon);
  else if (self->measure == BY_DOUBLE)
    expand_lines<unsigned long long, float>(self, count, horizon);
  else
    expand_lines<uint32_t, float>(self, count, horizon);
}

template <enum measure measure, bool has_lanes>
static __global__ void __launch_bounds__(MOST_THREADS, 1)
    near_far_kernel(const __grid_constant__ struct near_far_args args, uint32_t count) {
  __shared__ struct near_far search;
  extern __shared__ struct offer front[];
  work_in_slot({&args, &search, front, measure, has_lanes ? lanes_of(measure) : 1}, blockIdx.x,
               count);
}

template <bool has_lanes> static auto kernel_for(enum measure measure) {
  return measure == BY_HOPS     ? near_far_kernel<BY_HOPS, has_lanes>
         : measure == BY_SINGLE ? near_far_kernel<BY_SINGLE, has_lanes>
         : measure == BY_DOUBLE ? near_far_kernel<BY_DOUBLE, has_lanes>
                                : near_far_kernel<BY_WIDE, has_lanes>;
}

void cuda_near_far(struct device *device, const struct near_far_args *args, uint64_t count) {
  const struct near_far_slots *slots = &args->slots;
  auto kernel =
      slots->lanes > 1 ? kernel_for<true>(args->measure) : kernel_for<false>(args->measure);
  size_t bytes = 2 * slots->threads * sizeof(struct offer);
  kernel<<<slots->count, slots->threads, bytes, stream_of(device)>>>(*args, (uint32_t)count);
}
