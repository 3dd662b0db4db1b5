/* Every vertex's closeness and harmonic centrality, from the searches of a sample. */
#pragma once

#include "src/algorithms/multi_source/multi_source.h"

struct scores {
  spate_vertex vertex;
  int64_t reached;
  int64_t hops; /* the eccentricity, unless it is by weight */
  double eccentricity;
  double closeness;
  double harmonic;
  double betweenness;
  double value_sum;
  double closeness_error;
  double harmonic_error;
};

/* Collective. `sample` has ascending sources, and is not yet run. Fills those of this rank's rows,
 * its team_share of the vertices, that are not avoided. */
spate_status estimate_scores(const struct multi_source *sample, struct scores *rows,
                             double *seconds);
