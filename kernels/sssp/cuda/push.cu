/* Rounds of pushes in one cooperative kernel. A block is a worker: its steps need only its own
 * barrier and shared memory, so a deep graph pays for the grid's once in several hops. */
#include <cooperative_groups.h>

#include "kernels/device/cuda/runtime.cuh"
#define PUSH_WORKER
#include "kernels/sssp/push.h"

enum {
  THREADS = 1024,
  NEAR_TASKS = 1024,
  ROUND_CYCLES = 50000, /* a block follows up its finds for this long, so that all end together */
  DEALT_TASKS = 2,      /* one sector */
};

static_assert(NEAR_TASKS <= THREADS, "a thread for each task that is taken from the pile");

/* Short rows make few tasks each, and need few lanes. */
struct block_shape {
  uint32_t lane_bits;
  uint32_t batch_tasks; /* of the pile's, that a step should have */
  uint32_t far_capacity;
};

/* In shared memory. Counts run on past the capacities. Near ones take turns in threes, so that one
 * barrier a step is enough. */
struct block_memory {
  struct task near[2][NEAR_TASKS];
  distance_key samples[PILE_SAMPLES];
  distance_key horizon;
  uint32_t near_counts[3];
  uint32_t far_count;
  uint32_t far_start;
  uint32_t far_capacity;
};

extern __shared__ __align__(16) struct block_memory shared[];

/* They take the rest of the shared memory. */
WORKER_FUNCTION struct task *far_tasks(void) {
  return (struct task *)(shared + 1);
}

/* The same in all threads of a block. */
struct worker {
  uint32_t round_number;
  uint32_t step;
  uint32_t room; /* for the near tasks of the next step */
};

WORKER_FUNCTION void put_off(const struct round *round, struct task task) {
  uint32_t place = atomicAdd(&shared->far_count, 1);
  if (place < shared->far_capacity)
    far_tasks()[place] = task;
  else
    add_to_pile(round->search, round->worker->round_number + 1, task);
}

WORKER_FUNCTION void take_new_task(const struct round *round, struct task task) {
  const struct worker *worker = round->worker;
  if (task.key <= round->horizon && worker->room) {
    uint32_t place = atomicAdd(&shared->near_counts[(worker->step + 1) % 3], 1);
    if (place < worker->room) {
      shared->near[~worker->step & 1][place] = task;
      return;
    }
  }
  put_off(round, task);
}

/* After a barrier. False if the next pile has overflowed. */
WORKER_FUNCTION bool flush_far_tasks(const struct round *round) {
  const struct weighted_search *search = round->search;
  uint32_t round_number = round->worker->round_number + 1;
  uint32_t count = min_u32(shared->far_count, shared->far_capacity);
  if (threadIdx.x == 0)
    shared->far_start = count ? atomicAdd(&search->counters->piled[round_number % 3], count) : 0;
  __syncthreads();
  uint32_t start = shared->far_start;
  bool fits = start + count <= search->pile_capacity;
  for (uint32_t i = threadIdx.x; fits && i < count; i += blockDim.x)
    search->piles[round_number & 1][start + i] = far_tasks()[i];
  if (threadIdx.x == 0)
    shared->far_count = 0;
  __syncthreads();
  return fits;
}

WORKER_FUNCTION distance_key find_horizon(const struct task *pile, uint32_t piled, uint32_t rank) {
  if (rank >= PILE_SAMPLES)
    return UINT64_MAX;
  if (threadIdx.x < PILE_SAMPLES)
    shared->samples[threadIdx.x] = pile[sampled_place(piled, threadIdx.x)].key;
  __syncthreads();
  enum { LANES = 4 };
  if (threadIdx.x < LANES * PILE_SAMPLES) {
    uint32_t mine = threadIdx.x / LANES;
    distance_key key = shared->samples[mine];
    uint32_t before = 0;
    for (uint32_t other = threadIdx.x % LANES; other < PILE_SAMPLES; other += LANES)
      before += shared->samples[other] < key + (other < mine);
    for (int distance = 1; distance < LANES; distance *= 2)
      before += __shfl_xor_sync(UINT32_MAX, before, distance);
    if (before == rank && threadIdx.x % LANES == 0)
      shared->horizon = key;
  }
  __syncthreads();
  return shared->horizon;
}

/* Near tasks lie together in the pile, so it is dealt to the blocks in small groups. One from past
 * its end is beyond all bounds. */
WORKER_FUNCTION struct task dealt_task(const struct task *pile, uint32_t piled, uint32_t i) {
  uint32_t place = (i / DEALT_TASKS * gridDim.x + blockIdx.x) * DEALT_TASKS + i % DEALT_TASKS;
  return place < piled ? pile[place] : (struct task){0, 0, UINT64_MAX};
}

/* Expands the near tasks. Gives how many the next step has, and whether any thread said `stop`. */
template <bool single>
WORKER_FUNCTION bool take_step(const struct round *round, uint32_t lane_bits, uint32_t *count,
                               bool stop) {
  struct worker *worker = round->worker;
  if (threadIdx.x == 0)
    shared->near_counts[(worker->step + 2) % 3] = 0;
  for (uint32_t i = threadIdx.x >> lane_bits; i < *count; i += blockDim.x >> lane_bits)
    expand_task(round, shared->near[worker->step & 1][i], threadIdx.x & (round->lanes - 1), single);
  stop = __syncthreads_or(stop);
  *count = min_u32(shared->near_counts[++worker->step % 3], worker->room);
  return stop;
}

/* Goes through the block's part of the pile, of which `task` is the start, and leaves the last
 * `*count` near tasks to expand. False if the next pile has overflowed. */
