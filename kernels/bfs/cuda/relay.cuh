/* One level of a relay, for a block. See relay.h.
 *
 * Between peers, counts and ids are stamped, so nothing needs a fence. A claim is an atomic whose
 * result the block has before it sends its count, and visits are read only after a grid barrier. A
 * block sends on a side again only once it has all counts of the level between, and each of those
 * was sent after its block had read that side. */
#pragma once

#include "kernels/bfs/cuda/peers.cuh"
#include "kernels/bfs/relay.h"

DEVICE uint32_t warp_maximum(uint32_t value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(ALL_LANES, value);
#else
  for (uint32_t distance = 16; distance; distance /= 2)
    value = max_u32(value, from_lane(value, lane() ^ distance));
  return value;
#endif
}

/* A word for each thread, so that the copy takes one trip to memory. */
template <typename T> DEVICE void copy_words(T &to, const T &from, uint32_t thread) {
  static_assert(sizeof(T) / sizeof(uint32_t) <= MOST_THREADS / 2);
  if (thread < sizeof(T) / sizeof(uint32_t))
    ((uint32_t *)&to)[thread] = ((const uint32_t *)&from)[thread];
}

DEVICE bool keeps_books(const struct shared_search &shared) {
  return blockIdx.x == 0 && shared.records;
}

struct relay_memory {
  uint32_t starts[MOST_SEGMENTS]; /* of each segment's entries, among those of its warp's 32 */
  uint32_t warp_totals[MOST_SEGMENTS / 32];
  uint32_t warp_largest[MOST_SEGMENTS / 32];
  uint32_t found;
  uint32_t calls;
};

/* What each thread knows of the level, in registers. */
struct relay_view {
  bool has_segments; /* or else the frontier is in the queue */
  struct shipment arrived;
  struct shipment sent;
  uint32_t depth;    /* of the frontier */
  uint32_t exchange; /* that brought it */
  uint32_t entries;
  uint32_t round;
};

DEVICE struct relay_view view_of(const struct superstep_state &state, uint32_t round) {
  bool has_segments = state.finds == FINDS_AS_SEGMENTS;
  return {has_segments,
          state.shipment,
          {},
          state.depth - !has_segments,
          state.exchanges,
          state.progress.frontier.found,
          round};
}

template <bool peers>
DEVICE uint32_t receive_count(const struct shared_search &shared, const struct relay_view &view,
                              uint32_t segment) {
  if (!peers)
    return *in_global(gathered_count(&shared, view.arrived, segment / shared.relay_blocks,
                                     segment % shared.relay_blocks));
  const struct mailbox *own = shared.slots.peer_buffers[layout_of(&shared)->rank];
  uint32_t count;
  return receive_stamped(shared, &own->counts[view.arrived.side][segment], view.exchange,
                         view.round, count)
             ? count
             : CALLS_TO_STOP;
}

/* Lane w also gets the number of entries before those of warp w's segments. */
template <bool peers>
DEVICE struct relay_news receive_counts(const struct shared_search &shared,
                                        const struct relay_view &view, struct relay_memory &memory,
                                        uint32_t &warp_start) {
  uint32_t segments = layout_of(&shared)->ranks * shared.relay_blocks;
  uint32_t warps = (segments + 31) / 32;
  if (threadIdx.x < warps * 32) {
    uint32_t word = threadIdx.x < segments ? receive_count<peers>(shared, view, threadIdx.x) : 0;
    uint32_t count = word & ~CALLS_TO_STOP;
    uint32_t end = running_sum(count);
    uint32_t largest = warp_maximum(count) | (lanes_where(word != count) ? CALLS_TO_STOP : 0);
    memory.starts[threadIdx.x] = end - count;
    if (lane() == 31) {
      memory.warp_totals[threadIdx.x >> 5] = end;
      memory.warp_largest[threadIdx.x >> 5] = largest;
    }
  }
  __syncthreads();
  uint32_t total = lane() < warps ? memory.warp_totals[lane()] : 0;
  uint32_t largest = lane() < warps ? memory.warp_largest[lane()] : 0;
  uint32_t end = running_sum(total);
  warp_start = end - total;
  return {from_lane(end, 31), warp_maximum(largest & ~CALLS_TO_STOP),
          lanes_where(largest & CALLS_TO_STOP) != 0};
}

