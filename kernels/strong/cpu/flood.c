#include "kernels/strong/flood.h"
#include "kernels/device/cpu/items.h"

static void pull(const struct flood *flood, uint32_t way, local_index local) {
  uint32_t against = WAYS - 1 - way;
  struct arc_range row = flood_row(flood, against, local);
  flood_tag tag = flood->tags[way][local];
  for (uint32_t i = 0; i < row.length && tag_label(tag); i++) {
    local_index other = far_end(flood, against, row.begin + i);
    flood_tag theirs = other == NO_VERTEX ? 0 : flood->tags[way][other];
    tag = improves(theirs, tag) ? theirs : tag;
  }
  offer(flood, way, 1, local, tag);
}

static void push(const struct flood *flood, uint32_t way, uint32_t iteration, local_index local) {
  struct arc_range row = flood_row(flood, way, local);
  flood_tag tag = take_tag(&flood->tags[way][local]);
  for (uint32_t i = 0; i < row.length; i++) {
    local_index other = far_end(flood, way, row.begin + i);
    if (other != NO_VERTEX)
      offer(flood, way, iteration + 1, other, tag);
  }
}

static void run_iteration(const struct flood *flood, uint32_t way, uint32_t iteration, bool pulls) {
  uint32_t *queued = &flood->counts->iterations[iteration % 3].queued[way];
  const local_index *queue = flood->queues[iteration % 2][way];
  uint32_t count = *queued;
  *queued = 0;
  PARALLEL_TASKS for (uint64_t first = 0; first < count; first += ITEMS_PER_TASK) {
    for (uint64_t i = first; i < min_u64(first + ITEMS_PER_TASK, count); i++)
      if (pulls)
        pull(flood, way, queue[i]);
      else
        push(flood, way, iteration, queue[i]);
  }
}

void cpu_settle(struct device *device, const struct settle_args *args, uint64_t count) {
  (void)device;
  (void)count;
  const struct flood *flood = &args->flood;
  for (uint32_t way = 0; way < WAYS; way++)
    for (uint32_t iteration = 0;
         iteration < SETTLED_STEPS && flood->counts->iterations[iteration % 3].queued[way];
         iteration++)
      run_iteration(flood, way, iteration, args->pulls && iteration == 0);
}
