/* Rounds of pushes on the processor, where a thread is a worker. */
#include <omp.h>

#define PUSH_WORKER
#include "kernels/sssp/push.h"

enum { NEAR_TASKS = 1024, FAR_TASKS = 512, TASKS_PER_THREAD = 32, LOOK_AHEAD = 4 };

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

SPECIALISED void take_step(const struct round *round, uint32_t room, bool single) {
  struct worker *worker = round->worker;
  const struct weighted_rows *rows = &round->search->graph.by_source;
  const struct task *tasks = worker->filling;
  uint32_t count = worker->near_count;
  worker->filling = worker->near[tasks == worker->near[0]];
  worker->near_count = 0;
  worker->room = room;
  for (uint32_t i = 0; i < count; i++)
    __builtin_prefetch(rows->arcs + rows_at(&rows->bounds, tasks[i].id).begin + tasks[i].cursor);
  for (uint32_t i = 0; i < count; i++)
    expand_task(round, tasks[i], 0, single);
}

SPECIALISED void run_round(const struct push_rounds_args *args, distance_key horizon,
                           uint32_t piled, bool single) {
  const struct weighted_search search = args->search; /* no store can alias a local copy */
  struct worker worker;
  worker.turn = search.counters->turn;
  worker.near_count = worker.far_count = 0;
  worker.put_off = 0;
  worker.overflowed = false;
  worker.filling = worker.near[0];
  const struct round round = {&search, &worker, horizon, distance_bound(&search, single), 1, true};
  const struct task *pile = search.piles[worker.turn & 1];
  bool purges = worker.turn % args->pace.purge_rounds == 0;
  uint64_t thread = (uint64_t)omp_get_thread_num();
  uint64_t threads = (uint64_t)omp_get_num_threads();
  uint64_t next = share_start(piled, thread, threads);
  uint64_t end = share_start(piled, thread + 1, threads);
  uint64_t most_put_off = end - next + args->pace.most_growth;
  for (uint32_t steps = 0; (next < end || worker.near_count) && !worker.overflowed;) {
    for (; next < end && worker.near_count < NEAR_TASKS; next++) {
      struct task task = pile[next];
      if (task.key > round.bound)
        continue;
      if (task.key <= horizon)
        worker.filling[worker.near_count++] = task;
      else if (!purges || !is_outdated(&search, task, single))
        put_off(&round, task);
    }
    bool keeps = next == end && ++steps < args->pace.steps && worker.put_off <= most_put_off;
    take_step(&round, keeps ? args->pace.kept_tasks : 0, single);
  }
  flush_far_tasks(&search, &worker);
}

void cpu_push_rounds(struct device *device, const struct push_rounds_args *args, uint64_t count) {
  (void)device;
  const struct weighted_search *search = &args->search;
  struct search_counters *counters = search->counters;
  for (uint32_t rounds = 0; rounds < args->pace.rounds; rounds++, counters->turn++) {
    uint32_t piled = counters->piled[counters->turn % 3];
    if (piled == 0 || piled > args->pace.most_tasks)
      break;
    counters->piled[(counters->turn + 2) % 3] = 0;
    distance_key horizon =
        find_horizon(search->piles[counters->turn & 1], piled, horizon_rank(&args->pace, piled));
#pragma omp parallel if (count > 1 && piled > args->pace.batch_tasks)
    if (search->single)
      run_round(args, horizon, piled, true);
    else
      run_round(args, horizon, piled, false);
  }
}
