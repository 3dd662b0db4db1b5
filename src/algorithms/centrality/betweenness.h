/* Brandes' betweenness from a survey's sources, which has told how deep their searches go. */
#pragma once

#include "src/algorithms/multi_source/survey.h"

/* Collective. Makes the scores of this rank's slab, times `factor`, in the result's device memory.
 * Adds to the seconds. */
spate_status betweenness_score(const struct survey *survey, double factor, double **scores,
                               double *seconds);
