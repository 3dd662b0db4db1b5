/* The first sweep over an input: every vertex's degrees, with repeats still counted. */
#ifndef PARTITION_GRAPH_CENSUS_H
#define PARTITION_GRAPH_CENSUS_H

#include "kernels/build/relabel.h"
#include "partition/graph/edge_reader.h"

/* Device arrays over the whole graph, the same on all ranks, with one spare zero at the end. */
struct census {
  uint64_t *row_degrees;
  uint64_t *column_degrees; /* the same array if the two are equal, or were not wanted */
};

/* Collective. Refuses an input that claims to be symmetric and is not. */
spate_status census_take(struct edge_reader *reader, enum arc_form form, bool columns_too,
                         struct pool *pool, struct census *census);

#endif
