/* One rank's share of a graph in WebGraph's BV format: the rows that start in its share of the
 * bits.
 *
 * A *survey* decodes and checks them once, and leaves *bookmarks*, at which any thread can take up
 * decoding. Only those are kept, and each sweep decodes the file again. All calls are local. */
#pragma once

#include "io/webgraph/row_decoder.h"
#include "kernels/shard/edges.h"

struct bookmark {
  uint64_t arc; /* how many of this rank's come before it */
  uint64_t vertex;
  uint64_t bit;
  uint64_t window; /* its place in `windows` */
};

/* Of a range of rows. */
struct bookmarks {
  struct bookmark *items; /* those of a rank end in one more, which has only its `arc` */
  uint64_t count;
  uint32_t *windows;
  uint64_t words;
  uint64_t arcs;
  uint64_t loops;
};

struct webgraph {
  struct webgraph_properties properties;
  struct input_file file;
  struct bookmarks own;
};

struct survey;

/* Prepares share `part` of `parts`. `offsets` is the .offsets file, or NULL. The survey lives in
 * `scratch`. */
spate_status survey_begin(const struct webgraph *graph, const struct input_file *offsets,
                          uint64_t part, uint64_t parts, struct pool *scratch,
                          struct survey **begun);

/* Works for a moment on all threads, and gives how many bits are left, or 0 when it has ended. */
uint64_t survey_advance(struct survey *survey);

/* Tells of the first fault, or gives the share's bookmarks. A fault in one share may show as
 * another in later shares, so the earliest counts. The caller checks the sum of the arcs. */
spate_status survey_finish(const struct survey *survey, struct pool *pool, struct bookmarks *own);

/* Fills the batch from this rank's arc `first` on. It is quicker for sources alone. */
spate_status webgraph_read(const struct webgraph *graph, uint64_t first,
                           const struct edge_batch *batch);
