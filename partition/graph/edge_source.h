/* An input's edges, dealt among the ranks in any way, and readable any number of times. Files,
 * arrays and generators all look like this to shard building and validation. */
#pragma once

#include "base/pool.h"
#include "kernels/shard/edges.h"

enum edge_symmetry {
  EDGES_DIRECTED,
  EDGES_MIRRORED,  /* undirected: an entry stands for both directions */
  EDGES_SYMMETRIC, /* undirected: the input claims to list both directions */
};

/* The rows of a compressed matrix that hold a rank's entries. The first and the last may be shared
 * with other ranks. */
struct entry_rows {
  uint64_t count;
  uint64_t *offsets;    /* count + 1 */
  uint64_t first_entry; /* where this rank's entry 0 lies among them */
  uint32_t *vertices;   /* of each row, unless they count up from `first_vertex` */
  uint32_t first_vertex;
};

/* The row that holds one of this rank's entries. */
static inline uint64_t row_of_entry(const struct entry_rows *rows, uint64_t entry) {
  return lower_bound_u64(rows->offsets, rows->count + 1, rows->first_entry + entry + 1) - 1;
}

static inline uint32_t vertex_of_entry_row(const struct entry_rows *rows, uint64_t row) {
  return rows->vertices ? rows->vertices[row] : (uint32_t)(rows->first_vertex + row);
}

struct edge_source {
  const char *name; /* for messages: the path, say */
  uint32_t vertex_count;
  uint64_t local_count; /* entries on this rank; repeats and loops are allowed */
  enum edge_symmetry symmetry;
  bool was_directed;   /* mirrored only at the user's wish, so its entries still have a direction */
  bool is_by_target;   /* its entries come grouped so; others often come by source */
  bool has_only_edges; /* no entry's source is NO_VERTEX */
  bool has_kinds;
  bool numbers_kinds; /* there are over 32, so an entry has its kind's number and not a mask */
  bool has_weights;
  bool has_wide_weights;    /* on any rank; a batch that takes weights must then be wide */
  bool reads_sources_alone; /* `read` is quicker for a batch without targets and kinds */
  bool fills_device;        /* `read` takes device arrays, not host arrays */
  bool is_computed;         /* then `read` is local, and counts on into other ranks' entries */

  /* Collective: all ranks call it equally often, some with a count of 0. Fills the batch's
   * arrays with `batch->count` entries, from this rank's entry `first`. A sweep runs in order from
   * 0. Every index that it delivers is below `vertex_count`. */
  spate_status (*read)(void *state, uint64_t first, const struct edge_batch *batch);
  /* Optional and local. If that takes no more than `spare_bytes`, brings the ends and kinds to the
   * device, in the pool, and changes `copy`, a copy of this source, to read them there. */
  spate_status (*upload)(struct edge_source *copy, uint64_t spare_bytes, struct pool *pool);
  void *state;
  /* Optional, on all ranks or none, if there are only edges. They give each entry's source, or its
   * target if `is_by_target`, so `read` must also take a batch without that array. */
  const struct entry_rows *rows;
  struct drawn_weights drawn; /* an edge_reader gives these in place of the input's own */
  uint32_t kind_count;        /* above every entry's number, if it `numbers_kinds` */
  struct entry_filter filter; /* on the host; an edge_reader gives other entries as no edges */
};

/* Of the weights that an edge_reader gives. */
static inline bool gives_wide_weights(const struct edge_source *source) {
  return source->drawn.law == WEIGHTS_OF_INPUT ? source->has_wide_weights
                                               : source->drawn.law == WEIGHTS_DOUBLES;
}