/* For the whole warp. NO_VERTEX past the end. */
template <bool peers>
DEVICE bit_id receive_entry(const struct shared_search &shared, const struct relay_view &view,
                            const struct relay_memory &memory, uint32_t warp_start, uint32_t entry,
                            bool notes) {
  if (!view.has_segments)
    return entry < view.entries ? in_global(shared.queue)[entry] : NO_VERTEX;
  uint32_t warp = 0;
#pragma unroll
  for (uint32_t step = MOST_SEGMENTS / 64; step; step /= 2)
    warp += from_lane(warp_start, warp + step) <= entry ? step : 0;
  uint32_t place = entry - from_lane(warp_start, warp);
  if (entry >= view.entries)
    return NO_VERTEX;
  uint32_t segment = warp * 32;
#pragma unroll
  for (uint32_t step = 16; step; step /= 2)
    segment += memory.starts[segment + step] <= place ? step : 0;
  place -= memory.starts[segment];

  const struct layout *layout = layout_of(&shared);
  uint32_t rank = segment / shared.relay_blocks;
  bit_id id;
  if (!peers) {
    id = in_global(gathered_ids(&shared, view.arrived, rank, segment % shared.relay_blocks))[place];
  } else {
    const stamped *ids = shared.slots.peer_buffers[layout->rank]->ids[view.arrived.side];
    if (!receive_stamped(shared, ids + segment * view.arrived.slot_words + place, view.exchange,
                         view.round, id))
      return NO_VERTEX;
  }
  if (notes)
    note_visited(layout, in_global(shared.visited[0]), rank, id);
  return id;
}

template <bool peers>
DEVICE void send_find(const struct shared_search &shared, const struct relay_view &view,
                      struct relay_memory &memory, bit_id id, bit_id parent) {
  const struct layout *layout = layout_of(&shared);
  uint32_t place = atomicAdd(&memory.found, 1);
  if (must_stop_at(&shared, id))
    memory.calls = CALLS_TO_STOP;
  if (place < view.sent.slot_words && !peers)
    in_global(gathered_ids(&shared, view.sent, layout->rank, blockIdx.x))[place] = id;
  if (place < view.sent.slot_words && peers) {
    place += (layout->rank * shared.relay_blocks + blockIdx.x) * view.sent.slot_words;
    for (uint32_t rank = 0; rank < layout->ranks; rank++)
      send_stamped(shared, &shared.slots.peer_buffers[rank]->ids[view.sent.side][place],
                   view.exchange + 1, id);
  }
  in_global(shared.search.visits)[own_local(layout, id)] = {view.depth + 1, parent};
}

/* This lane's arcs of a row: from `row.begin` on, `stride` apart. */
template <bool peers>
DEVICE void relay_arcs(const struct shared_search &shared, const struct relay_view &view,
                       struct relay_memory &memory, bit_id parent, uint32_t first,
                       uint32_t stride) {
  enum { IN_FLIGHT = 2 };
  const struct search &search = shared.search;
  const struct rows &rows = search.shard.by_source;
  struct arc_range row = expanded_row(&search.shard.by_source, &search.filter, parent);
  for (uint32_t index = first; index < row.length; index += IN_FLIGHT * stride) {
    bit_id ids[IN_FLIGHT];
    uint32_t words[IN_FLIGHT];
#pragma unroll
    for (uint32_t k = 0; k < IN_FLIGHT; k++)
      ids[k] = allowed_id_in(&rows, row, index + k * stride, search.filter.allow_mask);
#pragma unroll
    for (uint32_t k = 0; k < IN_FLIGHT; k++)
      words[k] = ids[k] == NO_VERTEX
                     ? UINT32_MAX
                     : atomicOr(&in_global(shared.visited[0])[ids[k] >> 5], bit_of(ids[k]));
#pragma unroll
    for (uint32_t k = 0; k < IN_FLIGHT; k++)
      if (!(words[k] & bit_of(ids[k])))
        send_find<peers>(shared, view, memory, ids[k], parent);
  }
}

