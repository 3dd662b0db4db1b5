/* A parallel loop that may last seconds, and so lets the caller interrupt it:
 *
 *   for (struct slices slices = {count, ITEMS_PER_TASK}; next_slice(&slices);)
 *   #pragma omp parallel
 *     for (struct slice_task task = {0}; next_item(&slices, &task);)
 *       work_on(task.item);
 *
 * The threads take tasks until the slice's time is up, and the interrupt is polled between slices.
 * Once it is raised the other items stay undone, so ask interrupt_status before using the result.
 * Without an interrupt function there is one slice. */
#pragma once

#include "base/atomic.h"
#include "base/clock.h"
#include "base/interrupt.h"

struct time_slices {
  uint64_t count;
  uint64_t items_per_task;
  uint64_t taken;
  double deadline; /* in rough seconds; 0 for none */
};

struct slice_task {
  uint64_t item;
  uint64_t end;
};

static inline bool next_slice(struct time_slices *slices) {
  if (slices->taken >= slices->count || (slices->taken > 0 && interrupt_is_raised()))
    return false;
  slices->deadline = interrupt_deadline();
  return true;
}

/* A thread always gets its first task, so that each slice gains something. */
static inline bool next_item(struct time_slices *slices, struct slice_task *task) {
  if (++task->item < task->end)
    return true;
  if (task->end > 0 && slices->deadline > 0 && rough_seconds() >= slices->deadline)
    return false;
  task->item = atomic_add_u64(&slices->taken, slices->items_per_task);
  task->end = min_u64(task->item + slices->items_per_task, slices->count);
  return task->item < task->end;
}
