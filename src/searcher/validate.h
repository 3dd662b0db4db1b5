/* The one validator of search trees, by hops or by weight. */
#pragma once

#include "kernels/shard/validate.h"
#include "src/searcher/searcher.h"

/* Collective. Checks a search from these sources, under the searcher's query, against the input's
 * edges. The tree's limit may be infinite. */
spate_status validate_tree(spate_searcher *searcher, const struct vertex_set *sources,
                           struct claimed_tree tree);
