/* The ways and weights of a path's edges, from the input or from notes on it. */
#pragma once

#include "kernels/shard/path.h"

/* Per entry of the input: adds it to the step of the path that it is, if any. */
struct match_path_args {
  struct edge_batch batch;
  struct path_steps found;
  const uint64_t *steps; /* each vertex above its step, ascending; without the source */
  uint32_t allow_mask;
  bool forwards;
  bool backwards;
};

PORTABLE void match_step(const struct match_path_args *args, uint64_t i, stored_index from,
                         stored_index to, uint32_t way) {
  uint64_t found = lower_bound_u64(args->steps, args->found.length, (uint64_t)to << 32);
  if (found == args->found.length || args->steps[found] >> 32 != to)
    return;
  uint32_t step = (uint32_t)args->steps[found];
  if (args->found.vertices[step - 1] != from)
    return;
  const struct edge_batch *batch = &args->batch;
  if (!((batch->kinds ? batch->kinds[i] : DEFAULT_KIND) & args->allow_mask))
    return;
  atomic_or_u32(&args->found.ways[step], way);
  if (batch->weights.upper)
    note_step_weight(&args->found, step, weight_at(batch->weights, i));
}

OPERATION(match_path, i) {
  if (args->forwards)
    match_step(args, i, args->batch.sources[i], args->batch.targets[i], WAY_ALONG);
  if (args->backwards)
    match_step(args, i, args->batch.targets[i], args->batch.sources[i], WAY_AGAINST);
}

enum { WAYS_PER_WORD = 16 };

/* What the allowed edges of the input say of each arc of a shard by destination. */
struct arc_notes {
  bool made;
  bool is_wide;
  uint32_t allow_mask;
  uint32_t *weight_ranks; /* whole ones if they are wide, and else their upper halves */
  uint32_t *ways;         /* two bits each */
};

/* Per edge, at the owner of its end. Its values are its start, and any kinds and weight. */
struct note_arcs_args {
  struct shard_view shard;
  struct arc_notes notes;
  struct message edges;
  uint32_t way;
};

OPERATION(note_arcs, i) {
  const struct words *values = args->edges.values;
  bit_id end = *word_at(args->edges.keys, i);
  uint32_t kinds = values[1].first ? *word_at(values[1], i) : (uint32_t)DEFAULT_KIND;
  if (end == NO_VERTEX || !(kinds & args->notes.allow_mask))
    return;
  uint64_t arc = find_arc(&args->shard, *word_at(values[0], i), end);
  if (arc >= args->shard.arcs) /* the input has changed, as the sweep's end will find */
    return;
  atomic_or_u32(&args->notes.ways[arc / WAYS_PER_WORD], args->way << arc % WAYS_PER_WORD * 2);
  if (!values[2].first)
    return;
  bool is_wide = args->notes.is_wide;
  uint64_t rank = weight_rank(
      (uint64_t)*word_at(values[2], i) << 32 | (is_wide ? *word_at(values[3], i) : 0), is_wide);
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
  uint64_t arc = find_arc(&args->shard, found->ids[i], found->ids[i + 1]);
  found->ways[i + 1] = notes->ways[arc / WAYS_PER_WORD] >> arc % WAYS_PER_WORD * 2 & 3;
  uint64_t rank = notes->is_wide ? ((const uint64_t *)notes->weight_ranks)[arc]
                                 : (uint64_t)notes->weight_ranks[arc] << 32;
  note_step_weight(found, i + 1, weight_of_rank(rank, notes->is_wide));
}
