/* From the columns of a frame to arrays of edges. All calls are collective. */
#pragma once

#include "io/arrow_column.h"
#include "io/edge_list.h"
#include "src/graph/graph.h"

struct frame {
  struct arrow_column ends[2];
  struct arrow_column kinds;
  struct arrow_column weights;
  struct edge_list
      *listed; /* optional, of the graph's pool: lone vertices, whose names come first */
};

/* `path` is the file whose rows the ranks hold in their order, or NULL. */
spate_status frame_open(struct frame *frame, spate_graph *graph, const spate_frame *given,
                        const char *path, struct pool *pool);

/* Local. Refuses a column that is not as long as the ends. */
spate_status frame_check_rows(const struct frame *frame, const struct arrow_column *column);

/* Gives the graph its ids, and fills in each edge's stored indices. */
spate_status frame_number_ends(const struct frame *frame, spate_graph *graph, uint32_t *ends[2],
                               uint64_t *vertex_count);

/* Local. The distinct values of the kinds, and each edge's place among them. */
spate_status frame_list_relations(const struct frame *frame, struct pool *pool,
                                  struct string_table *relations, uint32_t *places);

/* Also names the column in the graph's info. */
spate_status frame_read_weights(const struct frame *frame, spate_graph *graph, double *weights);
