/* A level costs a block one barrier. */
#include "kernels/multi_source/cuda/launch.cuh"
#include "kernels/multi_source/walk.h"

enum { LONGEST_LANE_ROW = 32 };

/* The level that is being found. Shared memory for it would take room from the L1 cache. */
struct growth {
  uint32_t *visited;
  bit_id *queue; /* from the level's start */
  uint32_t *size;
};

/* For a warp. */
DEVICE void visit_ends(const walk_args &args, struct growth next, struct arc_ends ends) {
  uint32_t before[ARCS_PER_STEP];
#pragma unroll
  for (uint32_t i = 0; i < ARCS_PER_STEP; i++) {
    bit_id id = ends.ids[i];
    before[i] = id == NO_VERTEX
                    ? UINT32_MAX
                    : next.visited[id >> 5] | optional_word(args.graph.filter.avoided, id >> 5);
  }
#pragma unroll
  for (uint32_t i = 0; i < ARCS_PER_STEP; i++)
    if (!(before[i] & bit_of(ends.ids[i])))
      before[i] = atomicOr(&next.visited[ends.ids[i] >> 5], bit_of(ends.ids[i]));
  uint32_t found = 0;
#pragma unroll
  for (uint32_t i = 0; i < ARCS_PER_STEP; i++)
    found += !(before[i] & bit_of(ends.ids[i]));
  uint32_t end = running_sum(found);
  uint32_t start = lane() == 31 && end ? atomicAdd(next.size, end) : 0;
  uint32_t place = from_lane(start, 31) + end - found;
#pragma unroll
  for (uint32_t i = 0; i < ARCS_PER_STEP; i++)
    if (!(before[i] & bit_of(ends.ids[i])))
      next.queue[place++] = ends.ids[i];
}

/* For a warp. A lane follows its own row, unless that is long enough for all. */
DEVICE void follow_rows(const walk_args &args, struct growth next, struct arc_range row) {
  const struct rows *rows = &args.graph.shard.by_source;
  uint32_t allow_mask = args.graph.filter.allow_mask;
  bool is_shared = row.length > LONGEST_LANE_ROW;
  struct arc_range own = is_shared ? arc_range{} : row;
  for (uint32_t done = 0; lanes_where(done < own.length); done += ARCS_PER_STEP)
    visit_ends(args, next, ends_of(rows, allow_mask, own, done, 1));
  for (uint32_t lanes = lanes_where(is_shared); lanes; lanes &= lanes - 1) {
    struct arc_range shared = row_from_lane(row, lowest_bit(lanes));
    for (uint64_t done = 0; done < shared.length; done += 32 * ARCS_PER_STEP)
      visit_ends(args, next, ends_of(rows, allow_mask, shared, done + lane(), 32));
  }
}

DEVICE void expand_level(const walk_args &args, const bit_id *queue, struct place_range level,
                         struct growth next) {
  const struct arc_ends none = {NO_VERTEX, NO_VERTEX, NO_VERTEX, NO_VERTEX};
  for (uint64_t place = level.begin + threadIdx.x; place - lane() < level.end;
       place += blockDim.x) {
    bit_id id = place < level.end ? queue[place] : NO_VERTEX;
    struct arc_ends ends = none;
    if (id != NO_VERTEX && !is_stopped(&args.graph.filter, id))
      ends = args.short_rows_out[id];
    bool is_long = ends.ids[0] == LONG_ROW;
    struct arc_range row = is_long ? rows_at(&args.graph.shard.by_source, id) : arc_range{};
    if (lanes_where(!is_long))
      visit_ends(args, next, is_long ? none : ends);
    if (lanes_where(is_long))
      follow_rows(args, next, row);
  }
}

/* Only the last thread's sums are right, as it is the most often idle. Three sizes take turns, so
 * that one can be zeroed while a second is read and the third grows. */
DEVICE struct reach search(const walk_args &args, const struct walkers &walker, bit_id source) {
  __shared__ uint32_t sizes[3];
  bool keeps_sums = threadIdx.x == blockDim.x - 1;
  struct reach reach = {};
  struct place_range level = {0, 1};
  if (keeps_sums) {
    walker.queue[0] = source;
    bitset_add(walker.visited, source);
    sizes[0] = 0;
  }
  __syncthreads();
  for (uint32_t depth = 0; level.end > level.begin; depth++) {
    if (keeps_sums) {
      sizes[(depth + 1) % 3] = 0;
      reach_add_level(&reach, depth, level.end - level.begin);
      if (args.scores)
        walker.level_ends[depth] = level.end;
      else if (depth > 0)
        atomic_add_u64(&args.distance_counts[depth], level.end - level.begin);
    }
    reach.max_depth = depth;
    if (depth < args.graph.max_depth)
      expand_level(args, walker.queue, level,
                   {walker.visited, walker.queue + level.end, &sizes[depth % 3]});
    __syncthreads();
    level = {level.end, level.end + sizes[depth % 3]};
  }
  uint32_t words = args.graph.shard.layout.words;
  bool by_queue = clears_by_queue(level.end, words);
  for (uint32_t i = threadIdx.x; i < (by_queue ? level.end : words); i += blockDim.x)
    walker.visited[by_queue ? walker.queue[i] >> 5 : i] = 0;
  return reach;
}

DEVICE void score_levels(const walk_args &args, const struct walkers &walker, uint32_t max_depth) {
  struct place_range last = {};
  for (uint32_t depth = 0; depth <= max_depth; depth++) {
    struct place_range level = {last.end, walker.level_ends[depth]};
    for (uint64_t place = level.begin + threadIdx.x; place < level.end; place += blockDim.x)
      count_paths(&args, &walker, (uint32_t)place, last);
    last = level;
    __syncthreads();
  }
  last = {};
  for (uint32_t depth = max_depth; depth > 0; depth--) {
    struct place_range level = level_places(&walker, depth);
    for (uint64_t place = level.begin + threadIdx.x; place < level.end; place += blockDim.x)
      share_paths(&args, &walker, (uint32_t)place, last);
    last = level;
    __syncthreads();
  }
}

/* A second block on a multiprocessor hides the first one's waits, but scoring needs the registers.
 */
template <bool SCORES>
static __global__ __maxnreg__(SCORES ? 64
                                     : 32) void walk_kernel(const __grid_constant__ walk_args args,
                                                            uint32_t count) {
  __shared__ uint32_t taken;
  struct walkers walker = own_walker(&args, blockIdx.x);
  for (;;) {
    __syncthreads();
    if (threadIdx.x == 0)
      taken = atomicAdd(args.taken, 1);
    __syncthreads();
    uint32_t i = taken;
    if (i >= count)
      return;
    struct reach reach = {0, 0, 1, 0};
    if (args.sources[i] != NO_VERTEX)
      reach = search(args, walker, args.sources[i]);
    if (SCORES && reach.max_depth > 1)
      score_levels(args, walker, reach.max_depth);
    if (!SCORES && threadIdx.x == blockDim.x - 1)
      args.reaches[i] = reach;
  }
}

static auto kernel_for(bool scores) {
  return scores ? walk_kernel<true> : walk_kernel<false>;
}

void cuda_walk(struct device *device, const walk_args *args, uint64_t count) {
  kernel_for(args->scores)<<<args->walkers.count, args->walkers.threads, 0, stream_of(device)>>>(
      *args, (uint32_t)count);
}

uint32_t cuda_most_walkers(struct device *device, const walk_args *args, bool scores) {
  return resident_blocks(device, kernel_for(scores), args->walkers.threads);
}
