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

/* A pointer that was kept in shared memory would otherwise be a generic one. */
BLOCK_FUNCTION void *in_slot(void *memory) {
  __builtin_assume(__isGlobal(memory));
  return memory;
}

BLOCK_FUNCTION uint32_t block_add(uint32_t *counter) {
  return atomicAdd(counter, 1);
}

BLOCK_FUNCTION uint64_t block_swap(uint64_t *target, uint64_t value) {
  return atomicExch((unsigned long long *)target, value);
}

BLOCK_FUNCTION uint32_t block_lower_u32(uint32_t *target, uint32_t value) {
  return atomicMin(target, value);
}

BLOCK_FUNCTION uint64_t block_lower_u64(uint64_t *target, uint64_t value) {
  return atomicMin((unsigned long long *)target, value);
}

#include "kernels/near_far/work.h"

/* A vertex has a *crew* of threads. Their lanes alternate, so that each load is one sector. */
enum { CREW = 8, MOST_OWN_LANES = MOST_LANES / CREW, LINES_AT_ONCE = 3 };

BLOCK_FUNCTION uint32_t own_lane(uint32_t k) {
  return k * CREW + threadIdx.x % CREW;
}

BLOCK_FUNCTION distance_key crew_least(const struct thread *self, distance_key key) {
  for (uint32_t distance = 1; distance < CREW; distance *= 2)
    key = self->measure >= BY_DOUBLE
              ? min_u64(key, __shfl_xor_sync(UINT32_MAX, key, distance))
              : min_u32((uint32_t)key, __shfl_xor_sync(UINT32_MAX, (uint32_t)key, distance));
  return key;
}

BLOCK_FUNCTION bool crew_has(bool condition) {
  return __ballot_sync(UINT32_MAX, condition) >> (threadIdx.x & (32 - CREW)) & ((1U << CREW) - 1);
}

/* For a warp, whose crews stay in step. An idle one has NO_VERTEX. */
BLOCK_FUNCTION void expand_line(struct thread *self, bit_id id, distance_key horizon) {
  const uint32_t lanes = self->lanes / CREW;
  const bool leads = threadIdx.x % CREW == 0;
  distance_key bound = self->search->bound;
  distance_key keys[MOST_OWN_LANES];
  distance_key least = no_distance(self);
  struct arc_range row = {0, 0};
  if (id != NO_VERTEX) {
    row = row_out_of(self, id);
    for (uint32_t k = 0; k < lanes; k++)
      keys[k] = lane_key(self, id, own_lane(k));
    for (uint32_t k = 0; k < lanes; k++) {
      keys[k] = stops_lane(self, id, own_lane(k)) ? no_distance(self) : keys[k];
      least = min_u64(least, keys[k]);
    }
  }
  least = crew_least(self, least);
  /* In stages, so that several arcs are in flight together. */
  for (uint32_t done = 0; __any_sync(UINT32_MAX, done < row.length); done += LINES_AT_ONCE) {
    struct arc arcs[LINES_AT_ONCE];
    distance_key before[LINES_AT_ONCE][MOST_OWN_LANES];
    for (uint32_t a = 0; a < LINES_AT_ONCE; a++)
      arcs[a] = done + a < row.length ? arc_out(self, row.begin + done + a) : arc{NO_VERTEX, 1};
    for (uint32_t a = 0; a < LINES_AT_ONCE; a++) {
      bool leads_on = arcs[a].id != NO_VERTEX &&
                      key_along(self, least, arcs[a].weight, bound) != no_distance(self);
      for (uint32_t k = 0; k < lanes; k++) {
        distance_key key = key_along(self, keys[k], arcs[a].weight, bound);
        key = k == 0 && leads ? touching_key(self, key) : key;
        before[a][k] = leads_on ? lower_key(self, arcs[a].id, own_lane(k), key) : 0;
      }
    }
    /* Then each arc has a thread of its own. */
    struct offer offer = {NO_VERTEX, id, 0};
    for (uint32_t a = 0; a < LINES_AT_ONCE; a++) {
      bool fell = false;
      for (uint32_t k = 0; k < lanes; k++)
        fell |= key_along(self, keys[k], arcs[a].weight, bound) < before[a][k];
      if (crew_has(fell) && threadIdx.x % CREW == a)
        offer = {arcs[a].id, id, key_along(self, least, arcs[a].weight, bound)};
      if (leads && before[a][0] == no_distance(self))
        note_reached(self, arcs[a].id);
    }
    if (offer.id != NO_VERTEX)
      pile_up(self, offer, horizon, self->round + 1);
  }
}

BLOCK_FUNCTION void expand_lanes(struct thread *self, uint32_t count, distance_key horizon) {
  for (uint32_t i = threadIdx.x / CREW; i - threadIdx.x % 32 / CREW < count; i += blockDim.x / CREW)
    expand_line(self, i < count ? near_offer(self, i).id : NO_VERTEX, horizon);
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
  int bytes = (int)((slots->lanes > 1 ? 4 : 2) * slots->threads * sizeof(struct offer));
  (void)cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  kernel<<<slots->count, slots->threads, bytes, stream_of(device)>>>(*args, (uint32_t)count);
}
