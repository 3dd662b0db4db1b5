/* settle, as one cooperative kernel. In an iteration, each block takes a share of a queue and
 * spreads the arcs of those rows evenly over its threads. A deep graph is all latency, so a block
 * follows up what it finds for some steps on its own, in shared memory, before it queues the rest.
 */
#include <cooperative_groups.h>

#include "kernels/device/cuda/runtime.cuh"
#include "kernels/device/cuda/warp.cuh"
#include "kernels/strong/flood.h"

enum { THREADS = 512, BLOCKS_PER_PROCESSOR = 2, FOUND_SLOTS = 4096, ARCS_AT_ONCE = 2 };
enum { STEPS_PER_ITERATION = 8, ITERATIONS = SETTLED_STEPS / STEPS_PER_ITERATION };
static_assert(ITERATIONS % ITERATION_CYCLE == 0);

/* What a block works on: a row per thread. */
struct block_rows {
  flood_tag tags[THREADS];
  uint64_t origins[THREADS]; /* the row's first arc, less the arcs of the rows before it */
  uint32_t ends[THREADS];
  uint32_t warp_arcs[THREADS / 32];
  local_index found[FOUND_SLOTS];
  uint32_t found_count;
  uint32_t first_place;
};

struct task {
  uint32_t iteration;
  uint32_t way;
  bool pulls;
  uint32_t rows;
};

/* This thread's part in a task. */
struct row_in_hand {
  local_index local;
  flood_tag tag;
  struct arc_range row;
};

DEVICE uint32_t row_way(const struct task &task) {
  return task.way ^ task.pulls;
}

DEVICE void note_found(const struct flood &flood, struct block_rows &block, const struct task &task,
                       local_index local) {
  uint32_t slot = atomicAdd(&block.found_count, 1);
  if (slot < FOUND_SLOTS)
    block.found[slot] = local;
  else
    enqueue(&flood, task.way, task.iteration + 1, local);
}

/* Gives the count of all arcs. */
DEVICE uint32_t lay_out_rows(struct block_rows &block, const struct task &task,
                             const struct row_in_hand &own) {
  uint32_t warp = threadIdx.x >> 5;
  uint32_t end = running_sum(own.row.length);
  if (lane() == 31)
    block.warp_arcs[warp] = end;
  __syncthreads();
  uint32_t through = running_sum(lane() * 32 < task.rows ? block.warp_arcs[lane()] : 0);
  end += from_lane(through, warp) - from_lane(end, 31);
  block.tags[threadIdx.x] = own.tag;
  block.origins[threadIdx.x] = own.row.begin - (end - own.row.length);
  block.ends[threadIdx.x] = end;
  if (threadIdx.x == 0)
    block.found_count = 0;
  __syncthreads();
  return from_lane(through, 31);
}

