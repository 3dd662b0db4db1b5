/* The resident kernel of a search that ranks share: one superstep between two all-gathers, or one
 * superstep after another between peers. See superstep.h.
 *
 * A rank's contents are complete at the barrier that ends its last stage. Its first block then
 * writes the header to each peer, and after a fence a stamp. A reader's fence after the stamp makes
 * both visible. */
#include "kernels/bfs/cuda/grid.cuh"
#include "kernels/bfs/cuda/relay.cuh"

/* What a superstep has to take in. */
struct arrival {
  enum finds finds;
  struct shipment shipment;
  struct level_summary summary;
  bool in_time;
};

/* In shared memory; the block's first thread writes it. */
struct block_state {
  struct superstep_state state;
  struct arrival arrival;
  struct superstep superstep;
  struct relay_memory relay;
  uint32_t listed;
  uint32_t list_start;
  uint32_t start_nanoseconds;
  uint64_t waited_nanoseconds;
};

/* For the first warp. Gives false if a peer's stamp has not come. */
DEVICE bool summarise(const struct shared_search &shared, const struct superstep_state &state,
                      uint32_t round, struct level_summary &summary) {
  const struct layout *layout = layout_of(&shared);
  summary = {};
  if (state.finds == FINDS_IN_QUEUE)
    summary = {shared.memory->relayed.tally, state.largest_share};
  if (!comes_in_slots(state.finds))
    return true;
  if (between_peers(&shared.slots)) {
    const stamped *posted = shared.slots.peer_buffers[layout->rank]->posted[state.shipment.side];
    uint32_t nothing;
    if (lanes_where(lane() < layout->ranks &&
                    !receive_stamped(shared, posted + lane(), state.exchanges, round, nothing)))
      return false;
    asm volatile("fence.acq_rel.sys;" ::: "memory");
  }
  for (uint32_t rank = lane(); rank < layout->ranks; rank += 32)
    summary_add(&summary, &slot_header(&shared.slots, layout, state.shipment, rank)->tally);
  summary = {warp_total(summary.tally), warp_maximum(summary.largest_share)};
  return true;
}

/* For the first warp. */
DEVICE void receive(const struct shared_search &shared, struct block_state &block, uint32_t round) {
  struct level_summary summary;
  uint32_t start = (uint32_t)wide_nanoseconds();
  bool has_come = summarise(shared, block.state, round, summary);
  if (lane() != 0)
    return;
  block.arrival = {has_come ? what_arrived(&block.state, &summary) : FINDS_TAKEN_IN,
                   block.state.shipment, summary, has_come};
  block.waited_nanoseconds += (uint32_t)wide_nanoseconds() - start;
}

/* For the first thread. */
DEVICE void plan(const struct shared_search &shared, const struct launch_order &order,
                 struct block_state &block, uint32_t round) {
  uint32_t now = (uint32_t)wide_nanoseconds();
  if (order.starts && round == 1)
    plan_first_superstep(&shared, &block.state, keeps_books(shared), now, &block.superstep);
  else if (block.arrival.in_time)
    plan_superstep(&shared, &block.state, &block.arrival.summary, keeps_books(shared), now,
                   &block.superstep);
  block.state.launches += round == 1;
  if (blockIdx.x == 0 && order.reports)
    report_sequel(&shared, &block.state);
}

/* While a block's first warp plans, the others take the finds in. They count as threads of a
 * smaller grid, in which the first warp is past every end. */
DEVICE uint32_t takers(void) {
  return (blockDim.x - 32) * gridDim.x;
}

DEVICE uint32_t taker(void) {
  return threadIdx.x < 32 ? INT32_MAX : grid_thread() - 32 * gridDim.x;
}

/* For the whole block: atomics on one address queue up, so each block makes one. */
DEVICE uint32_t reserve_in_queue(const struct shared_search &shared, struct block_state &block,
                                 uint32_t count) {
  uint32_t end = running_sum(count);
  uint32_t start = lane() == 31 && end ? atomicAdd(&block.listed, end) : 0;
  __syncthreads();
  if (threadIdx.x == 0 && block.listed) {
    block.list_start = atomicAdd(&shared.memory->header.queue_len, block.listed);
    block.listed = 0;
  }
  __syncthreads();
  return block.list_start + from_lane(start, 31) + end - count;
}

