/* From a tree to one path, and from the path to its edges in the input. */
#pragma once

#include "kernels/bfs/tree.h"
#include "kernels/shard/rows.h"

/* A vertex of a path, and how many steps it is from the source. */
struct waypoint {
  stored_index vertex;
  uint32_t step;
};

/* One item: notes the chain of parents for as long as it stays in this slab, and then where it
 * goes on, which is NO_VERTEX after the source. */
struct follow_parents_args {
  struct tree_slab tree;
  struct waypoint from;
  stored_index *path;
  struct waypoint *next;
};

PORTABLE void follow_parents_at(const struct follow_parents_args *args, uint64_t item) {
  struct waypoint at = args->from;
  for (uint32_t index;
       (index = spread_index(&args->tree.vertices, at.vertex)) < args->tree.vertices.count;) {
    args->path[at.step] = at.vertex;
    at.vertex = at.step-- ? args->tree.parents[index] : NO_VERTEX;
  }
  args->next[item] = at;
}

/* One item, on a lone rank: from the search's target, takes each vertex's lowest parent. The path
 * starts with NO_VERTEX if their rows have more arcs than the budget. */
struct climb_rows_args {
  struct search search;
  const uint32_t *visited;
  const stored_index *stored_of;
  uint32_t length;
  uint64_t budget;
  stored_index *path;
};

PORTABLE void climb_rows_at(const struct climb_rows_args *args, uint64_t item) {
  const struct search *search = &args->search;
  const struct rows *rows = &search->shard.by_destination;
  bit_id id = search->target;
  uint64_t arcs = 0;
  args->path[item] = NO_VERTEX;
  args->path[args->length] = args->stored_of[id];
  for (uint32_t depth = args->length; depth-- > 0;) {
    struct arc_range row = rows_at(rows, id);
    arcs += row.length;
    if (arcs > args->budget)
      return;
    stored_index lowest = NO_VERTEX;
    for (uint64_t arc = row.begin; arc < row.begin + row.length; arc++) {
      bit_id start = rows->ids[arc];
      stored_index vertex = args->stored_of[start];
      if (depth_of(search, args->visited, start) == depth && vertex < lowest &&
          arc_allowed(rows, arc, search->filter.allow_mask) &&
          !is_stopped(&search->filter, start)) {
        lowest = vertex;
        id = start;
      }
    }
    args->path[depth] = lowest;
  }
}

enum { WAY_ALONG = 1, WAY_AGAINST = 2 };

/* An entry for each vertex of a path, and the edge into it. */
struct path_steps {
  uint32_t *path;
  uint32_t *kinds;
  uint32_t *ways;
  uint64_t *weight_ranks;
};

/* Per entry of the input: adds it to the step of the path that it is, if any. */
struct match_path_args {
  struct edge_batch batch;
  struct path_steps found;
  const uint64_t *steps; /* each vertex above its step, ascending; without the source */
  uint32_t length;
  uint32_t allow_mask;
  bool forwards;
  bool backwards;
};

PORTABLE void match_step(const struct match_path_args *args, uint64_t i, stored_index from,
                         stored_index to, uint32_t way) {
  uint64_t found = lower_bound_u64(args->steps, args->length, (uint64_t)to << 32);
  if (found == args->length || args->steps[found] >> 32 != to)
    return;
  uint32_t step = (uint32_t)args->steps[found];
  if (args->found.path[step - 1] != from)
    return;
  const struct edge_batch *batch = &args->batch;
  uint32_t kinds = batch->kinds ? batch->kinds[i] : DEFAULT_KIND;
  atomic_or_u32(&args->found.kinds[step], kinds);
  if (!(kinds & args->allow_mask))
    return;
  atomic_or_u32(&args->found.ways[step], way);
  if (batch->weights.upper)
    atomic_lower_u64(&args->found.weight_ranks[step],
                     weight_rank(weight_bits_at(batch->weights, i), batch->weights.lower));
}

PORTABLE void match_path_at(const struct match_path_args *args, uint64_t i) {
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

/* The arc must be this shard's. */
PORTABLE uint64_t find_arc(const struct shard_view *shard, bit_id start, bit_id end) {
  struct arc_range row = rows_at(&shard->by_destination, own_local(&shard->layout, end));
  while (row.length > 1) {
    uint32_t half = row.length / 2;
    row.begin += shard->by_destination.ids[row.begin + half] <= start ? half : 0;
    row.length -= half;
  }
  return row.begin;
}

/* Per edge, at the owner of its end. Its values are its start, and any kinds and weight. */
struct note_arcs_args {
  struct shard_view shard;
  struct arc_notes notes;
  struct message edges;
  uint32_t way;
};

PORTABLE void note_arcs_at(const struct note_arcs_args *args, uint64_t i) {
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

/* Per step of a path of ids. */
struct look_up_steps_args {
  struct shard_view shard;
  struct arc_notes notes;
  struct path_steps found;
};

PORTABLE void look_up_steps_at(const struct look_up_steps_args *args, uint64_t i) {
  const struct path_steps *found = &args->found;
  if (owner_of(&args->shard.layout, found->path[i + 1]) != args->shard.layout.rank)
    return;
  uint64_t arc = find_arc(&args->shard, found->path[i], found->path[i + 1]);
  if (args->shard.by_destination.kinds)
    found->kinds[i + 1] = args->shard.by_destination.kinds[arc];
  if (args->notes.made) {
    found->ways[i + 1] = args->notes.ways[arc / WAYS_PER_WORD] >> arc % WAYS_PER_WORD * 2 & 3;
    const uint32_t *ranks = args->notes.weight_ranks;
    found->weight_ranks[i + 1] =
        args->notes.is_wide ? ((const uint64_t *)ranks)[arc] : (uint64_t)ranks[arc] << 32;
  }
}

#define PATH_OPERATIONS(X)                                                                         \
  X(follow_parents)                                                                                \
  X(climb_rows)                                                                                    \
  X(match_path)                                                                                    \
  X(note_arcs)                                                                                     \
  X(look_up_steps)
PATH_OPERATIONS(DECLARE_OPERATION)
