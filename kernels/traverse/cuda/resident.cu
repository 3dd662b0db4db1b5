/* A whole search in one cooperative kernel, for a rank with nothing to exchange.
 *
 * Every block runs the planner on the same header, so all choose alike without being told. Three
 * headers take turns: while one is being filled, the one before may still be read, and the one
 * after is cleared. With one rank, an id is also its local index. */
#include "kernels/traverse/cuda/burst.cuh"
#include "kernels/traverse/cuda/grid.cuh"

/* In shared memory; the block's first thread writes it. */
struct block_state {
  struct progress progress;
  struct level level;
  uint32_t turn;
  uint32_t current_visited;
  uint32_t burst_levels;
  bool exhausted; /* the last level found nothing */
  bool leaves;
  struct burst_memory burst;
};

DEVICE void set_level(const struct resident_search &resident, struct block_state &state,
                      struct choice choice, uint32_t depth) {
  uint32_t now = state.turn & 1;
  uint32_t *visited = resident.visited[state.current_visited];
  struct level &level = state.level;
  level.choice = choice;
  level.depth = depth;
  level.frontier = resident.frontiers[now];
  level.reached = visited;
  level.visited = visited;
  level.claimed = resident.visited[state.current_visited ^ choice.pulls];
  level.queue = resident.queues[now];
  level.queue_len = state.progress.frontier.found;
  level.header = &resident.state->headers[state.turn % 3];
  level.found_bits = resident.frontiers[now ^ 1];
  level.found_ids = resident.queues[now ^ 1];
  level.found_capacity = resident.search.queue_capacity;
}

DEVICE void take_in(struct block_state &state, const struct tally &found) {
  const struct level &level = state.level;
  progress_add(&state.progress, level.depth, &found, level.choice.lists_ids);
  state.exhausted = found.found == 0;
  state.current_visited ^= level.choice.pulls;
  state.turn++;
}

DEVICE void take_in_header(const struct policy &policy, struct block_state &state) {
  const struct header *header = in_global(state.level.header);
  struct tally found = header->tally;
  if (state.burst_levels) {
    struct progress &progress = state.progress;
    progress.depth += header->burst_levels;
    progress.reached += header->burst_found;
    progress.reached_edges += (uint64_t)((float)header->burst_found * (float)policy.graph.edges /
                                         (float)policy.graph.vertices);
    progress.depth_sum += header->burst_depth_sum;
    state.level.depth = progress.depth + 1;
  }
  take_in(state, found);
}

/* A single source goes in with the reset, which saves two barriers. */
DEVICE void start_search(const struct resident_search &resident, struct block_state &state) {
  const struct search &search = resident.search;
  const struct source_list &sources = resident.sources;
  bool single = sources.count == 1;
  bit_id id = lone_source(&sources);
  for (uint32_t word = grid_thread(); word < search.shard.layout.words; word += grid_threads()) {
    resident.visited[0][word] = visited_at_start(&search, word, id);
    if (!single)
      resident.frontiers[1][word] = 0;
  }
  clear_header(&resident.state->headers[0]);
  clear_header(&resident.state->headers[1]);
  if (threadIdx.x == 0) {
    state.progress = {};
    state.turn = 0;
    state.current_visited = 0;
    set_level(resident, state, {0, 0, false, single}, 0);
  }
  if (single && threadIdx.x == 0)
    take_in(state, take_lone_source(&search, id, state.level.found_ids));
  grid_barrier();
  if (single)
    return;
  for (uint64_t i = grid_thread(); i < sources.count; i += grid_threads())
    seed_source(&search, &state.level, &sources, i);
  grid_barrier();
  run_stage_in_block<PROGRAM_POPCOUNT>(STAGE_POPCOUNT, search, state.level);
  grid_barrier();
  if (threadIdx.x == 0)
    take_in_header(resident.policy, state);
}

DEVICE uint32_t burst_length(const struct resident_search &resident,
                             const struct progress &progress, struct choice choice,
                             uint32_t records_left) {
  bool suits = choice.stages == (STAGE_BIT(STAGE_INIT) | STAGE_BIT(STAGE_FORWARD)) &&
               progress.depth >= resident.burst_from_depth &&
               progress.frontier.found <= largest_burst_frontier(resident);
  uint32_t levels = min_u32(resident.burst_levels, resident.policy.max_depth - progress.depth);
  return suits ? min_u32(levels, records_left) : 0;
}

/* For the block's first thread. */
DEVICE void plan_level(const struct resident_search &resident, struct block_state &state) {
  const struct progress &progress = state.progress;
  uint32_t record = progress.depth - resident.first_record;
  uint32_t records_left = resident.record_capacity - 1 - record;
  struct choice choice = {};
  state.leaves = search_is_over(&resident.policy, &progress) || records_left == 0;
  if (!state.leaves) {
    choice = choose_level(&resident.policy, &progress, resident.policy.most_listed_edges);
    set_level(resident, state, choice, progress.depth + 1);
    state.burst_levels = burst_length(resident, progress, choice, records_left);
  }
  if (blockIdx.x == 0 && !state.exhausted)
    resident.records[record] = {progress.frontier.found, choice.stages, clock_nanoseconds()};
}

static __global__ void __launch_bounds__(MOST_THREADS, 1)
    resident_kernel(const __grid_constant__ struct resident_search resident) {
  __shared__ struct block_state state;
  struct resident_state *kept = resident.state;
  if (threadIdx.x == 0) {
    state.burst_levels = 0;
    state.burst.barrier_seen[0] = state.burst.barrier_seen[1] = 0;
    if (blockIdx.x == 0)
      kept->burst_barriers[0][0] = kept->burst_barriers[1][0] = 0;
  }
  if (resident.resumes) {
    if (threadIdx.x == 0) {
      state.progress = kept->progress;
      state.turn = kept->turn;
      state.current_visited = kept->current_visited;
      state.exhausted = false;
    }
    grid_barrier();
  } else {
    start_search(resident, state);
  }

  for (;;) {
    if (threadIdx.x == 0)
      plan_level(resident, state);
    __syncthreads();
    if (state.leaves)
      break;

    clear_header(&kept->headers[(state.turn + 1) % 3]); /* QueueLenInit, a level ahead */
    if (state.burst_levels) {
      if (blockIdx.x < resident.burst_blocks)
        run_burst(resident, state.level, state.burst, state.burst_levels);
      grid_barrier();
    } else {
      run_stages(resident.search, state.level);
    }

    __syncthreads();
    if (threadIdx.x == 0)
      take_in_header(resident.policy, state);
  }

  if (grid_thread() == 0) {
    kept->progress = state.progress;
    kept->turn = state.turn;
    kept->current_visited = state.current_visited;
    kept->end_nanoseconds = clock_nanoseconds();
  }
  if (search_is_over(&resident.policy, &state.progress) && !resident.policy.only_counts)
    mark_unreached(resident.search, resident.visited[state.current_visited]);
}

const void *cuda_resident_kernel(void) {
  return (const void *)resident_kernel;
}
