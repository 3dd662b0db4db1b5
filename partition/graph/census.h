/* The first sweep over an input, unless its rows tell: every vertex's degrees, with repeats still
 * counted. */
#pragma once

#include "partition/graph/edge_reader.h"

/* Which end of an edge names its row. With either, a loop is counted twice. */
enum arc_form { ROW_IS_SOURCE, ROW_IS_TARGET, ROW_IS_EITHER };

/* An undirected input has one form. A symmetric one is read by source, as its file is sorted so. */
static inline enum arc_form form_for(enum edge_symmetry symmetry, enum arc_form wanted) {
  if (symmetry == EDGES_DIRECTED)
    return wanted;
  return symmetry == EDGES_MIRRORED ? ROW_IS_EITHER : ROW_IS_SOURCE;
}

/* A lone shard's two sides are alike. So it starts with the one in whose order the entries come,
 * where their writes are in order too. This says whether that is the side by source. */
static inline bool starts_by_source(const struct edge_source *source, enum arc_form form) {
  return source->symmetry == EDGES_DIRECTED &&
         form == (source->is_by_target ? ROW_IS_SOURCE : ROW_IS_TARGET);
}

/* Device arrays for this rank's slab of the vertices, with one spare zero at the end. */
struct census {
  struct spread slabs;
  uint64_t *row_degrees;
  uint64_t *column_degrees; /* the same array if the two are equal, or were not wanted */
};

/* Collective. */
spate_status census_take(spate_context *context, const struct edge_source *source,
                         enum arc_form form, bool columns_too, struct pool *pool,
                         struct census *census);
