/* Rounds of pushes on the processor, where a thread is a worker. Work that is done twice costs it
 * more than a GPU, so each step takes only the nearer of its tasks. */
#include <omp.h>
#include <stdlib.h>

#define PUSH_WORKER
#include "kernels/sssp/push.h"

enum {
  NEAR_TASKS = 1024,
  FAR_TASKS = 2048,
  ROUND_TASKS = 1000,         /* a thread follows up its finds until it has expanded this many */
  PARALLEL_TASKS = 128,       /* a smaller pile is left to one thread */
  DEALT_BY_ID_TASKS = 1 << 14 /* a larger one would take each thread too long to look through */
};

struct worker {
  uint32_t turn;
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
  uint32_t turn = worker->turn + 1;
  uint32_t count = worker->overflowed ? 0 : worker->far_count;
  uint32_t start = atomic_add_u32(&search->counters->piled[turn % 3], count);
  worker->overflowed = start + count > search->pile_capacity;
  if (!worker->overflowed)
    memcpy(search->piles[turn & 1] + start, worker->far, count * sizeof *worker->far);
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
  if (task.key <= round->horizon && worker->near_count < worker->room)
    worker->filling[worker->near_count++] = task;
  else
    put_off(round, task);
}

/* Expands tasks with short rows in two passes, whose branches are easy to predict and whose cache
 * misses overlap. Leaves the others at the start of the array, and gives their count. */
SPECIALISED uint32_t expand_short_rows(const struct round *round, struct task *tasks,
                                       uint32_t count, bool single) {
  enum { SHORT_ARCS = 4, BATCH = 64 };
  const struct weighted_search *search = round->search;
  const struct weighted_rows *rows = &search->graph.by_source;
  uint32_t left = 0;
  for (uint32_t first = 0; first < count; first += BATCH) {
    struct task offers[BATCH * SHORT_ARCS + 1];
    uint32_t offered = 0;
    for (uint32_t i = first; i < min_u32(first + BATCH, count); i++) {
      struct task task = tasks[i];
      struct arc_range row = rows_at(&rows->bounds, task.id);
      if (row.length - 1 >= SHORT_ARCS) {
        tasks[left++] = task;
        continue;
      }
      uint32_t length = latest_distance(search, task.id, single) < task.key ? 0 : row.length;
      round->yield->expanded += length > 0;
#pragma GCC unroll 4
      for (uint32_t k = 0; k < SHORT_ARCS; k++) {
        struct weighted_arc arc = rows->arcs[row.begin + min_u32(k, row.length - 1)];
        distance_key key = key_plus(task.key, arc.weight, single);
        offers[offered] = (struct task){arc.id, 0, key};
        offered +=
            (uint32_t)(k < length) & (uint32_t)(key < latest_distance(search, arc.id, single));
      }
    }
    for (uint32_t i = 0; i < offered; i++)
      if (offers[i].key <= round->bound)
        make_offer(round, offers[i], single);
  }
  return left;
}

/* Moves the tasks beyond the mean key to the next step, and gives how many are left. */
static uint32_t hold_back_farther(struct worker *worker, struct task *tasks, uint32_t count) {
  double sum = 0;
  distance_key least = UINT64_MAX;
  for (uint32_t i = 0; i < count; i++)
    least = min_u64(least, tasks[i].key);
  for (uint32_t i = 0; i < count; i++)
    sum += (double)(int64_t)(tasks[i].key - least);
  distance_key mean = least + (uint64_t)(sum / count);
  uint32_t now = 0;
  uint32_t later = 0;
  for (uint32_t i = 0; i < count; i++) {
    struct task task = tasks[i];
    tasks[now] = worker->filling[later] = task;
    now += task.key <= mean;
    later += task.key > mean;
  }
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
  if (keeps_finds && count > 8)
    count = hold_back_farther(worker, tasks, count);
  for (uint32_t i = 0; i < count; i++)
    __builtin_prefetch(rows->arcs + rows_at(&rows->bounds, tasks[i].id).begin + tasks[i].cursor);
  uint32_t left = round->search->muted ? count : expand_short_rows(round, tasks, count, single);
  for (uint32_t i = 0; i < left; i++)
    expand_task(round, tasks[i], 0, single);
  return count;
}

/* A thread takes the tasks of these places and ids. */
struct portion {
  uint64_t next;
  uint64_t end;
  bit_id first_id;
  uint32_t ids;
};

