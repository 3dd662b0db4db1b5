/* From a flat forest to each component's size and name, which is its lowest stored index. */
#pragma once

#include "kernels/device/spread.h"
#include "kernels/shard/numbered_set.h"

struct component_totals {
  uint64_t roots[SUM_SLOTS];
  uint32_t largest;
};

/* Some vertices of one tree. */
struct members {
  uint32_t root;
  uint32_t count;
  stored_index lowest;
};

/* Per item of measure_items. */
struct measure_trees_args {
  const uint32_t *roots; /* per vertex: an index of the two arrays below */
  uint32_t vertices;
  const stored_index *stored_of;
  uint32_t *sizes;                 /* zeros at first */
  stored_index *names;             /* optional; NO_VERTEX at first */
  struct component_totals *totals; /* optional */
  const uint32_t *links;           /* optional: `roots` has nodes of this flat union-find */
  uint32_t lowest_root;            /* those below it count as the highest */
};

/* An item takes every 32nd vertex of a tile, so that a warp reads whole lines. */
enum { MEASURED_PER_ITEM = 16, MEASURED_PER_TILE = 32 * MEASURED_PER_ITEM };

PORTABLE uint64_t measure_items(uint64_t vertices) {
  return divide_up(vertices, MEASURED_PER_TILE) * 32;
}

PORTABLE void enrol_members(const struct measure_trees_args *args, struct members members) {
#ifdef __CUDA_ARCH__
  /* Atomics on one address queue up, so one lane speaks for all that have this root. */
  uint32_t peers = __match_any_sync(__activemask(), members.root);
  if (peers & (peers - 1)) {
    uint32_t count = 0;
    stored_index lowest = NO_VERTEX;
    for (uint32_t left = peers; left; left &= left - 1) {
      count += __shfl_sync(peers, members.count, __ffs((int)left) - 1);
      lowest = min_u32(lowest, __shfl_sync(peers, members.lowest, __ffs((int)left) - 1));
    }
    if (peers >> (threadIdx.x & 31) != 1)
      return;
    members.count = count;
    members.lowest = lowest;
  }
#endif
  uint32_t size = atomic_add_u32(&args->sizes[members.root], members.count) + members.count;
  if (args->names)
    atomic_lower_u32(&args->names[members.root], members.lowest);
  if (args->totals)
    atomic_raise_u32(&args->totals->largest, size);
}

/* Holds back the members of the lowest root so far, as a large tree's root is likely to be low. */
OPERATION(measure_trees, item) {
  uint64_t first = item / 32 * MEASURED_PER_TILE + item % 32;
  uint64_t end = min_u64(first + MEASURED_PER_TILE, args->vertices);
  struct members held = {NO_VERTEX, 0, NO_VERTEX};
  uint32_t own_roots = 0;
  for (uint64_t vertex = first; vertex < end; vertex += 32) {
    struct members one = {args->roots[vertex], 1, args->names ? args->stored_of[vertex] : 0};
    one.root = args->links ? args->links[one.root] : one.root;
    own_roots += one.root == vertex;
    if (one.root == held.root) {
      held.count++;
      held.lowest = min_u32(held.lowest, one.lowest);
      continue;
    }
    bool is_lower = !held.count || one.root - args->lowest_root < held.root - args->lowest_root;
    struct members leaving = is_lower ? held : one;
    held = is_lower ? one : held;
    if (leaving.count)
      enrol_members(args, leaving);
  }
  if (held.count)
    enrol_members(args, held);
  if (args->totals)
    sum_add(args->totals->roots, item, own_roots);
}

/* Per node of a flat union-find, of which only the roots have been measured. */
struct finish_nodes_args {
  const uint32_t *links;
  const uint32_t *sizes;
  stored_index *names;
  struct component_totals *totals; /* optional */
};

OPERATION(finish_nodes, node) {
  uint32_t root = args->links[node];
  if (root != node) {
    args->names[node] = args->names[root];
  } else if (args->totals) {
    sum_add(args->totals->roots, node, args->sizes[node] > 0);
    atomic_raise_u32(&args->totals->largest, args->sizes[node]);
  }
}

/* Per stored vertex of the slab, if every id is in the giant or in the set. */
struct label_beside_giant_args {
  const bit_id *id_of;
  stored_index first;
  const uint32_t *giant;
  struct numbered_set set;
  const stored_index *names; /* per member */
  stored_index *labels;
};

OPERATION(label_beside_giant, i) {
  bit_id id = args->id_of[i];
  uint32_t connected = id == NO_VERTEX ? 0 : UINT32_MAX; /* a branch would be hard to predict */
  stored_index label = (args->names[0] & connected) | ((args->first + (uint32_t)i) & ~connected);
  if (~args->giant[(id & connected) >> 5] & bit_of(id) & connected)
    label = args->names[member_number(&args->set, id)];
  args->labels[i] = label;
}

/* A tree's index is the local index of its root. Those of other ranks' roots follow. */
struct tree_indices {
  struct numbered_set foreign;
  bit_id *roots;
  bit_id giant_root; /* stands for NO_VERTEX */
};

PORTABLE bit_id root_at(const struct tree_indices *indices, uint64_t local) {
  return indices->roots[local] == NO_VERTEX ? indices->giant_root : indices->roots[local];
}

/* Per own vertex, as is the next. */
struct add_foreign_roots_args {
  struct tree_indices indices;
};

OPERATION(add_foreign_roots, local) {
  bit_id root = root_at(&args->indices, local);
  if (local_if_own(&args->indices.foreign.layout, root) == NO_VERTEX)
    add_member(&args->indices.foreign, root);
}

struct index_trees_args {
  struct tree_indices indices;
};

OPERATION(index_trees, local) {
  const struct numbered_set *foreign = &args->indices.foreign;
  bit_id root = root_at(&args->indices, local);
  local_index own = local_if_own(&foreign->layout, root);
  args->indices.roots[local] = own != NO_VERTEX ? own : member_number(foreign, root);
}

/* Per arriving root, with the size and the name of another rank's part of its tree. */
struct add_parts_args {
  struct layout layout;
  struct message message;
  struct measure_trees_args measured;
};

OPERATION(add_parts, i) {
  struct members part = {own_local(&args->layout, *word_at(args->message.keys, i)),
                         *word_at(args->message.values[0], i),
                         *word_at(args->message.values[1], i)};
  enrol_members(&args->measured, part);
}

/* Per stored vertex, on one rank. */
struct label_vertices_args {
  const bit_id *id_of;
  const uint32_t *roots;
  const stored_index *names;
  stored_index *labels;
};

OPERATION(label_vertices, vertex) {
  bit_id id = args->id_of[vertex];
  args->labels[vertex] = id == NO_VERTEX ? (stored_index)vertex : args->names[args->roots[id]];
}

/* Per own vertex, on several ranks. */
struct name_trees_args {
  const uint32_t *trees;
  const stored_index *names;
  stored_index *labels; /* may be the trees */
};

OPERATION(name_trees, local) {
  args->labels[local] = args->names[args->trees[local]];
}

/* Per avoided vertex. */
struct unlabel_vertices_args {
  const stored_index *avoided;
  uint64_t first; /* of the labels */
  uint64_t count;
  stored_index *labels;
};

OPERATION(unlabel_vertices, i) {
  uint64_t index = args->avoided[i] - args->first;
  if (index < args->count)
    args->labels[index] = NO_VERTEX;
}
