/* The searchers that `spate run` keeps resident: one for each direction and count of graph shards
 * that its lines ask for, as far as there is room. All calls are collective. */
#pragma once

#include "spate.h"

enum { MOST_SEARCHERS = 8 };

/* Starts as all zeros. */
struct searchers {
  spate_searcher *items[MOST_SEARCHERS]; /* the latest used first */
  size_t count;
};

/* Finds or loads one, and may free others for it. Its peaks and times start anew. The fewest shards
 * are here the fewest that have room beside the resident searchers. */
spate_status searchers_lend(struct searchers *searchers, spate_graph *graph,
                            spate_searcher_options options, spate_searcher **searcher);

/* Frees all but the one last lent, if that is given. Says whether there were any. */
bool searchers_free_others(struct searchers *searchers, const spate_searcher *lent);
