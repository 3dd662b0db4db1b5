/* Packing the entries of a batch that a derived graph keeps. */
#pragma once

#include "base/bitset.h"
#include "kernels/device/operations.h"
#include "kernels/shard/edges.h"

enum { ENTRIES_PER_MARK = 64 };

/* Per run of a batch: marks its edges, and counts them. */
struct mark_edges_args {
  struct edge_batch batch;
  uint64_t *marks;
  uint64_t *counts;
};

OPERATION(mark_edges, run) {
  uint64_t first = run * ENTRIES_PER_MARK;
  uint64_t length = min_u64(ENTRIES_PER_MARK, args->batch.count - first);
  uint64_t marks = 0;
  for (uint64_t i = 0; i < length; i++)
    marks |= (uint64_t)(args->batch.sources[first + i] != NO_VERTEX) << i;
  args->marks[run] = marks;
  args->counts[run] = count_bits((uint32_t)marks) + count_bits((uint32_t)(marks >> 32));
}

/* Per run again: packs the marked words of one of the batch's arrays. */
struct pack_edges_args {
  const uint32_t *from;
  const uint64_t *marks;
  const uint64_t *places;
  uint32_t *to;
};

OPERATION(pack_edges, run) {
  uint64_t place = args->places[run];
  for (uint32_t half = 0; half < 2; half++)
    for (uint32_t marks = (uint32_t)(args->marks[run] >> 32 * half); marks; marks &= marks - 1)
      args->to[place++] = args->from[run * ENTRIES_PER_MARK + 32ULL * half + lowest_bit(marks)];
}
