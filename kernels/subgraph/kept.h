/* Which vertices and entries of a graph a derived graph keeps. */
#pragma once

#include "kernels/device/operations.h"
#include "kernels/shard/shard_view.h"

/* Stored indices: a list if they are few, and else an index of all. With neither, all are kept. */
struct kept_vertices {
  uint64_t count;
  const uint64_t *list; /* ascending */
  const struct row_index *index;
};

/* How many kept vertices come before this one; NO_VERTEX unless it is kept itself. */
PORTABLE stored_index kept_place(const struct kept_vertices *kept, stored_index vertex) {
  if (kept->index) {
    struct row_index index = kept->index[vertex >> 5];
    return index.present & bit_of(vertex) ? indexed_row(index, vertex) : NO_VERTEX;
  }
  if (!kept->list)
    return vertex;
  uint64_t place = lower_bound_u64(kept->list, kept->count, vertex);
  return place < kept->count && kept->list[place] == vertex ? (stored_index)place : NO_VERTEX;
}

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
