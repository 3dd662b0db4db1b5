/* A whole search in one cooperative kernel, for a rank with nothing to exchange.
 *
 * Every block runs the planner on the same header, so all choose alike without being told. Three
 * headers alternate: while one is being filled, the one before may still be read, and the one
 * after is cleared. With one rank, an id is also its local index. */
#include "kernels/bfs/cuda/burst.cuh"
#include "kernels/bfs/cuda/windows.cuh"
#include "kernels/bfs/slots.h"

/* In shared memory; the block's first thread writes it. */
struct block_state {
  struct progress progress;
  struct level level;
  uint32_t step;
  uint32_t current_visited;
  bool by_windows;
  bool exhausted; /* the last level found nothing */
  bool leaves;
  struct burst burst;
};

DEVICE void set_level(const struct resident_search &resident, struct block_state &state,
                      struct choice choice, uint32_t depth) {
  uint32_t now = state.step & 1;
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
  level.header = &resident.state->headers[state.step % 3];
  level.found_bits = resident.frontiers[now ^ 1];
  level.found_ids = resident.queues[now ^ 1];
  level.found_capacity = resident.search.queue_capacity;
}

DEVICE void take_in(struct block_state &state, const struct tally &found) {
  const struct level &level = state.level;
  progress_add(&state.progress, level.depth, &found,
               level.choice.lists_ids && found.found <= level.found_capacity);
  if ((level_runs(&level, STAGE_PULL) && !level.choice.guessed) || state.by_windows)
    state.progress.guessed_depth = level.depth + 1;
  state.exhausted = found.found == 0;
  state.current_visited ^= level.choice.pulls;
  state.step++;
}

DEVICE void take_in_header(const struct policy &policy, struct block_state &state) {
  const struct header *header = in_global(state.level.header);
  struct tally found = header->tally;
  if (state.burst.levels) {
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

/* A single source goes in with the reset, which saves two barriers. Several are left in a header.
 */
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
    state.step = 0;
    state.current_visited = 0;
    set_level(resident, state, {0, 0, false, single, false}, 0);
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
}

/* With nothing to exchange, a list saves only the passes over a bitset. That pays for longer if
 * rows are short, as a bitset then has few finds to a word. */
DEVICE uint64_t listed_edges(const struct policy *policy, const struct tally *frontier) {
  uint64_t usual = policy->most_listed_edges;
  return has_short_rows(frontier) ? 8 * usual : usual / 4;
}

/* Puts a burst or windows in the place of the choice, where that pays. The choice keeps only
 * the stages that list the frontier. Gives the stages to record. */
DEVICE uint32_t take_own_way(const struct resident_search &resident, struct block_state &state,
                             struct choice &choice, uint32_t records_left) {
  const struct policy &policy = resident.policy;
  const struct progress &progress = state.progress;
  if (!choice.pulls && resident.burst_levels && plan_burst(resident, progress, state.burst))
    state.burst.levels =
        min_u32(min_u32(resident.burst_levels, records_left), policy.max_depth - progress.depth);
  else if (resident.windows && windows_pay(&policy, &progress, choice.pulls, resident.windows))
    state.by_windows = true;
  else
    return choice.stages;
  choice = {STAGE_BIT(STAGE_INIT) | (progress.in_queue ? 0 : STAGE_BIT(STAGE_TO_QUEUE)), 0, false,
            !state.by_windows, false};
  return choice.stages | (state.by_windows ? WINDOWS_BIT : BURST_STAGES);
}

/* For the block's first thread. */
DEVICE void plan_level(const struct resident_search &resident, struct block_state &state) {
  const struct policy *policy = &resident.policy;
  const struct progress &progress = state.progress;
  uint32_t record = progress.depth - resident.first_record;
  uint32_t records_left = resident.record_capacity - 1 - record;
  uint32_t stages = 0;
  state.burst.levels = 0;
  state.by_windows = false;
  state.leaves = search_is_over(policy, &progress) || records_left == 0;
  if (!state.leaves) {
    struct choice choice =
        choose_level(policy, &progress, listed_edges(policy, &progress.frontier));
    stages = take_own_way(resident, state, choice, records_left);
    set_level(resident, state, choice, progress.depth + 1);
  }
  if (blockIdx.x == 0 && !state.exhausted)
    resident.records[record] = {progress.frontier.found, stages, clock_nanoseconds(), 0};
}

/* A burst has found more than a list can hold. */
DEVICE void recall_burst(const struct search &search, const struct level &level) {
  for (uint32_t word = grid_thread(); word < search.shard.layout.words; word += grid_threads())
    level.found_bits[word] = recalled_word(&search, &level, word);
  grid_barrier();
}

/* The same values, but as constants, so that the code for other cases compiles away. */
template <bool PLAIN>
DEVICE struct resident_search with_known_fields(struct resident_search resident) {
  struct shard_view &shard = resident.search.shard;
  shard.layout.word_step = 1;
  shard.layout.rank = 0;
  shard.by_destination.index = nullptr;
  if (PLAIN) {
    resident.search.filter.stopped = shard.by_source.kinds = shard.by_destination.kinds = nullptr;
    if (!shard.by_source.narrow_offsets || !shard.by_destination.narrow_offsets)
      __builtin_unreachable();
  }
  return resident;
}

template <bool PLAIN>
static __global__ void __launch_bounds__(MOST_THREADS, 1)
    resident_kernel(const __grid_constant__ struct resident_search resident) {
  __shared__ struct block_state state;
  struct resident_state *kept = resident.state;
  const struct resident_search known = with_known_fields<PLAIN>(resident);
  if (threadIdx.x == 0) {
    state.burst.levels = 0;
    state.by_windows = false;
  }
  if (resident.resumes) {
    if (threadIdx.x == 0) {
      state.progress = kept->progress;
      state.step = kept->step;
      state.current_visited = kept->current_visited;
      state.exhausted = false;
    }
    grid_barrier();
  } else {
    start_search(resident, state);
  }

  /* The second way into the loop also keeps the compiler from hoisting values out of it, for which
   * there are no registers. */
  bool overflowed = false;
  if (!resident.resumes && resident.sources.count != 1)
    goto take_in_level;
  for (;;) {
    if (threadIdx.x == 0)
      plan_level(resident, state);
    __syncthreads();
    if (state.leaves)
      break;

    clear_header(&kept->headers[(state.step + 1) % 3]); /* QueueLenInit, a level ahead */
    run_stages(known.search, state.level);
    if (state.by_windows)
      push_by_windows(known, state.level);
    if (state.burst.levels) {
      run_burst(known, state.level, state.burst);
      grid_barrier();
    }

    overflowed = state.burst.levels &&
                 in_global(state.level.header)->tally.found > resident.search.queue_capacity;
  take_in_level:
    __syncthreads();
    if (threadIdx.x == 0)
      take_in_header(resident.policy, state);
    if (overflowed) {
      __syncthreads();
      recall_burst(known.search, state.level);
    }
  }

  if (grid_thread() == 0) {
    kept->progress = state.progress;
    kept->step = state.step;
    kept->current_visited = state.current_visited;
    kept->end_nanoseconds = clock_nanoseconds();
  }
  if (search_is_over(&resident.policy, &state.progress) && !resident.policy.only_counts)
    mark_unreached(resident.search, resident.visited[state.current_visited]);
}

const void *cuda_resident_kernel(bool plain) {
  return plain ? (const void *)resident_kernel<true> : (const void *)resident_kernel<false>;
}
