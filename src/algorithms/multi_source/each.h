#pragma once

#include "src/algorithms/multi_source/multi_source.h"

/* Collective. The searches of spate_search_each, without its table and its last vote. */
spate_status search_from_each(spate_searcher *searcher, const spate_query *given,
                              const spate_each_options *theirs, struct multi_source *multi);
