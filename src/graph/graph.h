/* The inside of a spate_graph. */
#ifndef SRC_GRAPH_GRAPH_H
#define SRC_GRAPH_GRAPH_H

#include "partition/context.h"
#include "partition/edge_source.h"
#include "spate/graph.h"

struct spate_graph {
  struct pool pool; /* holds the graph itself, and all that it owns */
  spate_context *context;
  struct edge_source edges;
};

/* Local. An empty graph whose ids are its stored indices; the caller fills `edges`. */
spate_status graph_create(spate_context *context, spate_graph **graph);

#endif
