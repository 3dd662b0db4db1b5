/* A number for each edge of the input, from those of the arcs. */
#pragma once

#include "src/searcher/searcher.h"

/* Collective. A device array of zeros, with one for each of the copy's weighted arcs. */
spate_status arc_scores_start(spate_searcher *searcher, struct pool *pool, double **arc_scores);

/* Collective. Adds up those of all groups, of parallel arcs and of an undirected edge's two ways.
 * Makes a table of the result with the columns source, target and `heading`. */
spate_status edge_table_make(spate_searcher *searcher, double *arc_scores, double factor,
                             const char *heading, struct side_table *table);
