/* Graphs from arrays of any type and stride, on the host or on the GPU, without a copy. */
#ifndef SPATE_VIEWS_H
#define SPATE_VIEWS_H

#include "spate/arrays.h"
#include "spate/frames.h"
#include "spate/graph.h"

/* One rank's edges: any share of them, perhaps none. `ids` says what the ends are:
 *
 *   INDICES  stored indices.
 *   NUMBERS  any signed 64-bit ids, on the host. They are copied, and stored ascending.
 *   NAMES    places in this rank's `names`, which may repeat, on one rank or on several. Each name
 *            becomes a vertex, in order of first appearance in rank 0's list, then rank 1's, ... */
typedef struct spate_edge_views {
  size_t size;
  uint64_t vertex_count; /* for INDICES, unless `counts_vertices`: of the whole graph */
  spate_array sources;   /* of any integer type; or none, with `source_offsets` */
  spate_array targets;   /* likewise, with `target_offsets` */
  /* For CSR or CSC: one more than there are vertices, or names, starting at 0. Edges past the last
   * offset are ignored. */
  spate_array source_offsets;
  spate_array target_offsets;
  spate_array weights;           /* optional; of any type */
  spate_array kinds;             /* optional integers: masks, or places in `kind_names` */
  const char *const *kind_names; /* the ranks' lists are merged as `names` are */
  uint64_t kind_count;
  spate_array vertices; /* for NUMBERS: optional further ids, which need have no edge */
  const char *const *names;
  uint64_t name_count;
  spate_ids ids;
  bool undirected;
  bool counts_vertices; /* for INDICES: there is one more than the highest index on any rank */
  bool kinds_are_masks; /* whose bit i is kind_names[i]; all ranks then give the same names */
  uint8_t unused[1];
  /* For INDICES: optional distinct ids, one for each stored index and in any order. They are
   * copied. Every rank gives all of them. */
  const int64_t *vertex_numbers;
  uint64_t vertex_number_count;
  /* Optional. Each of its columns is copied, in place of an array above. Its ends are also in place
   * of `ids` and `vertex_count`. */
  const spate_frame *frame;
} spate_edge_views;

#define SPATE_EDGE_VIEWS_INIT                                                                      \
  { .size = sizeof(spate_edge_views) }

/* Collective. Names are copied. The arrays are borrowed: they are never written, and must last
 * until the graph is freed. A later call that reads them again, and finds them changed, fails as
 * bad input. */
SPATE_API spate_status spate_graph_from_views(spate_context *context, const spate_edge_views *edges,
                                              spate_graph **graph);

#endif
