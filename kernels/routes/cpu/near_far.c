/* On the processor, a block is one thread. */
#include "kernels/routes/near_far.h"

#include <omp.h>

#include "kernels/device/cpu/time_slices.h"

#define BLOCK_FUNCTION SPECIALISED

enum { FRONT_OFFERS = 256, AIMED_ROUNDS = 8 };

BLOCK_FUNCTION uint32_t block_thread(void) {
  return 0;
}

BLOCK_FUNCTION uint32_t block_size(void) {
  return 1;
}

BLOCK_FUNCTION void block_barrier(void) {}

BLOCK_FUNCTION void *in_slot(void *memory) {
  return memory;
}

BLOCK_FUNCTION uint32_t block_add(uint32_t *counter) {
  return (*counter)++;
}

BLOCK_FUNCTION uint32_t block_lower_u32(uint32_t *target, uint32_t value) {
  uint32_t before = *target;
  *target = min_u32(before, value);
  return before;
}

BLOCK_FUNCTION uint64_t block_lower_u64(uint64_t *target, uint64_t value) {
  uint64_t before = *target;
  *target = min_u64(before, value);
  return before;
}

#include "kernels/routes/near_far_routes.h"

void cpu_near_far(struct device *device, const struct near_far_args *args, uint64_t count) {
  (void)device;
  for (struct time_slices slices = {args->run_count, 1}; next_slice(&slices);)
#pragma omp parallel num_threads(count)
    for (struct slice_task run = {0}; next_item(&slices, &run);) {
      uint64_t slot = (uint64_t)omp_get_thread_num();
      struct near_far_args own = *args; /* no store can alias a local copy */
      uint32_t taken = (uint32_t)run.item;
      own.taken = &taken;
      own.run_count = taken + 1;
      struct near_far search;
      if (own.measure == BY_HOPS)
        work_in_slot(&own, &search, slot, BY_HOPS);
      else if (own.measure == BY_SINGLE)
        work_in_slot(&own, &search, slot, BY_SINGLE);
      else if (own.measure == BY_DOUBLE)
        work_in_slot(&own, &search, slot, BY_DOUBLE);
      else
        work_in_slot(&own, &search, slot, BY_WIDE);
    }
}
