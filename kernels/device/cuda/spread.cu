#include "kernels/device/cuda/items.cuh"
#include "kernels/device/spread.h"

DEFINE_OPERATION(load_items)

/* A round has too few chunks to give a thread each. A warp takes its chunk's keys 32 at a time, and
 * the lanes with one owner take consecutive places in its cell, so the order stays the CPU's. */
template <typename Owner, typename Place>
static __device__ void take_places(const struct owner_groups &groups, Owner owner_of, Place put) {
  uint64_t chunk = ((uint64_t)blockIdx.x * ITEM_THREADS + threadIdx.x) / 32;
  uint32_t lane = threadIdx.x % 32;
  uint64_t size = keys_per_chunk(groups.spread.ranks);
  uint64_t end = min_u64((chunk + 1) * size, groups.message.count);
  for (uint64_t i = chunk * size + lane; i - lane < end; i += 32) {
    uint32_t owner = i < end ? owner_of(i) : NO_ITEM;
    uint32_t alike = __match_any_sync(UINT32_MAX, owner);
    uint32_t before = __popc(alike & ((1U << lane) - 1));
    uint32_t first = 0;
    if (owner != NO_ITEM && before == 0)
      first = (uint32_t)atomic_add_u64(&groups.cells[owner * groups.chunks + chunk], __popc(alike));
    first = __shfl_sync(UINT32_MAX, first, __ffs(alike) - 1);
    if (owner != NO_ITEM)
      put(i, first + before);
  }
}

static __global__ void count_owners_kernel(const __grid_constant__ count_owners_args args) {
  take_places(
      args.groups, [&](uint64_t i) { return note_owner(&args.groups, i); },
      [](uint64_t, uint32_t) {});
}

static __global__ void pack_records_kernel(const __grid_constant__ pack_records_args args) {
  take_places(
      args.groups, [&](uint64_t i) { return args.groups.places[i]; },
      [&](uint64_t i, uint32_t place) { pack_record(&args, i, place); });
}

#define DEFINE_GROUPING(name)                                                                      \
  void cuda_##name(struct device *device, const name##_args *args, uint64_t chunks) {              \
    if (unsigned blocks = (unsigned)divide_up(chunks, ITEM_THREADS / 32))                          \
      name##_kernel<<<blocks, ITEM_THREADS, 0, stream_of(device)>>>(*args);                        \
  }

DEFINE_GROUPING(count_owners)
DEFINE_GROUPING(pack_records)
