/* Counting keys and dropping arcs into their rows, with one atomic for each stretch of equal keys,
 * as files are often sorted. */
#include "kernels/device/cuda/items.cuh"
#include "kernels/shard/rows.h"

/* Gives each key of a run its ticket: its counter before it came, or UINT64_MAX. */
static __device__ __forceinline__ void
draw_tickets(const struct keyed_counters *keyed, uint64_t run, uint64_t tickets[ENTRIES_PER_RUN]) {
  uint32_t indices[ENTRIES_PER_RUN];
  for (uint32_t k = 0; k < ENTRIES_PER_RUN; k++) {
    uint64_t i = run * ENTRIES_PER_RUN + k;
    indices[k] =
        i < keyed->message.count ? counter_index(keyed, *word_at(keyed->message.keys, i)) : NO_ITEM;
  }
  /* A stretch draws at its last key, and hands the tickets back from there. */
  uint32_t stretch = 0;
  for (uint32_t k = 0; k < ENTRIES_PER_RUN; k++) {
    stretch++;
    if (k + 1 < ENTRIES_PER_RUN && indices[k + 1] == indices[k])
      continue;
    tickets[k] = indices[k] == NO_ITEM
                     ? UINT64_MAX
                     : atomic_add_u64(&keyed->counters[indices[k]], stretch) + stretch - 1;
    stretch = 0;
  }
  for (uint32_t k = ENTRIES_PER_RUN - 1; k > 0; k--)
    if (indices[k - 1] == indices[k])
      tickets[k - 1] = tickets[k] - (tickets[k] != UINT64_MAX);
}

static __device__ void count_keys_at(const struct count_keys_args *args, uint64_t run) {
  uint64_t tickets[ENTRIES_PER_RUN];
  draw_tickets(&args->keyed, run, tickets);
}

static __device__ void drop_arcs_at(const struct drop_arcs_args *args, uint64_t run) {
  uint64_t places[ENTRIES_PER_RUN];
  draw_tickets(&args->keyed, run, places);
#pragma unroll
  for (uint32_t k = 0; k < ENTRIES_PER_RUN; k++)
    put_arc(&args->arcs, places[k], args->keyed.message.values, run * ENTRIES_PER_RUN + k);
}

DEFINE_OPERATION(count_keys)
DEFINE_OPERATION(drop_arcs)
