/* Refuses a graph that will not fit, before anything large is allocated. */
#ifndef PARTITION_GRAPH_MEMORY_ESTIMATE_H
#define PARTITION_GRAPH_MEMORY_ESTIMATE_H

#include "kernels/build/rows.h"
#include "partition/graph/edge_source.h"
#include "partition/ranks/context.h"

/* Collective. The error gives the bytes needed, the bytes free and a rank count that would do. */
spate_status check_graph_fits(spate_context *context, const struct edge_source *source,
                              enum arc_form form, bool undirected);

#endif
