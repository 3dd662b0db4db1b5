/* The processor's short way from a plain edge list in memory to sorted rows, at several times the
 * speed of csr_build. One sweep counts the arcs of each bucket of rows, a second drops them into
 * their buckets, and each bucket is then sorted within the cache. */
#ifndef PARTITION_GRAPH_BUCKETED_ROWS_H
#define PARTITION_GRAPH_BUCKETED_ROWS_H

#include "partition/graph/csr_build.h"
#include "partition/graph/stored_csr.h"

/* Collective. Fills `csr`, in `stored->pool`, and the rows of `stored`. Leaves `csr->offsets` NULL
 * if the input does not suit: it has kinds or weights, or one bucket has too much of it. */
spate_status bucketed_rows_build(spate_context *context, const struct edge_source *source,
                                 struct stored_csr *stored, struct csr *csr);

#endif
