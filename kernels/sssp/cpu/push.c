/* Rounds of pushes on the processor, where a thread is a worker. Work that is done twice costs it
 * more than a GPU, so each step takes only the nearer of its tasks. */
#include <omp.h>

#define PUSH_WORKER
#include "kernels/sssp/push.h"

enum {
  NEAR_TASKS = 1024,
  FAR_TASKS = 2048,
  ROUND_TASKS = 1000,   /* a thread follows up its finds until it has expanded this many */
  PARALLEL_TASKS = 128, /* a smaller pile is left to one thread */
};

struct worker {
  uint32_t round_number;
  uint32_t room; /* for the near tasks of the next step */
  uint32_t near_count;
  uint32_t far_count;
  uint64_t put_off; /* in this round */
  bool overflowed;
  struct task *filling;
  struct task near[2][NEAR_TASKS];
  struct task far[FAR_TASKS];
};

static void flush_far_tasks(const struct weighted_search *search, struct worker *worker) {
  uint32_t round_number = worker->round_number + 1;
  uint32_t count = worker->overflowed ? 0 : worker->far_count;
  uint32_t start = atomic_add_u32(&search->counters->piled[round_number % 3], count);
  worker->overflowed = start + count > search->pile_capacity;
  if (!worker->overflowed)
    memcpy(search->piles[round_number & 1] + start, worker->far, count * sizeof *worker->far);
  worker->far_count = 0;
}

WORKER_FUNCTION void put_off(const struct round *round, struct task task) {
  struct worker *worker = round->worker;
  worker->far[worker->far_count++] = task;
  worker->put_off++;
  if (worker->far_count == FAR_TASKS)
    flush_far_tasks(round->search, worker);
}

WORKER_FUNCTION void take_new_task(const struct round *round, struct task task) {
  struct worker *worker = round->worker;
  const struct rows *bounds = &round->search->graph.by_source.bounds;
  if (bounds->narrow_offsets)
    __builtin_prefetch(bounds->narrow_offsets + task.vertex);
  if (task.key <= round->horizon && worker->near_count < worker->room)
    worker->filling[worker->near_count++] = task;
  else
    put_off(round, task);
}

/* Expands tasks with short rows in two passes. The first has no branch that is hard to predict and
 * no store that waits for a load, so its cache misses overlap. Leaves the other tasks at the start
 * of the array, and gives their count. */
SPECIALISED uint32_t expand_short_rows(const struct round *round, struct task *tasks,
                                       uint32_t count, bool single) {
  enum { SHORT_ARCS = 4, BATCH = 64 / SHORT_ARCS };
  const struct weighted_search *search = round->search;
  const struct weighted_rows *rows = &search->graph.by_source;
  uint32_t left = 0;
  uint32_t expanded = 0;
  for (uint32_t first = 0; first < count; first += BATCH) {
    local_index ids[64];
    distance_key keys[64];
    uint64_t gains = 0;
    for (uint32_t i = 0; i < min_u32(BATCH, count - first); i++) {
      struct task task = tasks[first + i];
      struct arc_range row = rows_at(&rows->bounds, task.vertex);
      if (row.length - 1 >= SHORT_ARCS) {
        tasks[left++] = task;
        continue;
      }
      uint64_t is_current = latest_distance(search, task.vertex, single) == task.key;
      uint64_t lower = 0;
#pragma GCC unroll 4
      for (uint32_t k = 0; k < SHORT_ARCS; k++) {
        struct arc arc = arc_at(rows, row.begin + min_u32(k, row.length - 1), single);
        distance_key key = keys[i * SHORT_ARCS + k] = key_plus(task.key, arc.weight, single);
        ids[i * SHORT_ARCS + k] = arc.id;
        lower |= (uint64_t)(key < latest_distance(search, arc.id, single)) << k;
      }
      gains |= (lower & ((is_current << row.length) - is_current)) << i * SHORT_ARCS;
      expanded += (uint32_t)is_current;
    }
    for (; gains; gains &= gains - 1) {
      struct task offer = {ids[__builtin_ctzll(gains)], 0, keys[__builtin_ctzll(gains)]};
      if (offer.key <= round->bound)
        make_offer(round, offer, single);
    }
  }
  round->yield->expanded += expanded;
  return left;
}

/* Moves the tasks beyond the mean key to the next step, and gives how many are left. */
static uint32_t hold_back_farther(const struct round *round, struct task *tasks, uint32_t count) {
  struct worker *worker = round->worker;
  if (count <= 8)
    return count;
  __extension__ unsigned __int128 sum = 0;
  for (uint32_t i = 0; i < count; i++)
    sum += tasks[i].key;
  distance_key mean = (distance_key)(sum / count);
  uint32_t now = 0;
  uint32_t later = 0;
  /* In two passes, so that no load waits for the address of a store. */
  for (uint32_t first = 0; first < count; first += 64) {
    uint32_t length = min_u32(64, count - first);
    uint64_t far = 0;
    for (uint32_t i = 0; i < length; i++)
      far |= (uint64_t)(tasks[first + i].key > mean) << i;
    for (uint64_t rest = far; rest; rest &= rest - 1)
      worker->filling[later++] = tasks[first + (uint32_t)__builtin_ctzll(rest)];
    for (uint64_t rest = ~far & UINT64_MAX >> (64 - length); rest; rest &= rest - 1)
      tasks[now++] = tasks[first + (uint32_t)__builtin_ctzll(rest)];
  }
  /* A few that are far ahead of all others would drag those through many steps. */
  while (16 * now < count && later > 0)
    put_off(round, worker->filling[--later]);
  worker->near_count = later;
  return now;
}

