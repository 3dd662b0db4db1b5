/* What a sweep over an input's entries counts. */
#ifndef KERNELS_BUILD_CENSUS_H
#define KERNELS_BUILD_CENSUS_H

#include "kernels/build/edges.h"
#include "kernels/device/spread.h"

/* Per entry: one that is no edge then names no vertex at either end. */
struct blank_non_edges_args {
  struct edge_batch batch;
};

PORTABLE void blank_non_edges_at(const struct blank_non_edges_args *args, uint64_t i) {
  if (args->batch.sources[i] == NO_VERTEX)
    args->batch.targets[i] = NO_VERTEX;
}

/* Keys that name this rank's items, each of which has a counter. */
struct keyed_counters {
  struct spread spread;
  struct parcel parcel;
  uint64_t *counters;
};

PORTABLE uint64_t *counter_of(const struct keyed_counters *keyed, uint32_t key) {
  uint32_t index = spread_index(&keyed->spread, key);
  return key < keyed->spread.total && index < keyed->spread.count ? &keyed->counters[index] : NULL;
}

/* Adds a run's keys to their counters, with one atomic for each stretch of equal keys, as files are
 * often sorted. Gives each key's ticket: its counter before it came, or UINT64_MAX. */
PORTABLE void draw_tickets(const struct keyed_counters *keyed, uint64_t run,
                           uint64_t tickets[ENTRIES_PER_RUN]) {
  const struct parcel *parcel = &keyed->parcel;
  uint64_t first = run * ENTRIES_PER_RUN;
  uint32_t count = (uint32_t)min_u64(ENTRIES_PER_RUN, parcel->count - first);
  uint32_t keys[ENTRIES_PER_RUN];
  for (uint32_t k = 0; k < ENTRIES_PER_RUN; k++)
    keys[k] = k < count ? *word_at(parcel->keys, first + k) : NO_ITEM;
#ifndef __CUDA_ARCH__
  /* A processor's atomics would wait for their cache misses one by one. */
  for (uint64_t i = first + count; i < min_u64(first + 2ULL * count, parcel->count); i++)
    __builtin_prefetch(counter_of(keyed, *word_at(parcel->keys, i)), 1);
#endif
  /* A stretch draws at its last key, and hands the tickets back from there. */
  uint32_t stretch = 0;
  for (uint32_t k = 0; k < ENTRIES_PER_RUN; k++) {
    stretch++;
    if (k + 1 < ENTRIES_PER_RUN && keys[k + 1] == keys[k])
      continue;
    uint64_t *counter = counter_of(keyed, keys[k]);
    tickets[k] = counter ? atomic_add_u64(counter, stretch) + stretch - 1 : UINT64_MAX;
    stretch = 0;
  }
  for (uint32_t k = ENTRIES_PER_RUN - 1; k > 0; k--)
    if (keys[k - 1] == keys[k])
      tickets[k - 1] = tickets[k] - (tickets[k] != UINT64_MAX);
}

/* Per run of keys. */
struct count_keys_args {
  struct keyed_counters keyed;
};

PORTABLE void count_keys_at(const struct count_keys_args *args, uint64_t run) {
  uint64_t tickets[ENTRIES_PER_RUN];
  draw_tickets(&args->keyed, run, tickets);
}

/* Per run of entries. Both sums are optional. */
struct survey_entries_args {
  struct edge_batch batch;
  uint64_t *loops;
  uint64_t *asymmetry; /* zero if every arc has its reverse */
};

PORTABLE uint64_t arc_signature(stored_index from, stored_index to, uint32_t kind) {
  return mix_u64(mix_u64((uint64_t)from << 32 | to) + kind);
}

PORTABLE void survey_entries_at(const struct survey_entries_args *args, uint64_t run) {
  const struct edge_batch *batch = &args->batch;
  uint64_t loops = 0;
  uint64_t asymmetry = 0;
  for (uint64_t i = run * ENTRIES_PER_RUN; i < min_u64((run + 1) * ENTRIES_PER_RUN, batch->count);
       i++) {
    stored_index source = batch->sources[i];
    stored_index target = batch->targets[i];
    uint32_t kind = batch->kinds ? batch->kinds[i] : DEFAULT_KIND;
    loops += source == target && source != NO_VERTEX;
    if (args->asymmetry)
      asymmetry += arc_signature(source, target, kind) - arc_signature(target, source, kind);
  }
  if (args->loops)
    sum_add(args->loops, run, loops);
  if (args->asymmetry)
    sum_add(args->asymmetry, run, asymmetry);
}

/* Per vertex: what it costs the rank that saves its row. */
struct weigh_rows_args {
  const uint64_t *degrees;
  uint64_t *weights;
};

PORTABLE void weigh_rows_at(const struct weigh_rows_args *args, uint64_t i) {
  args->weights[i] = args->degrees[i] + 1;
}

#define CENSUS_OPERATIONS(X)                                                                       \
  X(blank_non_edges)                                                                               \
  X(count_keys)                                                                                    \
  X(survey_entries)                                                                                \
  X(weigh_rows)
CENSUS_OPERATIONS(DECLARE_OPERATION)

#endif
