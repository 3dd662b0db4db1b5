/* From a flat forest to each component's size and name, which is its lowest stored index. */
#pragma once

#include "kernels/device/spread.h"
#include "kernels/shard/shard_view.h"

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
    own_roots += one.root == vertex;
    if (one.root == held.root) {
      held.count++;
      held.lowest = min_u32(held.lowest, one.lowest);
      continue;
    }
    struct members leaving = one.root < held.root ? held : one;
    held = one.root < held.root ? one : held;
    if (leaving.count)
      enrol_members(args, leaving);
  }
  if (held.count)
    enrol_members(args, held);
  if (args->totals)
    sum_add(args->totals->roots, item, own_roots);
}

/* Per arriving root, with the size or the name of one rank's part of its tree. */
struct add_sizes_args {
  struct layout layout;
  struct message message;
  uint32_t *sizes;
  struct component_totals *totals;
};

OPERATION(add_sizes, i) {
  local_index root = own_local(&args->layout, *word_at(args->message.keys, i));
  uint32_t part = *word_at(args->message.values[0], i);
  uint32_t before = atomic_add_u32(&args->sizes[root], part);
  sum_add(args->totals->roots, i, before == 0);
  atomic_raise_u32(&args->totals->largest, before + part);
}

struct lower_names_args {
  struct layout layout;
  struct message message;
  stored_index *names;
};

OPERATION(lower_names, i) {
  local_index root = own_local(&args->layout, *word_at(args->message.keys, i));
  atomic_lower_u32(&args->names[root], *word_at(args->message.values[0], i));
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
struct name_roots_args {
  uint32_t *roots;
  const stored_index *names;
};

OPERATION(name_roots, local) {
  args->roots[local] = args->names[args->roots[local]];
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
