/* The limits of a search by hops. None changes a result. */
#pragma once

#include "partition/graph/shard.h"

struct search_settings {
  uint32_t queue_capacity;
  uint32_t hub_capacity;
  uint32_t hub_degree;
  uint32_t hub_percent; /* of the arcs: their sources are the hubs of a mixed level */
  uint32_t most_listed_edges;
  uint32_t longest_pulled_row;
  uint32_t window_ids; /* of a push by windows; 0 for none */
  uint32_t burst_levels;
  uint32_t relay_blocks;
  uint32_t relay_capacity; /* ids in a segment */
  uint32_t relay_frontier;
  uint32_t relay_after;     /* this many narrow levels in a row */
  uint32_t record_capacity; /* levels per launch of the resident kernel */
  uint32_t table_mib;       /* the largest Four-Russians table that may be asked for */
};

/* Local. Ranks must plan alike, so all take rank 0's. */
struct search_settings settings_for(const struct device *device, const struct sharded_graph *graph);
