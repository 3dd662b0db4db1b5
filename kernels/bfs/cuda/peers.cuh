/* Stamped words between GPUs. Every wait for one has a time limit. */
#pragma once

#include "kernels/bfs/cuda/common.cuh"
#include "kernels/bfs/superstep.h"

DEVICE uint64_t wide_nanoseconds(void) {
  uint64_t now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

/* `exchange` counts from 1 in each search. */
DEVICE void send_stamped(const struct shared_search &shared, stamped *to, uint32_t exchange,
                         uint32_t value) {
  stamped word = (stamped)(shared.first_stamp + exchange) << 32 | value;
  asm volatile("st.relaxed.sys.global.u64 [%0], %1;" : : "l"(to), "l"(word) : "memory");
}

/* Gives false if the word has not come in time. The search then ends after this round's barrier. */
DEVICE bool receive_stamped(const struct shared_search &shared, const stamped *from,
                            uint32_t exchange, uint32_t round, uint32_t &value) {
  enum { POLLS_PER_CHECK = 1024 };
  uint64_t deadline = 0;
  for (uint32_t polls = 1;; polls++) {
    stamped word;
    asm volatile("ld.relaxed.sys.global.u64 %0, [%1];" : "=l"(word) : "l"(from) : "memory");
    value = (uint32_t)word;
    if ((uint32_t)(word >> 32) == shared.first_stamp + exchange)
      return true;
    if (polls % POLLS_PER_CHECK)
      continue;
    if (!deadline)
      deadline = wide_nanoseconds() + shared.wait_nanoseconds;
    if (wide_nanoseconds() > deadline || atomic_read_u32(&shared.memory->gave_up_in)) {
      atomic_swap_if_u32(&shared.memory->gave_up_in, 0, round);
      return false;
    }
  }
}

/* After a round's barrier, all blocks get the same answer, even if some are a round ahead. */
DEVICE bool has_given_up(const struct shared_search &shared, uint32_t round) {
  return atomic_read_u32(&shared.memory->gave_up_in) - 1 < round;
}
