/* A searcher's tuning. The environment can set each value, and none changes a result. */
#ifndef SRC_TRAVERSE_SETTINGS_H
#define SRC_TRAVERSE_SETTINGS_H

#include "partition/graph/shard.h"

struct search_settings {
  uint32_t queue_capacity;
  uint32_t hub_capacity;
  uint32_t hub_degree;
  uint32_t hub_percent; /* of the arcs: their sources are the hubs of a mixed level */
  uint32_t push_cost;   /* per edge and per bitset word, in tenths of a probe */
  uint32_t word_cost;
  uint32_t most_listed_edges;
  uint32_t longest_pulled_row;
  uint32_t burst_blocks;
  uint32_t burst_levels;
  uint32_t burst_frontier;
  uint32_t relay_blocks;
  uint32_t relay_capacity; /* ids in a segment */
  uint32_t relay_frontier;
  uint32_t relay_after;     /* this many narrow levels in a row */
  uint32_t record_capacity; /* levels per launch of the resident kernel */
  uint32_t table_mib;       /* the largest Four-Russians table that may be asked for */
};

/* Collective. Rank 0's values hold for all, as every rank must plan alike. */
spate_status settings_read(spate_context *context, const struct sharded_graph *graph,
                           struct search_settings *settings);

#endif