/* The atomics are only for speed: they need no trip back. */
DEVICE void add_to_visited(const struct shared_search &shared, uint32_t group,
                           const struct word_group &found) {
#pragma unroll
  for (uint32_t k = 0; k < GROUP_WORDS; k += 2)
    if (uint64_t pair = (uint64_t)found.words[k + 1] << 32 | found.words[k])
      atomicOr((unsigned long long *)&shared.visited[0][group * GROUP_WORDS + k], pair);
}

DEVICE void take_in_bits(const struct shared_search &shared, struct block_state &block) {
  enum { IN_FLIGHT = 2 };
  const struct layout *layout = layout_of(&shared);
  uint32_t groups = layout->words / GROUP_WORDS;
  for (uint32_t done = 0; done < groups; done += IN_FLIGHT * takers()) {
    uint32_t first = done + taker();
    struct word_group found[IN_FLIGHT] = {};
    uint32_t count = 0;
#pragma unroll
    for (uint32_t k = 0; k < IN_FLIGHT; k++)
      if (first + k * takers() < groups)
        found[k] =
            shipped_group(&shared.slots, layout, block.arrival.shipment, first + k * takers());
#pragma unroll
    for (uint32_t k = 0; k < IN_FLIGHT; k++) {
      add_to_visited(shared, first + k * takers(), found[k]);
      count += bits_in_group(found[k]);
    }
    if (done == 0)
      __syncthreads(); /* the plan says what else is wanted */
#pragma unroll
    for (uint32_t k = 0; k < IN_FLIGHT; k++)
      if (block.superstep.keeps_frontier && first + k * takers() < groups)
        ((struct word_group *)shared.frontier)[first + k * takers()] = found[k];
    if (!block.superstep.lists_frontier)
      continue;
    uint32_t place = reserve_in_queue(shared, block, count);
#pragma unroll
    for (uint32_t k = 0; k < IN_FLIGHT * GROUP_WORDS; k++) {
      uint32_t word = (first + k / GROUP_WORDS * takers()) * GROUP_WORDS + k % GROUP_WORDS;
      for (uint32_t bits = found[k / GROUP_WORDS].words[k % GROUP_WORDS]; bits; bits &= bits - 1)
        shared.queue[place++] = word * 32 + lowest_bit(bits);
    }
  }
}

DEVICE void begin_superstep(const struct shared_search &shared, const struct launch_order &order,
                            struct block_state &block, uint32_t round) {
  const struct layout *layout = layout_of(&shared);
  const struct arrival &arrival = block.arrival;
  if (threadIdx.x < 32)
    receive(shared, block, round);
  __syncthreads();
  if (threadIdx.x == 0)
    plan(shared, order, block, round);
  __syncwarp();
  if (order.starts && round == 1) {
    bit_id source = lone_source(&shared.sources);
    for (uint32_t group = taker(); group < layout->words / GROUP_WORDS; group += takers())
      reset_group(&shared, source, group);
  }
  if (arrival.finds == FINDS_AS_BITS)
    take_in_bits(shared, block);
  uint32_t longest = arrival.finds == FINDS_AS_IDS ? arrival.summary.largest_share : 0;
  for (uint32_t item = taker(); item < layout->ranks * longest; item += takers())
    take_in_id(&shared, arrival.shipment, longest, item);
}

/* What comes before Popcount, if that is the only stage. */
DEVICE void fill_slice(const struct shared_search &shared, const struct superstep &superstep) {
  const struct search &search = shared.search;
  for (uint32_t word = grid_thread(); word < search.shard.layout.slice_words;
       word += grid_threads())
    superstep.level.found_bits[word] =
        superstep.task == TASK_RECALL ? recalled_word(&search, &superstep.level, word) : 0;
  grid_barrier();
  if (superstep.task == TASK_RECALL)
    return;
  for (uint64_t i = grid_thread(); i < shared.sources.count; i += grid_threads())
    seed_source(&search, &superstep.level, &shared.sources, i);
  grid_barrier();
}

