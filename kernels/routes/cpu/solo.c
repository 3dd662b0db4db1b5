/* A crew of one thread. */
#include "kernels/routes/solo.h"

#include <omp.h>

#include "kernels/device/cpu/time_slices.h"

#define CREW_FUNCTION SPECIALISED

enum { FRONT_OFFERS = 256, AIMED_ROUNDS = 8 };

CREW_FUNCTION uint32_t crew_member(void) {
  return 0;
}

CREW_FUNCTION uint32_t crew_size(void) {
  return 1;
}

CREW_FUNCTION void crew_barrier(void) {}

CREW_FUNCTION void *in_slot(void *memory) {
  return memory;
}

CREW_FUNCTION uint32_t crew_add(uint32_t *counter) {
  return (*counter)++;
}

CREW_FUNCTION uint32_t crew_lower_u32(uint32_t *target, uint32_t value) {
  uint32_t before = *target;
  *target = min_u32(before, value);
  return before;
}

CREW_FUNCTION uint64_t crew_lower_u64(uint64_t *target, uint64_t value) {
  uint64_t before = *target;
  *target = min_u64(before, value);
  return before;
}

#include "kernels/routes/solo_search.h"

void cpu_run_solos(struct device *device, const struct run_solos_args *args, uint64_t count) {
  (void)device;
  for (struct time_slices slices = {args->run_count, 1}; next_slice(&slices);)
#pragma omp parallel num_threads(count)
    for (struct slice_task run = {0}; next_item(&slices, &run);) {
      uint64_t slot = (uint64_t)omp_get_thread_num();
      struct run_solos_args own = *args; /* no store can alias a local copy */
      uint32_t taken = (uint32_t)run.item;
      own.taken = &taken;
      own.run_count = taken + 1;
      struct solo solo;
      if (own.measure == BY_HOPS)
        work_in_slot(&own, &solo, slot, BY_HOPS);
      else if (own.measure == BY_SINGLE)
        work_in_slot(&own, &solo, slot, BY_SINGLE);
      else if (own.measure == BY_DOUBLE)
        work_in_slot(&own, &solo, slot, BY_DOUBLE);
      else
        work_in_slot(&own, &solo, slot, BY_WIDE);
    }
}
