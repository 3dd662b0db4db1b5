/* Counting keys and dropping arcs into their rows. A processor's atomics would wait for their cache
 * misses one by one. So each thread reads all keys, and takes those of its own counters. */
#include <omp.h>

#include "kernels/build/rows.h"

enum { BLOCK_KEYS = 2048, LOOK_AHEAD = 32, PARALLEL_RUNS = 512 };

struct own_keys {
  uint32_t count;
  uint32_t indices[BLOCK_KEYS + LOOK_AHEAD];
  uint16_t entries[BLOCK_KEYS + 1]; /* from the block's first */
};

static void take_own_keys(const struct keyed_counters *keyed, uint64_t first,
                          struct own_keys *own) {
  uint64_t threads = (uint64_t)omp_get_num_threads();
  uint64_t thread = (uint64_t)omp_get_thread_num();
  uint32_t count = 0;
  for (uint32_t i = 0; i < min_u64(BLOCK_KEYS, keyed->parcel.count - first); i++) {
    uint32_t index = counter_index(keyed, *word_at(keyed->parcel.keys, first + i));
    uint32_t line_hash = index / 8 * 0x9E3779B1U;
    own->indices[count] = index;
    own->entries[count] = (uint16_t)i;
    count += (index != NO_ITEM) & (line_hash * threads >> 32 == thread);
  }
  memset(own->indices + count, 0, LOOK_AHEAD * sizeof *own->indices);
  own->count = count;
}

static inline uint64_t draw_ticket(uint64_t *counters, const struct own_keys *own, uint32_t k) {
  __builtin_prefetch(&counters[own->indices[k + LOOK_AHEAD]], 1);
  return counters[own->indices[k]]++;
}

void cpu_count_keys(struct device *device, const struct count_keys_args *args, uint64_t count) {
  (void)device;
#pragma omp parallel if (count > PARALLEL_RUNS)
  {
    const struct keyed_counters keyed = args->keyed;
    struct own_keys own;
    for (uint64_t first = 0; first < keyed.parcel.count; first += BLOCK_KEYS) {
      take_own_keys(&keyed, first, &own);
      for (uint32_t k = 0; k < own.count; k++)
        draw_ticket(keyed.counters, &own, k);
    }
  }
}

void cpu_drop_arcs(struct device *device, const struct drop_arcs_args *args, uint64_t count) {
  (void)device;
#pragma omp parallel if (count > PARALLEL_RUNS)
  {
    const struct drop_arcs_args copy = *args; /* no store can alias it */
    const struct arc_arrays *arcs = &copy.arcs;
    struct own_keys own;
    uint64_t places[BLOCK_KEYS];
    for (uint64_t first = 0; first < copy.keyed.parcel.count; first += BLOCK_KEYS) {
      take_own_keys(&copy.keyed, first, &own);
      for (uint32_t k = 0; k < own.count; k++)
        places[k] = min_u64(draw_ticket(copy.keyed.counters, &own, k), arcs->count);
      for (uint32_t k = 0; k < own.count; k++) {
        uint64_t ahead = places[min_u32(k + LOOK_AHEAD, own.count - 1)];
        __builtin_prefetch(arcs->weighted ? &arcs->weighted[ahead].id : &arcs->columns[ahead], 1);
        put_arc(&copy, first + own.entries[k], places[k]);
      }
    }
  }
}
