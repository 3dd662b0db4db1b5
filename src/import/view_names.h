/* From the ranks' lists of names to the graph's. All calls are collective, and give each name of
 * this rank's list its number in the graph. */
#pragma once

#include "src/graph/graph.h"

spate_status name_vertices_by_lists(spate_graph *graph, const char *const *names, uint64_t count,
                                    uint32_t *vertices);

/* Takes over a table from the graph's pool. `*vertices` comes from `pool`, or is NULL if each
 * name's place is its number. */
spate_status name_vertices_by_tables(spate_graph *graph, struct string_table *distinct,
                                     struct pool *pool, uint32_t **vertices);

/* Gives the words of entries, which are masks if the kinds are few. */
spate_status name_kinds_by_lists(spate_graph *graph, const char *const *names, uint64_t count,
                                 uint32_t *words);

/* Local. Refuses too many. */
spate_status check_kind_count(uint64_t count);
