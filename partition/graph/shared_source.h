/* An input that is dealt among all ranks, as each group of them sees it: whole, and dealt among the
 * group alone. All groups must sweep it together, and equally often. */
#pragma once

#include "partition/graph/edge_source.h"
#include "partition/ranks/groups.h"

/* Collective on all ranks. The input and the groups must outlive `shared`. */
spate_status shared_source_open(const struct edge_source *input, struct groups *groups,
                                struct pool *pool, struct edge_source *shared);
