/* From a tree to one path, and from the path to its edges in the input. */
#ifndef KERNELS_TRAVERSE_PATH_H
#define KERNELS_TRAVERSE_PATH_H

#include "kernels/build/rows.h"
#include "kernels/traverse/tree.h"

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

/* Weights as unsigned numbers in the same order. */
PORTABLE uint32_t key_of_weight(uint64_t payload) {
  return (uint32_t)min_u64(weight_rank(payload), UINT32_MAX);
}

PORTABLE float weight_of_key(uint32_t key) {
  return weight_in((uint64_t)(key >> 31 ? key ^ 0x80000000U : ~key) << 32);
}

enum { WAY_ALONG = 1, WAY_AGAINST = 2 };

/* Per entry of the input: adds it to the step of the path that it is, if any. */
struct match_path_args {
  struct edge_batch batch;
  const stored_index *path;
  const uint64_t *steps; /* each vertex above its step, ascending; without the source */
  uint32_t length;
  uint32_t allow_mask;
  bool forwards;
  bool backwards;
  uint32_t *kinds;
  uint32_t *ways;
  uint32_t *weight_keys;
};

PORTABLE void match_step(const struct match_path_args *args, uint64_t i, stored_index from,
                         stored_index to, uint32_t way) {
  uint64_t found = lower_bound_u64(args->steps, args->length, (uint64_t)to << 32);
  if (found == args->length || args->steps[found] >> 32 != to)
    return;
  uint32_t step = (uint32_t)args->steps[found];
  if (args->path[step - 1] != from)
    return;
  uint64_t payload = payload_of(args->batch.kinds, args->batch.weights, i);
  atomic_or_u32(&args->kinds[step], (uint32_t)payload);
  if (!(payload & args->allow_mask))
    return;
  atomic_or_u32(&args->ways[step], way);
  atomic_lower_u32(&args->weight_keys[step], key_of_weight(payload));
}

PORTABLE void match_path_at(const struct match_path_args *args, uint64_t i) {
  if (args->forwards)
    match_step(args, i, args->batch.sources[i], args->batch.targets[i], WAY_ALONG);
  if (args->backwards)
    match_step(args, i, args->batch.targets[i], args->batch.sources[i], WAY_AGAINST);
}

#define PATH_OPERATIONS(X)                                                                         \
  X(follow_parents)                                                                                \
  X(match_path)
PATH_OPERATIONS(DECLARE_OPERATION)

#endif