/* For the first warp of the grid. It also does QueueLenInit for the next level. */
DEVICE void post_header(const struct shared_search &shared, const struct superstep_state &state) {
  static_assert(sizeof(struct header) == 32 * sizeof(uint32_t));
  const struct layout *layout = layout_of(&shared);
  uint32_t side = state.shipment.side;
  uint32_t *own = (uint32_t *)&shared.memory->header + lane();
  uint32_t word = *own;
  *own = 0;
  if (!between_peers(&shared.slots)) {
    ((uint32_t *)slot_header(&shared.slots, layout, state.shipment, layout->rank))[lane()] = word;
    return;
  }
  for (uint32_t rank = 0; rank < layout->ranks; rank++)
    ((uint32_t *)&shared.slots.peer_buffers[rank]->headers[side][layout->rank])[lane()] = word;
  __syncwarp();
  asm volatile("fence.acq_rel.sys;" ::: "memory");
  if (lane() < layout->ranks)
    send_stamped(shared, &shared.slots.peer_buffers[lane()]->posted[side][layout->rank],
                 state.exchanges, 0);
}

DEVICE void end_superstep(const struct shared_search &shared, struct block_state &block) {
  const struct superstep &superstep = block.superstep;
  if (block.arrival.finds == FINDS_IN_QUEUE)
    clear_header(&shared.memory->relayed);
  if (superstep.task == TASK_NONE)
    return;
  if (superstep.task != TASK_EXPAND)
    fill_slice(shared, superstep);
  run_stages(shared.search, superstep.level);
  if (grid_warp() == 0)
    post_header(shared, block.state);
}

/* Leaves the state in `kept`, for the blocks that took no part. */
DEVICE void relay_between_peers(const struct shared_search &shared, struct block_state &block,
                                uint32_t round, struct superstep_state &kept) {
  struct relay_view view = view_of(block.state, round);
  __syncthreads();
  do
    view.sent = {view.exchange & 1, shared.relay_capacity};
  while (relay_level<true>(shared, view, block.relay, block.state));
  if (blockIdx.x == 0 && keeps_relay_state())
    kept = block.state;
}

static __global__ void __launch_bounds__(MOST_THREADS, 1)
    superstep_kernel(const __grid_constant__ struct shared_search shared,
                     const __grid_constant__ struct launch_order order) {
  __shared__ struct block_state block;
  struct superstep_state &kept = shared.memory->states[order.side];
  bool peers = between_peers(&shared.slots);
  if (threadIdx.x == 0) {
    block.relay.found = block.relay.calls = block.listed = 0;
    block.start_nanoseconds = (uint32_t)wide_nanoseconds();
    block.waited_nanoseconds = order.starts || !peers ? 0 : shared.memory->waited_nanoseconds;
    if (order.starts)
      block.state = {};
  }
  if (!order.starts)
    copy_words(block.state, shared.memory->states[order.side ^ 1], threadIdx.x);
  __syncthreads();

  for (uint32_t round = 1;; round++) {
    bool relays = peers && block.state.sequel == THEN_RELAY;
    __syncthreads();
    if (!relays)
      begin_superstep(shared, order, block, round);
    else if (blockIdx.x < shared.relay_blocks)
      relay_between_peers(shared, block, round, kept);
    grid_barrier();
    if (peers && has_given_up(shared, round))
      return;
    if (relays)
      copy_words(block.state, kept, threadIdx.x);
    else
      end_superstep(shared, block);
    if (!peers)
      break;
    __syncthreads();
    if (block.state.sequel >= THEN_PAUSE)
      break;
  }

  if (block.state.sequel == THEN_END && !shared.policy.only_counts)
    mark_unreached(shared.search, shared.visited[shared.policy.one_hop]);
  if (grid_thread() == 0) {
    uint32_t now = (uint32_t)wide_nanoseconds();
    kept = block.state;
    shared.memory->end_nanoseconds = now;
    shared.memory->waited_nanoseconds = block.waited_nanoseconds;
    if (shared.profiles)
      shared.reports->busy_nanoseconds[order.side] = now - block.start_nanoseconds;
  }
}

const void *cuda_superstep_kernel(void) {
  return (const void *)superstep_kernel;
}
