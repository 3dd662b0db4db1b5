/* A quicker csr_build for a processor, on which an arc that is dropped into any row misses the
 * cache, and short rows sort slowly. Neighbouring rows are joined to a bundle that fits the cache,
 * and an arc's row within it goes into the spare bits of its column. The bundles are built as rows
 * are, and then taken apart. */
#pragma once

#include "partition/graph/csr.h"

/* Collective. As csr_build, which it calls where bundles would not pay. The lengths are checked
 * only by their sums, so nothing else may rely on them. */
spate_status csr_build_in_bundles(spate_context *context, const struct csr_input *input,
                                  struct csr *csr);
