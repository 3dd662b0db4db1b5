/* The ways and weights of a path's edges, from notes on the input. */
#pragma once

#include "kernels/shard/path.h"

enum { WAYS_PER_WORD = 16 };

/* What the allowed edges of the input say of each arc of a shard by destination. */
struct arc_notes {
  bool made;
  bool is_wide;
  uint32_t *weight_ranks; /* whole ones if they are wide, and else their upper halves */
  uint32_t *ways;         /* two bits each */
};

/* Per edge, at the owner of its end. Its values are its start, and any weight. */
struct note_arcs_args {
  struct shard_view shard;
  struct arc_notes notes;
  struct message edges;
  uint32_t way;
};

OPERATION(note_arcs, i) {
  const struct words *values = args->edges.values;
  bit_id end = *word_at(args->edges.keys, i);
  if (end == NO_VERTEX)
    return;
  uint64_t arc = find_arc(&args->shard, *word_at(values[0], i), end);
  if (arc >= args->shard.arcs) /* the input has changed, as the sweep's end will find */
    return;
  atomic_or_u32(&args->notes.ways[arc / WAYS_PER_WORD], args->way << arc % WAYS_PER_WORD * 2);
  if (!values[1].first)
    return;
  bool is_wide = args->notes.is_wide;
  uint64_t rank = weight_rank(
      (uint64_t)*word_at(values[1], i) << 32 | (is_wide ? *word_at(values[2], i) : 0), is_wide);
  if (is_wide)
    atomic_lower_u64((uint64_t *)args->notes.weight_ranks + arc, rank);
  else
    atomic_lower_u32(args->notes.weight_ranks + arc, (uint32_t)(rank >> 32));
}

/* Per edge of the path. */
struct look_up_steps_args {
  struct shard_view shard;
  struct arc_notes notes;
  struct path_steps found;
};

OPERATION(look_up_steps, i) {
  const struct path_steps *found = &args->found;
  const struct arc_notes *notes = &args->notes;
  if (!owns_step(&args->shard.layout, found, i + 1))
    return;
  uint64_t arc = arc_of_step(&args->shard, found, i + 1);
  found->ways[i + 1] = notes->ways[arc / WAYS_PER_WORD] >> arc % WAYS_PER_WORD * 2 & 3;
  uint64_t rank = notes->is_wide ? ((const uint64_t *)notes->weight_ranks)[arc]
                                 : (uint64_t)notes->weight_ranks[arc] << 32;
  note_step_weight(found, i + 1, weight_of_rank(rank, notes->is_wide));
}
