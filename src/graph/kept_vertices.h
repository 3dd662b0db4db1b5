/* Sets of a graph's vertices, whole on every rank's host. One of few costs no more than its size.
 */
#pragma once

#include "base/team.h"
#include "kernels/shard/shard_view.h"

/* Stored indices: a list if they are few, and else an index of all. With neither, all are kept. */
struct kept_vertices {
  uint64_t count;
  const uint64_t *list; /* ascending */
  const struct row_index *index;
};

/* How many kept vertices come before this one; NO_VERTEX unless it is kept itself. */
static inline stored_index kept_place(const struct kept_vertices *kept, stored_index vertex) {
  if (kept->index) {
    struct row_index index = kept->index[vertex >> 5];
    return index.present & bit_of(vertex) ? indexed_row(index, vertex) : NO_VERTEX;
  }
  if (!kept->list)
    return vertex;
  uint64_t place = lower_bound_u64(kept->list, kept->count, vertex);
  return place < kept->count && kept->list[place] == vertex ? (stored_index)place : NO_VERTEX;
}

/* In any order, and with any repeats. */
struct vertex_run {
  const stored_index *items;
  uint64_t count;
};

/* Collective. The vertices of all ranks' runs, which end with one that is left out. */
spate_status kept_vertices_unite(struct team *team, uint32_t vertex_count,
                                 const struct vertex_run *runs, struct pool *pool,
                                 struct kept_vertices *kept);

#define VERTEX_RUNS(...) ((const struct vertex_run[]){__VA_ARGS__, {NULL}})

/* Local. The vertices that have these places. */
void kept_vertices_list(const struct kept_vertices *kept, struct share places,
                        stored_index *vertices);