template <bool single>
WORKER_FUNCTION bool take_pile(const struct round *round, const struct block_shape &shape,
                               uint32_t piled, uint32_t rank, struct task task, uint32_t *count) {
  const struct worker *worker = round->worker;
  const struct task *pile = round->search->piles[worker->round_number & 1];
  uint32_t end = (uint32_t)divide_up(piled, gridDim.x * DEALT_TASKS) * DEALT_TASKS;
  uint32_t chunk = shape.batch_tasks * PILE_SAMPLES / min_u32(rank + 1, PILE_SAMPLES);
  for (uint32_t next = 0;;) {
    uint32_t taken = min_u32(min_u32(NEAR_TASKS - *count, chunk), end - next);
    if (threadIdx.x < taken && task.key <= round->bound) {
      if (task.key <= round->horizon)
        shared->near[worker->step & 1][atomicAdd(&shared->near_counts[worker->step % 3], 1)] = task;
      else if (stays_piled(round->search, worker->round_number, task, single))
        put_off(round, task);
    }
    next += taken;
    if (next + threadIdx.x < end)
      task = dealt_task(pile, piled, next + threadIdx.x);
    __syncthreads();
    *count = shared->near_counts[worker->step % 3];
    if (next == end)
      return true;
    if (*count >= shape.batch_tasks / 2)
      take_step<single>(round, shape.lane_bits, count, false);
    if (__syncthreads_or(shared->far_count > shape.far_capacity / 4) && !flush_far_tasks(round))
      return false;
  }
}

/* One warp of each block is sample enough. */
WORKER_FUNCTION void publish_yield(const struct round *round) {
  if (threadIdx.x >= 32)
    return;
  struct yield yield = *round->yield;
  for (int distance = 1; distance < 32; distance *= 2) {
    yield.expanded += __shfl_xor_sync(UINT32_MAX, yield.expanded, distance);
    yield.redone += __shfl_xor_sync(UINT32_MAX, yield.redone, distance);
  }
  if (threadIdx.x == 0 && yield.expanded)
    add_yield(round->search, round->worker->round_number, yield);
}

template <bool single>
WORKER_FUNCTION void run_round(const struct push_rounds_args &args, const struct block_shape &shape,
                               uint32_t round_number, struct throttle throttle) {
  const struct weighted_search *search = &args.search;
  const struct task *pile = search->piles[round_number & 1];
  uint32_t started = (uint32_t)clock();
  struct worker worker = {round_number, 0, 0};
  struct yield yield = {};
  struct round round = {search,
                        &worker,
                        &yield,
                        0,
                        distance_bound(search, single),
                        1U << shape.lane_bits,
                        is_deep(&args.pace, round_number),
                        !args.pace.has_short_rows};
  if (threadIdx.x < 3)
    shared->near_counts[threadIdx.x] = 0;
  struct task first = dealt_task(pile, throttle.piled, threadIdx.x);
  uint32_t rank = horizon_rank(&args.pace, throttle);
  round.horizon = min_u64(find_horizon(pile, throttle.piled, rank), farthest_horizon(&args));
  __syncthreads();
  uint32_t count = 0;
  if (!take_pile<single>(&round, shape, throttle.piled, rank, first, &count))
    return;

  uint32_t most_far = shared->far_count + MOST_GROWTH;
  bool stop = false;
  for (uint32_t steps = 1; count; steps++) {
    worker.room = stop || steps >= throttle.steps ? 0 : THREADS >> shape.lane_bits;
    stop = take_step<single>(&round, shape.lane_bits, &count,
                             threadIdx.x == 0 && (shared->far_count > most_far ||
                                                  (uint32_t)clock() - started > ROUND_CYCLES));
  }
  publish_yield(&round);
  flush_far_tasks(&round);
}

template <bool single>
static __global__ void __launch_bounds__(THREADS, 1)
    push_kernel(const __grid_constant__ struct push_rounds_args args,
                const __grid_constant__ struct block_shape shape) {
  struct search_counters *counters = args.search.counters;
  uint32_t round_number = counters->round_number;
  struct throttle throttle = counters->throttle;
  bool is_first = blockIdx.x == 0 && threadIdx.x == 0;
  if (threadIdx.x == 0) {
    shared->far_count = 0;
    shared->far_capacity = shape.far_capacity;
  }
  for (uint32_t end = round_number + args.pace.rounds;
       round_number != end && start_round(&args, round_number, is_first, &throttle);
       round_number++) {
    run_round<single>(args, shape, round_number, throttle);
    cooperative_groups::this_grid().sync();
  }
  if (is_first) {
    counters->round_number = round_number;
    counters->throttle = throttle;
  }
}

void cuda_push_rounds(struct device *device, const struct push_rounds_args *args, uint64_t count) {
  const void *kernel =
      args->search.single ? (const void *)push_kernel<true> : (const void *)push_kernel<false>;
  struct block_shape shape = {3, 256, 6144};
  if (args->pace.has_short_rows)
    shape = {2, NEAR_TASKS, 2048};
  int most_bytes = 0;
  (void)cudaDeviceGetAttribute(&most_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin,
                               device->ordinal);
  shape.far_capacity =
      min_u32(shape.far_capacity, (most_bytes - sizeof(struct block_memory)) / sizeof(struct task));
  size_t bytes = sizeof(struct block_memory) + shape.far_capacity * sizeof(struct task);
  void *arguments[] = {(void *)args, &shape};
  (void)cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)bytes);
  (void)cudaLaunchCooperativeKernel(kernel, (unsigned)count, THREADS, arguments, bytes,
                                    stream_of(device));
}
