/* From the ranks' lists of names to the graph's. Both calls are collective, and give each name of
 * this rank's list its number in the graph. */
#pragma once

#include "src/graph/graph.h"

spate_status name_vertices_by_lists(spate_graph *graph, const char *const *names, uint64_t count,
                                    uint32_t *vertices);

spate_status name_kinds_by_lists(spate_graph *graph, const char *const *names, uint64_t count,
                                 uint32_t *masks);