/* As many lanes share a row as the longest could use, while there are threads to spare. */
DEVICE uint32_t lane_bits_for(const struct shared_search &shared, uint32_t entries) {
  uint32_t wanted = min_u32(bit_width(max_u32(shared.policy.graph.longest_out, 2) - 1), 4);
  uint32_t spare = bit_width(shared.relay_blocks * blockDim.x) - 1;
  return min_u32(wanted, spare - min_u32(spare, bit_width(entries)));
}

template <bool peers>
DEVICE void send_count(const struct shared_search &shared, const struct relay_view &view,
                       struct relay_memory &memory) {
  const struct layout *layout = layout_of(&shared);
  uint32_t count = memory.found | memory.calls;
  uint32_t segment = layout->rank * shared.relay_blocks + blockIdx.x;
  if (!peers && lane() == 0)
    *gathered_count(&shared, view.sent, layout->rank, blockIdx.x) = count;
  if (peers && lane() < layout->ranks)
    send_stamped(shared, &shared.slots.peer_buffers[lane()]->counts[view.sent.side][segment],
                 view.exchange + 1, count);
  __syncwarp();
  if (lane() == 0)
    memory.found = memory.calls = 0;
}

/* The last warp is the least likely to have arcs, so it keeps the state. */
DEVICE bool keeps_relay_state(void) {
  return threadIdx.x == blockDim.x - 1;
}

/* Gives false at the stop. `memory.found` and `memory.calls` start as zero. */
template <bool peers>
DEVICE bool relay_level(const struct shared_search &shared, struct relay_view &view,
                        struct relay_memory &memory, struct superstep_state &state) {
  uint32_t warp_start = 0;
  bool stops = false;
  if (view.has_segments) {
    struct relay_news news = receive_counts<peers>(shared, view, memory, warp_start);
    if (keeps_relay_state())
      relay_advance(&shared, &state, news, keeps_books(shared), (uint32_t)wide_nanoseconds());
    stops = relay_stops(&shared, news, view.arrived, view.depth);
    view.entries = relay_dropped(&shared, news, view.arrived) ? 0 : news.total;
  }
  if (keeps_relay_state() && !stops)
    relay_ship(&state, view.sent);
  uint32_t lane_bits = stops ? 0 : lane_bits_for(shared, view.entries);
  struct tally tally = {};
  for (uint32_t first = ((threadIdx.x >> 5) * shared.relay_blocks + blockIdx.x) * 32;
       first < view.entries << lane_bits; first += shared.relay_blocks * blockDim.x) {
    uint32_t entry = (first + lane()) >> lane_bits;
    uint32_t in_row = lane() & ((1U << lane_bits) - 1);
    bit_id id = receive_entry<peers>(shared, view, memory, warp_start, entry, in_row == 0);
    if (!stops)
      relay_arcs<peers>(shared, view, memory, id, in_row, 1U << lane_bits);
    else if (id != NO_VERTEX)
      hand_over_id(&shared, &tally, entry, id);
  }
  if (stops) {
    publish_block_tally(&shared.memory->relayed, tally);
    return false;
  }
  __syncthreads();
  if (threadIdx.x < 32)
    send_count<peers>(shared, view, memory);
  view.has_segments = true;
  view.arrived = view.sent;
  view.depth++;
  view.exchange++;
  return true;
}
