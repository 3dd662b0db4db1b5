/* The device's part in a small search, which the host leads. */
#pragma once

#include "kernels/bfs/tree.h"
#include "kernels/shard/filter.h"

/* Where an arc of the frontier ends; NO_VERTEX in both if it is not followed. */
struct ball_arc {
  bit_id id;
  stored_index vertex;
  uint32_t start; /* its place in the frontier */
};

/* Per lane of each frontier vertex. A count over the capacity means that arcs were left out. */
struct list_ball_arcs_args {
  struct shard_view shard;
  struct filter filter;
  const stored_index *stored_of;
  const bit_id *frontier;
  uint32_t lanes;
  uint32_t capacity;
  uint32_t *count;
  struct ball_arc *arcs;
};

OPERATION(list_ball_arcs, item) {
  const struct rows *rows = &args->shard.by_source;
  uint32_t start = (uint32_t)item / args->lanes;
  uint32_t lane = (uint32_t)item % args->lanes;
  struct arc_range row = expanded_row(rows, &args->filter, args->frontier[start]);
  if (row.length > args->capacity)
    atomic_raise_u32(args->count, args->capacity + 1);
  if (lane >= row.length || atomic_read_u32(args->count) > args->capacity)
    return;
  uint32_t own = (row.length - lane - 1) / args->lanes + 1;
  uint32_t place = atomic_add_u32(args->count, own);
  for (uint32_t k = 0; k < own && place + own <= args->capacity; k++) {
    uint64_t arc = row.begin + lane + (uint64_t)k * args->lanes;
    struct ball_arc found = {entered_id(rows, arc, &args->filter), NO_VERTEX, start};
    if (found.id != NO_VERTEX)
      found.vertex = args->stored_of[own_local(&args->shard.layout, found.id)];
    args->arcs[place + k] = found;
  }
}

struct ball_vertex {
  bit_id id;
  stored_index vertex;
  uint32_t depth;
  stored_index parent;
  stored_index origin;
};

/* Per vertex of a ball, into a slab of the unreached. */
struct export_ball_args {
  const struct ball_vertex *vertices;
  struct tree_slab slab;
};

OPERATION(export_ball, i) {
  struct ball_vertex found = args->vertices[i];
  uint32_t index = spread_index(&args->slab.vertices, found.vertex);
  if (index >= args->slab.vertices.count)
    return;
  args->slab.depths[index] = found.depth;
  args->slab.parents[index] = found.parent;
  if (args->slab.origins)
    args->slab.origins[index] = found.origin;
}