/* Near ids are often neighbours, and one thread should have their cache lines. */
static struct portion own_portion(uint32_t piled, const uint64_t *sorted_ids) {
  uint64_t thread = (uint64_t)omp_get_thread_num();
  uint64_t threads = (uint64_t)omp_get_num_threads();
  if (!sorted_ids)
    return (struct portion){share_start(piled, thread, threads),
                            share_start(piled, thread + 1, threads), 0, NO_VERTEX};
  uint64_t first = thread ? sorted_ids[PILE_SAMPLES * thread / threads] : 0;
  uint64_t end =
      thread + 1 < threads ? sorted_ids[PILE_SAMPLES * (thread + 1) / threads] : NO_VERTEX;
  return (struct portion){0, piled, (bit_id)first, (uint32_t)(end - first)};
}

SPECIALISED void run_round(const struct push_rounds_args *args, distance_key horizon,
                           struct portion own, bool single) {
  const struct weighted_search search = args->search; /* no store can alias a local copy */
  const struct throttle throttle = search.counters->throttle;
  struct worker worker;
  memset(&worker, 0, offsetof(struct worker, near));
  worker.turn = search.counters->turn;
  worker.filling = worker.near[0];
  struct yield yield = {0};
  const struct round round = {&search,
                              &worker,
                              &yield,
                              horizon,
                              distance_bound(&search, single),
                              .lanes = 1,
                              is_deep(&args->pace, worker.turn),
                              .looks_first = true};
  const struct task *pile = search.piles[worker.turn & 1];
  uint64_t most_put_off = 2ULL * throttle.piled / (uint32_t)omp_get_num_threads() + MOST_GROWTH;
  uint64_t taken = 0;
  for (uint32_t steps = 0; (own.next < own.end || worker.near_count) && !worker.overflowed;) {
    for (; own.next < own.end && worker.near_count < NEAR_TASKS; own.next++) {
      struct task task = pile[own.next];
      if (task.id - own.first_id >= own.ids || task.key > round.bound)
        continue;
      if (task.key <= horizon)
        worker.filling[worker.near_count++] = task;
      else if (worker.turn % PURGE_ROUNDS || !is_outdated(&search, task, single))
        put_off(&round, task);
    }
    bool keeps_finds = own.next == own.end && ++steps < throttle.steps &&
                       worker.put_off <= most_put_off && taken < ROUND_TASKS;
    taken += take_step(&round, keeps_finds, single);
  }
  add_yield(&search, worker.turn, yield);
  flush_far_tasks(&search, &worker);
}

static int compare_samples(const void *a, const void *b) {
  uint64_t left = *(const uint64_t *)a;
  uint64_t right = *(const uint64_t *)b;
  return (left > right) - (left < right);
}

static const uint64_t *sort_samples(const struct task *pile, uint32_t piled, bool of_ids,
                                    uint64_t samples[PILE_SAMPLES]) {
  for (uint32_t i = 0; i < PILE_SAMPLES; i++) {
    const struct task *task = &pile[sampled_place(piled, i)];
    samples[i] = of_ids ? task->id : task->key;
  }
  qsort(samples, PILE_SAMPLES, sizeof *samples, compare_samples);
  return samples;
}

void cpu_push_rounds(struct device *device, const struct push_rounds_args *args, uint64_t count) {
  (void)device;
  struct search_counters *counters = args->search.counters;
  for (uint32_t rounds = 0; rounds < args->pace.rounds; rounds++, counters->turn++) {
    if (!start_round(args, counters->turn, true, &counters->throttle))
      break;
    const struct task *pile = args->search.piles[counters->turn & 1];
    uint32_t piled = counters->throttle.piled;
    uint32_t rank = horizon_rank(&args->pace, counters->throttle);
    uint64_t samples[PILE_SAMPLES];
    distance_key horizon =
        rank < PILE_SAMPLES ? sort_samples(pile, piled, false, samples)[rank] : UINT64_MAX;
    bool is_shared = count > 1 && piled > PARALLEL_TASKS;
    const uint64_t *ids =
        is_shared && piled <= DEALT_BY_ID_TASKS ? sort_samples(pile, piled, true, samples) : NULL;
#pragma omp parallel if (is_shared)
    if (args->search.single)
      run_round(args, horizon, own_portion(piled, ids), true);
    else
      run_round(args, horizon, own_portion(piled, ids), false);
  }
}
