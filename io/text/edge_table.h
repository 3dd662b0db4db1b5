/* An edge list as a table: which columns hold its ends, kinds, weights and directions. */
#pragma once

#include "io/text/layout.h"
#include "spate/frames.h"

/* Local, as are all. Finds the table without moving the reader. */
spate_status look_at_edge_table(struct team *team, struct line_reader *reader,
                                const spate_import_options *options,
                                const struct text_layout *layout, struct pool *pool,
                                struct text_table **table);

/* Fills the layout, and moves the reader to the data. */
spate_status enter_edge_table(struct text_table *table, struct line_reader *reader,
                              const spate_import_options *options, struct text_layout *layout);

/* The same choice of columns for a table that is no text. */
spate_status find_edge_columns(struct team *team, const spate_table_head *head,
                               const spate_import_options *options, struct text_layout *layout);

/* In directions.c. */

/* Gives ROLE_REVERSE, and for costs ROLE_FORWARD, to the columns that tell an edge's direction. */
void find_direction(struct text_table *table, const spate_import_options *options,
                    struct text_layout *layout);

struct edge_ways {
  bool forward;
  bool backward;
};

static inline struct edge_ways ways_by_costs(double forward, double reverse) {
  return (struct edge_ways){!(forward < 0), reverse >= 0};
}

/* The arcs that a row stands for, from its fields of those two roles. Where the forward cost is
 * also the weight, the backward arc's weight is the reverse cost. */
spate_status edge_ways(const struct text_layout *layout, struct text forward, struct text reverse,
                       struct edge_ways *ways);
