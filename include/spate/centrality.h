/* How central each vertex is, from a search out of every vertex or out of some.
 *
 * Distances count hops from the vertex, in the searcher's direction. Scores agree to one part in
 * 10^9 on any ranks and back end. */
#ifndef SPATE_CENTRALITY_H
#define SPATE_CENTRALITY_H

#include "spate/searcher.h"

/* For a vertex that reaches r others, of the n that are not avoided, at distances that sum to s. */
typedef enum spate_measure {
  SPATE_MEASURE_CLOSENESS = 1,    /* r / s * r / (n - 1), or 0 if r is */
  SPATE_MEASURE_HARMONIC = 2,     /* the sum of 1 / distance */
  SPATE_MEASURE_ECCENTRICITY = 4, /* the greatest distance to a vertex that it reaches */
  /* Over all pairs of a source and another vertex, the share of their shortest paths that pass
   * through it. It is not normalised, and is halved if the searcher follows edges both ways. */
  SPATE_MEASURE_BETWEENNESS = 8,
} spate_measure;

typedef struct spate_centrality_options {
  size_t size;
  uint64_t sample; /* draw this many sources, and scale betweenness to estimate the whole */
  uint64_t seed;
  uint32_t measures; /* a sum of spate_measure; default all but betweenness */
  uint8_t unused[4];
} spate_centrality_options;

#define SPATE_CENTRALITY_OPTIONS_INIT                                                              \
  { .size = sizeof(spate_centrality_options) }

typedef struct spate_centrality_result {
  uint64_t sources; /* distinct */
  /* One for each vertex. But with chosen or sampled sources and no betweenness, one for each
   * source. They are in stored order. */
  uint64_t rows;
  uint64_t max_distance;
  /* For each distance from 0 to `max_distance`, the ordered pairs of a source and a vertex. */
  const uint64_t *distance_counts;
  /* `max_distance` if every vertex that is not avoided was a source, and the query has neither a
   * greatest depth nor stop vertices; or else -1. */
  int64_t diameter;
  double seconds;
  spate_direction direction; /* the searcher's, or UNDIRECTED if the graph is */
  bool ignores_weights;      /* the graph has weights, but distances count hops */
  bool validated; /* all of it was checked, which `validates` does not do for betweenness */
} spate_centrality_result;

/* Collective. Searches from the query's sources, or from a sample, or else from every vertex that
 * is not avoided. All the query's limits apply. It and the options may be NULL.
 *
 * The result's columns are "vertex" if its rows are sources, "reached", which counts the vertex
 * itself too, and each measure that was asked for, under its name in lower case. A vertex that was
 * no source has -1 or NaN in all but "betweenness". */
SPATE_API spate_status spate_centrality(spate_searcher *searcher, const spate_query *query,
                                        const spate_centrality_options *options,
                                        const spate_centrality_result **result);

#endif
