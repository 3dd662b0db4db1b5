/* On a processor, an arc that is counted or dropped into any row misses the cache, and short rows
 * sort slowly. So neighbouring rows are joined to a bundle that fits the cache, and an arc's row
 * within it goes into the spare bits of its column. The bundles are built as rows are, and then
 * taken apart. */
#pragma once

#include "partition/graph/csr.h"

/* One thread of one rank must sort a bundle. */
enum { MOST_BUNDLE_ARCS = 1 << 20 };

struct bundles {
  struct edge_source arcs; /* directed, from a bundle to a column with its row */
  uint64_t columns;        /* of those arcs */
  const struct edge_source *input;
  uint32_t row_bits;      /* zero if bundles would not pay */
  uint32_t column_bits;   /* no column has all of them set */
  uint64_t doubled_loops; /* in the latest sweep */
};

/* Collective. The struct must stay at its address. */
spate_status bundles_open(struct bundles *bundles, spate_context *context,
                          const struct edge_source *input);

/* Local. Turns a csr that was built from the bundles' arcs into that of the input. */
spate_status bundles_take_apart(const struct bundles *bundles, struct csr *csr);