/* Gives how many tasks it took. */
SPECIALISED uint32_t take_step(const struct round *round, bool keeps_finds, bool single) {
  struct worker *worker = round->worker;
  const struct weighted_rows *rows = &round->search->graph.by_source;
  struct task *tasks = worker->filling;
  uint32_t count = worker->near_count;
  worker->filling = worker->near[tasks == worker->near[0]];
  worker->near_count = 0;
  worker->room = keeps_finds ? NEAR_TASKS : 0;
  if (keeps_finds)
    count = hold_back_farther(round, tasks, count);
  for (uint32_t i = 0; i < count; i++) {
    uint64_t place = rows_at(&rows->bounds, tasks[i].vertex).begin + tasks[i].cursor;
    __builtin_prefetch(rows->arcs + place);
    if (!single && rows->lower)
      __builtin_prefetch(rows->lower + place);
  }
  uint32_t left =
      round->search->filter.stopped ? count : expand_short_rows(round, tasks, count, single);
  for (uint32_t i = 0; i < left; i++)
    expand_task(round, tasks[i], 0, single);
  return count;
}

SPECIALISED void run_round(const struct push_rounds_args *args, distance_key horizon, bool single) {
  const struct weighted_search search = args->search; /* no store can alias a local copy */
  const struct throttle throttle = search.counters->throttle;
  struct worker worker;
  memset(&worker, 0, offsetof(struct worker, near));
  worker.round_number = search.counters->round_number;
  worker.filling = worker.near[0];
  struct yield yield = {0};
  const struct round round = {&search,
                              &worker,
                              &yield,
                              horizon,
                              distance_bound(&search, single),
                              .lanes = 1,
                              is_deep(&args->pace, worker.round_number),
                              .looks_first = true};
  const struct task *pile = search.piles[worker.round_number & 1];
  uint64_t threads = (uint64_t)omp_get_num_threads();
  uint64_t next = share_start(throttle.piled, (uint64_t)omp_get_thread_num(), threads);
  uint64_t end = share_start(throttle.piled, (uint64_t)omp_get_thread_num() + 1, threads);
  uint64_t most_put_off = end - next + MOST_GROWTH;
  uint64_t taken = 0;
  for (uint32_t steps = 0; (next < end || worker.near_count) && !worker.overflowed;) {
    for (; next < end && worker.near_count < NEAR_TASKS; next++) {
      struct task task = pile[next];
      if (task.key > round.bound)
        continue;
      if (task.key <= horizon)
        worker.filling[worker.near_count++] = task;
      else if (stays_piled(&search, worker.round_number, task, single))
        put_off(&round, task);
    }
    bool keeps_finds = next == end && ++steps < throttle.steps && worker.put_off <= most_put_off &&
                       taken < ROUND_TASKS;
    taken += take_step(&round, keeps_finds, single);
  }
  add_yield(&search, worker.round_number, yield);
  flush_far_tasks(&search, &worker);
}

/* By Hoare's selection. */
static distance_key find_horizon(const struct task *pile, uint32_t piled, uint32_t rank) {
  if (rank >= PILE_SAMPLES)
    return UINT64_MAX;
  distance_key samples[PILE_SAMPLES];
  for (uint32_t i = 0; i < PILE_SAMPLES; i++)
    samples[i] = pile[sampled_place(piled, i)].key;
  for (uint32_t low = 0, high = PILE_SAMPLES;;) {
    distance_key pivot = samples[low];
    uint32_t less = low;
    for (uint32_t i = low + 1; i < high; i++) {
      distance_key key = samples[i];
      samples[i] = samples[less + 1];
      samples[less + 1] = key;
      less += key < pivot;
    }
    if (less == rank)
      return pivot;
    samples[low] = samples[less];
    if (less < rank)
      low = less + 1;
    else
      high = less;
  }
}

void cpu_push_rounds(struct device *device, const struct push_rounds_args *args, uint64_t count) {
  (void)device;
  struct search_counters *counters = args->search.counters;
  for (uint32_t rounds = 0; rounds < args->pace.rounds; rounds++, counters->round_number++) {
    if (!start_round(args, counters->round_number, true, &counters->throttle))
      break;
    const struct task *pile = args->search.piles[counters->round_number & 1];
    uint32_t piled = counters->throttle.piled;
    distance_key horizon =
        min_u64(find_horizon(pile, piled, horizon_rank(&args->pace, counters->throttle)),
                farthest_horizon(args));
#pragma omp parallel if (count > 1 && piled > PARALLEL_TASKS)
    if (args->search.single)
      run_round(args, horizon, true);
    else
      run_round(args, horizon, false);
  }
}
