/* What a sweep over an input's entries counts. */
#pragma once

#include "base/bitset.h"
#include "kernels/device/spread.h"
#include "kernels/shard/edges.h"

/* Per entry: one that is no edge, or is not allowed, then names no vertex at either end. */
struct blank_non_edges_args {
  struct edge_batch batch;
  struct entry_filter filter;
};

OPERATION(blank_non_edges, i) {
  const struct edge_batch *batch = &args->batch;
  uint32_t word = batch->kinds ? batch->kinds[i] : DEFAULT_KIND;
  if (batch->sources[i] == NO_VERTEX || !keeps_kinds(&args->filter, &word))
    batch->sources[i] = batch->targets[i] = NO_VERTEX;
}

/* Keys that name this rank's items, each of which has a counter. */
struct keyed_counters {
  struct spread spread;
  struct message message;
  uint64_t *counters;
};

/* Gives NO_ITEM for a key that has no counter here. */
PORTABLE uint32_t counter_index(const struct keyed_counters *keyed, uint32_t key) {
  uint32_t index = spread_index(&keyed->spread, key);
  return key < keyed->spread.total && index < keyed->spread.count ? index : NO_ITEM;
}

/* Per run of keys. */
struct count_keys_args {
  struct keyed_counters keyed;
};

DECLARE_OPERATION(count_keys)

/* Per key. The message's first two values are the halves of what it adds to its counter. */
struct add_to_counters_args {
  struct keyed_counters keyed;
};

OPERATION(add_to_counters, i) {
  const struct message *message = &args->keyed.message;
  uint32_t index = counter_index(&args->keyed, *word_at(message->keys, i));
  uint64_t added =
      (uint64_t)*word_at(message->values[1], i) << 32 | *word_at(message->values[0], i);
  if (index != NO_ITEM && added)
    atomic_add_u64(&args->keyed.counters[index], added);
}

/* Per run of entries. Both sums are optional. */
struct checksum_entries_args {
  struct edge_batch batch;
  uint64_t *loops;
  uint64_t *asymmetry; /* zero if every arc has its reverse */
};

PORTABLE uint64_t arc_signature(stored_index from, stored_index to, uint32_t kind) {
  return mix_u64(mix_u64(from * (UINT64_C(1) << 32) + to) + kind);
}

/* An arc's cancels that of its reverse. */
PORTABLE uint64_t arc_asymmetry(uint32_t from, uint32_t to, uint32_t kind) {
  return arc_signature(min_u32(from, to), max_u32(from, to), kind) *
         (uint64_t)((from < to) - (from > to));
}

OPERATION(checksum_entries, run) {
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
      asymmetry += arc_asymmetry(source, target, kind);
  }
  if (args->loops)
    sum_add(args->loops, run, loops);
  if (args->asymmetry)
    sum_add(args->asymmetry, run, asymmetry);
}

/* Per row: what it costs the rank that saves it. */
struct weigh_rows_args {
  const uint64_t *degrees;
  uint64_t vertices_per_row;
  uint64_t *weights;
};

OPERATION(weigh_rows, i) {
  args->weights[i] = args->degrees[i] + args->vertices_per_row;
}
