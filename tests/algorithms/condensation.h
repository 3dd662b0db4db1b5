/* What can be added to components, against plain answers. Both are collective, after a search that
 * found these labels. */
#pragma once

#include "src/graph/edge_rows.h"
#include "tests/algorithms/oracle.h"

/* The order and the graph of the components. */
void check_condensation(spate_searcher *searcher, const struct plain_graph *graph,
                        const spate_query *query, const spate_vertex *labels);
void check_sizes(spate_searcher *searcher, const spate_vertex *labels);

/* All rows of a derived graph whose ids are numbers, with those in place of its stored indices. */
struct listed_edges {
  uint32_t vertices;
  int64_t *ids;
  struct edge_row *rows;
  uint64_t count;
};

struct listed_edges list_derived(spate_graph *graph);
