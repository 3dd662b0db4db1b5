/* What a benchmark counts beside its searches. */
#pragma once

#include "kernels/bfs/level.h"
#include "kernels/device/operations.h"

/* Per run of arcs: marks the sources of those that are allowed and no loop. */
struct mark_tails_args {
  struct shard_view shard;
  uint32_t allow_mask;
  uint32_t *bits;
};

OPERATION(mark_tails, run) {
  const struct shard_view *shard = &args->shard;
  for (struct run_cursor at = run_start(shard, run); run_next(shard, &at);)
    for (uint64_t arc = at.begin; arc < at.end; arc++) {
      bit_id from = allowed_id(&shard->by_destination, arc, args->allow_mask);
      if (from != own_id(&shard->layout, at.local) && from != NO_VERTEX &&
          !(atomic_read_u32(&args->bits[from >> 5]) & bit_of(from)))
        atomic_or_u32(&args->bits[from >> 5], bit_of(from));
    }
}

/* Per run of arcs: those that are allowed, no loop, and leave a visited vertex. */
struct count_traversed_args {
  struct search search;
  const uint32_t *visited;
  bool undirected; /* then the row's own vertex tells, which saves a look-up per arc */
  uint64_t *arcs;  /* a sum */
};

OPERATION(count_traversed, run) {
  const struct shard_view *shard = &args->search.shard;
  uint64_t arcs = 0;
  for (struct run_cursor at = run_start(shard, run); run_next(shard, &at);) {
    bit_id id = own_id(&shard->layout, at.local);
    if (!bitset_has(args->visited, id))
      continue;
    for (uint64_t arc = at.begin; arc < at.end; arc++) {
      bit_id from = allowed_id(&shard->by_destination, arc, args->search.filter.allow_mask);
      arcs +=
          from != id && from != NO_VERTEX && (args->undirected || bitset_has(args->visited, from));
    }
  }
  sum_add(args->arcs, run, arcs);
}
