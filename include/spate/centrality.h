/* How central each vertex is, from a search out of every vertex or out of some.
 *
 * Distances run from the vertex, by hops or by weight, in the searcher's direction. Scores agree to
 * one part in 10^9 on any ranks and back end. */
#ifndef SPATE_CENTRALITY_H
#define SPATE_CENTRALITY_H

#include "spate/multi_source.h"

/* For a vertex that reaches r others, of the n that are not avoided, at distances that sum to s. */
typedef enum spate_measure {
  SPATE_MEASURE_CLOSENESS = 1,    /* r / s * r / (n - 1), or 0 if r is */
  SPATE_MEASURE_HARMONIC = 2,     /* the sum of 1 / distance, without distances of 0 */
  SPATE_MEASURE_ECCENTRICITY = 4, /* the greatest distance to a vertex that it reaches */
  /* Over all pairs of a source and another vertex, the share of their shortest paths that pass
   * through it. It is not normalised, and is halved if the searcher follows edges both ways. */
  SPATE_MEASURE_BETWEENNESS = 8,
  SPATE_MEASURES_ESTIMATED = SPATE_MEASURE_CLOSENESS | SPATE_MEASURE_HARMONIC, /* by `estimate` */
} spate_measure;

typedef struct spate_centrality_options {
  size_t size;
  uint64_t sample; /* draw this many sources, and scale betweenness to estimate the whole */
  uint64_t seed;
  uint32_t measures; /* a sum of spate_measure; default all but betweenness */
  bool edge_scores;  /* also find the betweenness of edges, which implies that of vertices */
  uint8_t unused[3];
  const spate_sssp_options *weighted; /* by least weight; NULL for hops */
  const spate_values *values;         /* optional: to add up over the vertices that each reaches */
  /* Draw this many sources, and estimate every vertex's closeness and harmonic centrality from the
   * searches that reach it. So the distances run *against* the searcher's direction. It goes with
   * no other measure, and with no sources, sample or values. */
  uint64_t estimate;
} spate_centrality_options;

#define SPATE_CENTRALITY_OPTIONS_INIT                                                              \
  { .size = sizeof(spate_centrality_options) }

typedef struct spate_centrality_result {
  uint64_t sources; /* distinct */
  /* One for each vertex. But with chosen or sampled sources and no betweenness, one for each
   * source. They are in stored order. */
  uint64_t rows;
  uint64_t max_distance; /* this and the next two are by hops, and else 0, NULL and -1 */
  /* For each distance from 0 to `max_distance`, the ordered pairs of a source and a vertex. */
  const uint64_t *distance_counts;
  /* `max_distance` if every vertex that is not avoided was a source, and the query has neither a
   * greatest depth nor stop vertices; or else -1. */
  int64_t diameter;
  double seconds;
  spate_direction direction; /* of the distances from a vertex; UNDIRECTED if the graph is */
  bool ignores_weights;      /* the graph has weights, but distances count hops */
  bool validated;
  /* Of all the searches, by hops or by weight. An estimate has none of these, nor those by hops. */
  bool is_whole;       /* all were made, with no limit, so the greatest distance is the diameter */
  uint64_t pairs;      /* of a source and another vertex that it reaches */
  double distance_sum; /* of those */
  double greatest_distance;
} spate_centrality_result;

/* Collective. Searches from the query's sources, or from a sample, or else from every vertex that
 * is not avoided. All the query's limits apply. It and the options may be NULL.
 *
 * The result's columns are "vertex" if its rows are sources, "reached", which counts the vertex
 * itself too, and each measure that was asked for, under its name in lower case. A vertex that was
 * no source has -1 or NaN in all but "betweenness". Values add "value_sum". An estimate adds
 * standard errors, as "closeness_error" and "harmonic_error", and its "reached" is estimated too.
 *
 * `edge_scores` adds the table "edges", of "source", "target" and "betweenness". It has a row for
 * each pair of vertices that an allowed edge joins, in stored order. An undirected edge has one,
 * from its lower stored index. */
SPATE_API spate_status spate_centrality(spate_searcher *searcher, const spate_query *query,
                                        const spate_centrality_options *options,
                                        const spate_centrality_result **result);

#endif
