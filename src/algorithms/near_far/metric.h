/* What a job of many searches adds up along a path, and how far it goes. */
#pragma once

#include "src/searcher/searcher.h"

struct metric {
  bool weighted;
  bool single;
  spate_sssp_options options; /* by weight */
  uint64_t limit;             /* after metric_load: in hops, or by weight as a distance_key */
};

/* Local, after query_take_for_jobs. `weighted` is NULL for hops. The next vote compares it. */
spate_status metric_adopt(spate_searcher *searcher, const spate_sssp_options *weighted,
                          struct metric *metric);

/* Collective. Loads the weights into every copy of the graph. */
spate_status metric_load(spate_searcher *searcher, struct metric *metric);

/* Collective. The same metric, but hops become weights of 1, for the rest of the query. */
spate_status metric_with_weights(spate_searcher *searcher, const struct metric *given,
                                 struct metric *metric);

/* Local. The greatest distance that counts, as a number. */
double metric_limit(const struct metric *metric);
bool metric_has_limit(const struct metric *metric);

/* Local, after metric_load. Whether a sum of weights might not be finite, with room to add up two
 * paths. */
bool sums_may_overflow(const spate_searcher *copy, const struct metric *metric);
