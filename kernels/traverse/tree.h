/* From a finished search to the user's order. */
#ifndef KERNELS_TRAVERSE_TREE_H
#define KERNELS_TRAVERSE_TREE_H

#include "kernels/build/rows.h"
#include "kernels/traverse/frontier.h"

struct export_visits_args {
  struct layout layout;
  const bit_id *id_of;
  const stored_index *stored_of;
  const struct visit *gathered; /* all ranks' visits, end to end */
  struct visit *stored;
};

PORTABLE void export_visits_at(const struct export_visits_args *args, uint64_t vertex) {
  struct visit visit = {NO_DEPTH, NO_VERTEX};
  bit_id id = args->id_of[vertex];
  if (id != NO_VERTEX)
    visit = args->gathered[args->layout.ranks == 1 ? id : gathered_place(&args->layout, id)];
  if (visit.parent != NO_VERTEX)
    visit.parent = args->stored_of[visit.parent];
  args->stored[vertex] = visit;
}

/* Isolated sources have no id, so the search never saw them. */
struct export_isolated_sources_args {
  struct source_list sources;
  struct visit *stored;
};

PORTABLE void export_isolated_sources_at(const struct export_isolated_sources_args *args,
                                         uint64_t i) {
  uint32_t vertex = args->sources.count == 1 ? args->sources.only : args->sources.many[i];
  struct visit visit = {0, vertex};
  if (args->sources.id_of[vertex] == NO_VERTEX)
    args->stored[vertex] = visit;
}

/* Per run of arcs: lowers each own vertex's parent to the valid one of lowest stored index. */
struct lower_parents_args {
  struct search search;
  const stored_index *stored_of;
  struct visit *stored;
};

PORTABLE void lower_parents_at(const struct lower_parents_args *args, uint64_t run) {
  const struct search *search = &args->search;
  const struct shard_view *shard = &search->shard;
  for (struct run_cursor at = run_start(shard, run); run_next(shard, &at);) {
    uint32_t depth = search->visits[at.local].depth;
    if (depth == NO_DEPTH || depth == 0)
      continue;
    uint32_t lowest = NO_VERTEX;
    for (uint64_t arc = at.begin; arc < at.end; arc++) {
      bit_id id = shard->by_destination.ids[arc];
      uint32_t vertex = args->stored_of[id];
      if (vertex < lowest && args->stored[vertex].depth == depth - 1 &&
          arc_allowed(&shard->by_destination, arc, search->allow_mask) &&
          !(search->muted && bitset_has(search->muted, id)))
        lowest = vertex;
    }
    atomic_lower_u32(&args->stored[args->stored_of[own_id(&shard->layout, at.local)]].parent,
                     lowest);
  }
}

/* One item: the chain of parents from the target, written source first. */
struct trace_path_args {
  const struct visit *stored;
  uint32_t target;
  uint32_t *path;
};

PORTABLE void trace_path_at(const struct trace_path_args *args, uint64_t item) {
  (void)item;
  uint32_t vertex = args->target;
  for (uint64_t left = args->stored[vertex].depth + 1ULL; left > 0; left--) {
    args->path[left - 1] = vertex;
    vertex = args->stored[vertex].parent;
  }
}

/* Weights as unsigned numbers in the same order. */
PORTABLE uint32_t key_of_weight(const struct edge_batch *batch, uint64_t i) {
  return (uint32_t)min_u64(weight_rank(payload_of(batch, i)), UINT32_MAX);
}

PORTABLE float weight_of_key(uint32_t key) {
  return weight_in((uint64_t)(key >> 31 ? key ^ 0x80000000U : ~key) << 32);
}

/* Per entry of the input: adds its kinds and weight to the step of the path that it is, if any. */
struct match_path_args {
  struct edge_batch batch;
  const struct visit *stored;
  const uint32_t *path;
  uint32_t length;
  bool forwards;
  bool backwards;
  uint32_t *kinds;
  uint32_t *weight_keys;
};

PORTABLE void match_step(const struct match_path_args *args, uint64_t i, uint32_t from,
                         uint32_t to) {
  uint32_t depth = args->stored[to].depth;
  if (depth == 0 || depth > args->length || args->path[depth] != to ||
      args->path[depth - 1] != from)
    return;
  atomic_or_u32(&args->kinds[depth], (uint32_t)payload_of(&args->batch, i));
  atomic_lower_u32(&args->weight_keys[depth], key_of_weight(&args->batch, i));
}

PORTABLE void match_path_at(const struct match_path_args *args, uint64_t i) {
  uint32_t source = args->batch.sources[i];
  if (source != NO_VERTEX && args->forwards)
    match_step(args, i, source, args->batch.targets[i]);
  if (source != NO_VERTEX && args->backwards)
    match_step(args, i, args->batch.targets[i], source);
}

/* Per run of arcs: marks, by stored index, the sources of those that are allowed and no loop. */
struct mark_tails_args {
  struct search search;
  const stored_index *stored_of;
  uint32_t *bits;
};

PORTABLE void mark_tails_at(const struct mark_tails_args *args, uint64_t run) {
  const struct shard_view *shard = &args->search.shard;
  for (struct run_cursor at = run_start(shard, run); run_next(shard, &at);)
    for (uint64_t arc = at.begin; arc < at.end; arc++) {
      uint32_t from = shard->by_destination.ids[arc];
      uint32_t vertex = args->stored_of[from];
      if (from != own_id(&shard->layout, at.local) &&
          arc_allowed(&shard->by_destination, arc, args->search.allow_mask) &&
          !(atomic_read_u32(&args->bits[vertex >> 5]) & bit_of(vertex)))
        atomic_or_u32(&args->bits[vertex >> 5], bit_of(vertex));
    }
}

/* Per run of arcs: those that are allowed, no loop, and leave a visited vertex. */
struct count_traversed_args {
  struct search search;
  const uint32_t *visited;
  bool undirected; /* then the row's own vertex tells, which saves a look-up per arc */
  uint64_t *arcs;  /* tally */
};

PORTABLE void count_traversed_at(const struct count_traversed_args *args, uint64_t run) {
  const struct shard_view *shard = &args->search.shard;
  uint64_t arcs = 0;
  for (struct run_cursor at = run_start(shard, run); run_next(shard, &at);) {
    bit_id id = own_id(&shard->layout, at.local);
    if (!bitset_has(args->visited, id))
      continue;
    for (uint64_t arc = at.begin; arc < at.end; arc++) {
      uint32_t from = shard->by_destination.ids[arc];
      arcs += from != id && arc_allowed(&shard->by_destination, arc, args->search.allow_mask) &&
              (args->undirected || bitset_has(args->visited, from));
    }
  }
  sum_add(args->arcs, run, arcs);
}

#define TREE_OPERATIONS(X)                                                                         \
  X(export_visits)                                                                                 \
  X(export_isolated_sources)                                                                       \
  X(lower_parents)                                                                                 \
  X(trace_path)                                                                                    \
  X(match_path)                                                                                    \
  X(mark_tails)                                                                                    \
  X(count_traversed)
TREE_OPERATIONS(DECLARE_OPERATION)

#endif
