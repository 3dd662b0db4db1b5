/* A parallel loop that may last seconds, and so lets the caller interrupt it:
 *
 *   for (struct stints stints = {count, ITEMS_PER_TASK}; next_stint(&stints);)
 *   #pragma omp parallel
 *     for (struct stint_task task = {0}; next_item(&stints, &task);)
 *       work_on(task.item);
 *
 * The threads take tasks until the stint's time is up, and the interrupt is polled between stints.
 * Once it is raised the other items stay undone, so ask interrupt_status before using the result.
 * Without an interrupt function there is one stint. */
#pragma once

#include "base/atomic.h"
#include "base/clock.h"
#include "base/interrupt.h"

struct stints {
  uint64_t count;
  uint64_t items_per_task;
  uint64_t taken;
  double deadline; /* in rough seconds; 0 for none */
};

struct stint_task {
  uint64_t item;
  uint64_t end;
};

static inline bool next_stint(struct stints *stints) {
  if (stints->taken >= stints->count || (stints->taken > 0 && interrupt_is_raised()))
    return false;
  stints->deadline = interrupt_deadline();
  return true;
}

/* A thread always gets its first task, so that each stint gains something. */
static inline bool next_item(struct stints *stints, struct stint_task *task) {
  if (++task->item < task->end)
    return true;
  if (task->end > 0 && stints->deadline > 0 && rough_seconds() >= stints->deadline)
    return false;
  task->item = atomic_add_u64(&stints->taken, stints->items_per_task);
  task->end = min_u64(task->item + stints->items_per_task, stints->count);
  return task->item < task->end;
}
