/* Each runs a query on the searcher, and compares all of its result with the oracle's for the
 * graph. All are collective. */
#pragma once

#include "kernels/bfs/level.h"
#include "tests/algorithms/oracle.h"

void check_bfs(spate_searcher *searcher, const struct plain_graph *graph, spate_query query);
void check_step(spate_searcher *searcher, const struct plain_graph *graph, spate_query query);
/* Of 24 sources or more, each rank checks a sample. */
void check_each(spate_searcher *searcher, const struct plain_graph *graph, spate_query query);
/* Under the query's kinds and avoided vertices. */
void check_components(spate_searcher *searcher, const struct plain_graph *graph, spate_query query);
void check_strong(spate_searcher *searcher, const spate_vertex *expected, spate_query query);

/* These look at the latest result. */
void check_vertex_column(spate_searcher *searcher, const char *column,
                         const spate_vertex *expected);
/* In two ranges, which differ between the ranks. NULL if the result has no such column. */
const double *read_column(spate_searcher *searcher, const char *name);
uint64_t levels_with(spate_searcher *searcher, enum program program);

/* Gives the validator of weak or strong components these labels and counts for the latest query. */
spate_status validate_claim(spate_searcher *searcher, bool strong, const stored_index *labels,
                            uint64_t components, uint64_t largest);

/* Checks the kinds and ways of the path's step, and gives the least weight that it may have. */
double check_path_edge(const struct plain_graph *graph, const spate_query *query,
                       const spate_path_result *path, int64_t step);

/* Overwrites a value of the latest result, on the rank that has it. */
void spoil(spate_searcher *searcher, const char *name, int place, uint64_t row, double value);

/* Fails each allocation of a job in turn, on a new searcher, which must then serve again. */
typedef spate_status (*numbered_job)(spate_searcher *searcher, int job);
void check_failed_allocations(spate_context *context, spate_graph *graph, uint64_t shards,
                              numbered_job run_job, int job);
