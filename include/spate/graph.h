/* Graphs as they are stored: edges in files, arrays or generators, and the user's ids. */
#ifndef SPATE_GRAPH_H
#define SPATE_GRAPH_H

#include <stdbool.h>

#include "spate/context.h"

typedef struct spate_graph spate_graph;

/* A vertex by its stored index, from 0. Wider than today's limit of 2^32 - 2 vertices. */
typedef int64_t spate_vertex;

typedef enum spate_generator {
  SPATE_GENERATOR_KRON = 0,    /* Graph500's Kronecker graph, with scrambled labels */
  SPATE_GENERATOR_UNIFORM = 1, /* both ends of each edge drawn uniformly */
  SPATE_GENERATOR_GRID = 2,    /* a two-dimensional mesh */
} spate_generator;

typedef struct spate_generate_options {
  size_t size;
  spate_generator generator;
  uint32_t scale;       /* 2^scale vertices; 1 to 31 */
  uint32_t edge_factor; /* edges drawn per vertex; default 16 */
  uint32_t kinds;       /* give each edge one of this many kinds, up to 32; default none */
  uint64_t seed;
} spate_generate_options;

#define SPATE_GENERATE_OPTIONS_INIT                                                                \
  { .size = sizeof(spate_generate_options) }

/* Collective. An undirected graph without loops, the same on any ranks and back end. */
SPATE_API spate_status spate_graph_generate(spate_context *context,
                                            const spate_generate_options *options,
                                            spate_graph **graph);

typedef struct spate_edge_arrays {
  size_t size;
  uint64_t vertex_count; /* of the whole graph; ids are the stored indices */
  uint64_t edge_count;   /* in this rank's arrays: any share of the edges, repeats allowed */
  const spate_vertex *sources;
  const spate_vertex *targets;
  const uint32_t *kinds; /* optional masks; an edge of kind 0 is never followed */
  const float *weights;  /* optional */
  bool undirected;
} spate_edge_arrays;

#define SPATE_EDGE_ARRAYS_INIT                                                                     \
  { .size = sizeof(spate_edge_arrays) }

/* Collective; each rank passes its own edges. The arrays are copied. */
SPATE_API spate_status spate_graph_from_arrays(spate_context *context,
                                               const spate_edge_arrays *edges, spate_graph **graph);

/* Collective. Accepts NULL. */
SPATE_API void spate_graph_free(spate_graph *graph);

#endif
