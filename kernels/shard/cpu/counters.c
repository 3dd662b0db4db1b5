/* Counting keys and dropping arcs into their rows. A processor's atomics would wait for their cache
 * misses one by one. So each thread reads all keys, and takes those of its own counters. Arcs
 * thereby keep their order within a row. */
#include <omp.h>

#include "base/bitset.h"
#include "base/vectorised.h"
#include "kernels/shard/rows.h"

enum { BLOCK_KEYS = 2048, LOOK_AHEAD = 32, PARALLEL_RUNS = 512, COUNTERS_PER_LOT = 64 };

struct own_keys {
  uint32_t count;
  uint32_t indices[BLOCK_KEYS + LOOK_AHEAD];
  uint32_t entries[BLOCK_KEYS]; /* from the block's first */
};

/* A key without a counter here gets an index beyond them. */
static inline void index_keys(const struct keyed_counters *keyed, uint64_t first, uint32_t count,
                              uint32_t *indices) {
  const struct keyed_counters own = *keyed; /* no store can alias a local copy */
  const uint32_t *keys = word_at(own.message.keys, first);
  if (own.spread.hands <= 1 && own.message.keys.stride == 1)
    for (uint32_t i = 0; i < count; i++)
      indices[i] = keys[i] - (uint32_t)own.spread.first;
  else
    for (uint32_t i = 0; i < count; i++)
      indices[i] = counter_index(&own, *word_at(own.message.keys, first + i));
}

VECTORISED static void take_own_keys(const struct keyed_counters *keyed, uint64_t first,
                                     struct own_keys *own) {
  uint32_t threads = (uint32_t)omp_get_num_threads();
  uint32_t thread = (uint32_t)omp_get_thread_num();
  uint32_t counters = (uint32_t)keyed->spread.count;
  uint32_t count = (uint32_t)min_u64(BLOCK_KEYS, keyed->message.count - first);
  uint32_t *indices = own->indices;
  index_keys(keyed, first, count, indices);
  memset(indices + count, 0xff, LOOK_AHEAD * sizeof *indices);
  uint32_t kept = 0;
  for (uint32_t group = 0; group < count; group += 32) {
    uint32_t taken = 0;
#pragma omp simd reduction(| : taken)
    for (uint32_t i = 0; i < 32; i++) {
      uint32_t index = (indices + group)[i];
      uint32_t hash = index / COUNTERS_PER_LOT * 0x9E3779B1U >> 16;
      taken |= (uint32_t)((index < counters) & (hash * threads >> 16 == thread)) << i;
    }
    if (taken == UINT32_MAX) { /* as is usual for one thread, or for sorted keys */
      memmove(indices + kept, indices + group, 32 * sizeof *indices);
      for (uint32_t i = 0; i < 32; i++)
        (own->entries + kept)[i] = group + i;
      kept += 32;
      continue;
    }
    for (; taken; taken &= taken - 1, kept++) {
      own->entries[kept] = group + lowest_bit(taken);
      indices[kept] = indices[group + lowest_bit(taken)];
    }
  }
  memset(indices + kept, 0, LOOK_AHEAD * sizeof *indices);
  own->count = kept;
}

static inline uint64_t draw_ticket(uint64_t *counters, const struct own_keys *own, uint64_t k) {
  __builtin_prefetch(&counters[own->indices[k + LOOK_AHEAD]], 1);
  return counters[own->indices[k]]++;
}

void cpu_count_keys(struct device *device, const struct count_keys_args *args, uint64_t count) {
  (void)device;
#pragma omp parallel if (count > PARALLEL_RUNS)
  {
    const struct keyed_counters keyed = args->keyed;
    struct own_keys own;
    for (uint64_t first = 0; first < keyed.message.count; first += BLOCK_KEYS) {
      take_own_keys(&keyed, first, &own);
      for (uint64_t k = 0; k < own.count; k++)
        draw_ticket(keyed.counters, &own, k);
    }
  }
}

/* One 32-bit part of each arc. A place past the last arc is that of the padding. */
static void put_words(struct words to, struct words from, uint64_t first,
                      const struct own_keys *own, const uint64_t *places) {
  for (uint64_t k = 0, count = to.first ? own->count : 0; k < count; k++) {
    __builtin_prefetch(word_at(to, places[k + LOOK_AHEAD]), 1);
    memcpy(word_at(to, places[k]), word_at(from, first + own->entries[k]), sizeof(uint32_t));
  }
}

void cpu_drop_arcs(struct device *device, const struct drop_arcs_args *args, uint64_t count) {
  (void)device;
  const struct arc_arrays *arcs = &args->arcs;
  const struct words parts[] = {[ARC_COLUMN] = arcs->weighted ? words_of(arcs->weighted, 2, 0)
                                                              : words_of(arcs->columns, 1, 0),
                                [ARC_KINDS] = words_of(arcs->kinds, 1, 0),
                                [ARC_UPPER] = arcs->weighted ? words_of(arcs->weighted, 2, 1)
                                                             : words_of(arcs->weights.upper, 1, 0),
                                [ARC_LOWER] = words_of(arcs->weights.lower, 1, 0)};
#pragma omp parallel if (count > PARALLEL_RUNS)
  {
    const struct keyed_counters keyed = args->keyed;
    const uint64_t end = arcs->count;
    struct own_keys own;
    uint64_t places[BLOCK_KEYS + LOOK_AHEAD];
    for (uint64_t first = 0; first < keyed.message.count; first += BLOCK_KEYS) {
      take_own_keys(&keyed, first, &own);
      for (uint64_t k = 0; k < own.count; k++)
        places[k] = min_u64(draw_ticket(keyed.counters, &own, k), end);
      memset(places + own.count, 0, LOOK_AHEAD * sizeof *places);
      for (size_t i = 0; i < COUNT_OF(parts); i++)
        put_words(parts[i], keyed.message.values[i], first, &own, places);
    }
  }
}