DEVICE uint32_t row_holding(const struct block_rows &block, uint32_t rows, uint32_t arc) {
  uint32_t low = 0;
  for (uint32_t high = rows - 1; low < high;) {
    uint32_t middle = (low + high) / 2;
    if (block.ends[middle] <= arc)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Each kind of access is made for several arcs before its results are needed. */
DEVICE void follow_arcs(const struct flood &flood, struct block_rows &block,
                        const struct task &task, uint32_t first, uint32_t arcs) {
  flood_tag *tags = flood.tags[task.way];
  uint32_t rows[ARCS_AT_ONCE];
  local_index others[ARCS_AT_ONCE];
  flood_tag theirs[ARCS_AT_ONCE];
#pragma unroll
  for (uint32_t k = 0; k < ARCS_AT_ONCE; k++) {
    uint32_t arc = first + k * THREADS;
    rows[k] = arc < arcs ? row_holding(block, task.rows, arc) : 0;
    others[k] =
        arc < arcs ? far_end(&flood, row_way(task), block.origins[rows[k]] + arc) : NO_VERTEX;
  }
#pragma unroll
  for (uint32_t k = 0; k < ARCS_AT_ONCE; k++)
    theirs[k] = others[k] == NO_VERTEX ? 0 : __ldcg(&tags[others[k]]);
#pragma unroll
  for (uint32_t k = 0; k < ARCS_AT_ONCE; k++) {
    flood_tag *own = &block.tags[rows[k]];
    if (task.pulls && improves(theirs[k], *own))
      atomicMin((uint32_t *)own + 1, tag_label(theirs[k]));
    else if (!task.pulls && improves(*own, theirs[k]) && lower_tag(&tags[others[k]], *own))
      note_found(flood, block, task, others[k]);
  }
}

/* Gives how many vertices wait in `found`. */
DEVICE uint32_t run_step(const struct flood &flood, struct block_rows &block,
                         const struct task &task, const struct row_in_hand &own) {
  uint32_t arcs = lay_out_rows(block, task, own);
  for (uint32_t first = threadIdx.x; first < arcs; first += ARCS_AT_ONCE * THREADS)
    follow_arcs(flood, block, task, first, arcs);
  __syncthreads();
  if (task.pulls) {
    flood_tag best = block.tags[threadIdx.x];
    if (best != own.tag && lower_tag(&flood.tags[task.way][own.local], best))
      note_found(flood, block, task, own.local);
    __syncthreads();
  }
  return min_u32(block.found_count, FOUND_SLOTS);
}

DEVICE void queue_found(const struct flood &flood, struct block_rows &block,
                        const struct task &task, uint32_t count) {
  uint32_t next = task.iteration + 1;
  if (threadIdx.x == 0)
    block.first_place = atomicAdd(&flood.counts->iterations[next % 3].queued[task.way], count);
  __syncthreads();
  for (uint32_t i = threadIdx.x; i < count; i += THREADS)
    flood.queues[next % 2][task.way][block.first_place + i] = block.found[i];
}

/* A long row is only cut when it comes from a queue, which bounds the pieces of an iteration. So
 * one that was found goes back. A vertex that the block takes is free to be queued again. */
DEVICE struct row_in_hand take_found(const struct flood &flood, const struct task &task,
                                     local_index local) {
  flood_tag *held = &flood.tags[task.way][local];
  struct row_in_hand own = {local, take_tag(held), flood_row(&flood, task.way, local)};
  if (own.row.length <= LONG_ROW_ARCS)
    return own;
  if (!(atomicOr((unsigned long long *)held, QUEUED) & QUEUED))
    enqueue(&flood, task.way, task.iteration + 1, local);
  return {};
}

DEVICE struct row_in_hand take_queued(const settle_args &args, const struct task &task,
                                      local_index local) {
  flood_tag *held = &args.flood.tags[task.way][local];
  struct row_in_hand own = {local, task.pulls ? __ldcg(held) : take_tag(held),
                            flood_row(&args.flood, row_way(task), local)};
  if (own.row.length <= LONG_ROW_ARCS)
    return own;
  uint32_t next = task.iteration + 1;
  uint32_t count = pieces_in(own.row, FLOOD_PIECE_ARCS);
  uint32_t place = atomicAdd(&args.flood.counts->iterations[next % 3].pieces, count);
  for (uint32_t i = 0; i < count; i++)
    args.pieces[next % 2][place + i] = {piece_of(own.row, local, FLOOD_PIECE_ARCS, i), own.tag,
                                        (uint8_t)task.way, task.pulls};
  return {};
}

DEVICE void run_task(const settle_args &args, struct block_rows &block, struct task task,
                     struct row_in_hand own) {
  for (uint32_t step = 1;; step++) {
    uint32_t found = run_step(args.flood, block, task, own);
    if (found == 0)
      return;
    if (found > THREADS || step == STEPS_PER_ITERATION) {
      queue_found(args.flood, block, task, found);
      return;
    }
    task.pulls = false;
    task.rows = found;
    own = threadIdx.x < found ? take_found(args.flood, task, block.found[threadIdx.x])
                              : (struct row_in_hand){};
  }
}

/* Hubs may stand together in a queue, so its vertices are dealt to the tasks in turn. */
DEVICE void run_iteration(const settle_args &args, struct block_rows &block, uint32_t iteration,
                          uint32_t forwards, uint32_t backwards, uint32_t pieces) {
  uint64_t queued = (uint64_t)forwards + backwards;
  uint32_t rows = (uint32_t)min_u64(queued / max_u32(gridDim.x - 1, 1) + 1, THREADS);
  uint32_t forward_tasks = forwards / rows + (forwards % rows != 0);
  uint32_t backward_tasks = backwards / rows + (backwards % rows != 0);
  uint32_t queue_tasks = forward_tasks + backward_tasks;
  for (uint32_t i = blockIdx.x; i < queue_tasks + pieces; i += gridDim.x) {
    struct task task = {iteration, i >= forward_tasks, args.pulls && iteration == 0, rows};
    struct row_in_hand own = {};
    if (i < queue_tasks) {
      uint64_t place = task.way == FORWARDS
                           ? (uint64_t)threadIdx.x * forward_tasks + i
                           : (uint64_t)threadIdx.x * backward_tasks + i - forward_tasks;
      if (place < (task.way == FORWARDS ? forwards : backwards))
        own = take_queued(args, task, args.flood.queues[iteration % 2][task.way][place]);
    } else {
      struct flood_piece piece = args.pieces[iteration % 2][i - queue_tasks];
      task = {iteration, piece.way, piece.pulls, 1};
      if (threadIdx.x == 0)
        own = {piece.arcs.row, piece.tag, arcs_of(piece.arcs)};
    }
    run_task(args, block, task, own);
  }
}

static __global__ void __launch_bounds__(THREADS)
    settle_kernel(const __grid_constant__ settle_args args) {
  __shared__ struct block_rows block;
  auto *counts = args.flood.counts->iterations;
  for (uint32_t iteration = 0;; iteration++) {
    auto now = counts[iteration % 3];
    if (blockIdx.x == 0 && threadIdx.x == 0)
      counts[(iteration + 2) % 3] = {};
    if (iteration == ITERATIONS || !(now.queued[FORWARDS] | now.queued[BACKWARDS] | now.pieces))
      return;
    run_iteration(args, block, iteration, now.queued[FORWARDS], now.queued[BACKWARDS], now.pieces);
    cooperative_groups::this_grid().sync();
  }
}

void cuda_settle(struct device *device, const settle_args *args, uint64_t) {
  int blocks = 0;
  (void)cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, settle_kernel, THREADS, 0);
  void *arguments[] = {(void *)args};
  (void)cudaLaunchCooperativeKernel((const void *)settle_kernel,
                                    min_u32(blocks, BLOCKS_PER_PROCESSOR) * device->processors,
                                    THREADS, arguments, 0, stream_of(device));
}
