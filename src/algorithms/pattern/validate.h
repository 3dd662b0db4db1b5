/* Checks of a query with a pattern, by plain searches over the input's edges. Rank 0 holds those on
 * its host, and refuses if it has no room. They share only the parser with the searches that they
 * check.
 *
 * All are collective on all ranks, and go by the searcher's latest query. */
#pragma once

#include "src/searcher/searcher.h"

/* Reads the columns "depth" and "parent" as a caller would, so the result must stand. */
spate_status validate_pattern_search(spate_searcher *searcher, const spate_bfs_result *totals);

spate_status validate_pattern_each(spate_searcher *searcher, const spate_each_result *rows);

spate_status validate_pattern_routes(spate_searcher *searcher, const spate_routes_result *routes);

spate_status validate_pattern_path(spate_searcher *searcher, stored_index target,
                                   const spate_path_result *path);

/* For a benchmark, which reads the input once for queries that differ only in their sources. */
struct walk_graph;

spate_status walk_graph_open(spate_searcher *searcher, struct pool *pool, uint64_t searches,
                             struct walk_graph **made);

spate_status walk_graph_check_search(struct walk_graph *graph, const spate_bfs_result *totals);

/* On rank 0. Whether an edge of the vertex can be the first of a walk. */
bool walk_graph_can_start(const struct walk_graph *graph, stored_index vertex);
