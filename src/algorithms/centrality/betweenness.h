/* Brandes' betweenness from a survey's sources, which has told how deep their searches go. */
#ifndef SRC_ALGORITHMS_CENTRALITY_BETWEENNESS_H
#define SRC_ALGORITHMS_CENTRALITY_BETWEENNESS_H

#include "src/algorithms/many/survey.h"

/* Collective. Makes the scores of this rank's slab, times `factor`, in the result's device memory.
 * Adds to the seconds. */
spate_status betweenness_score(const struct survey *survey, double factor, double **scores,
                               double *seconds);

#endif
