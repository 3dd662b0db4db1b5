/* The calls of a query that has a pattern. */
#pragma once

#include "src/algorithms/multi_source/chunk.h"
#include "src/algorithms/pattern/search.h"

/* matches.c. Collective, after query_take. The search of spate_bfs. */
spate_status pattern_match(spate_searcher *searcher);
extern const struct result_type MATCHES_RESULT;

/* walk.c. Collective, after path_start. The rest of spate_path. */
spate_status pattern_walk(spate_searcher *searcher, stored_index target, bit_id id);

/* Local. A level of the latest search, or NULL past its last. */
const spate_level *pattern_level(const spate_searcher *searcher, uint64_t depth);

/* batches.c. Collective on a group. Fills the chunk's reaches. */
spate_status pattern_reach(struct pattern_search *search, const struct chunk *chunk);
