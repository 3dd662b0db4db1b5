/* A searcher holds a graph on the ranks' devices, and answers queries. Each algorithm declares its
 * calls in a header of its own name.
 *
 * A searcher keeps its latest result. What a query hands out lasts until the next query on that
 * searcher, and is the same on every rank except for times. */
#ifndef SPATE_SEARCHER_H
#define SPATE_SEARCHER_H

#include "spate/graph.h"

typedef struct spate_searcher spate_searcher;

typedef enum spate_direction {
  SPATE_DIRECTION_FORWARD = 0,
  SPATE_DIRECTION_REVERSE = 1,
  SPATE_DIRECTION_UNDIRECTED = 2,
} spate_direction;

typedef struct spate_searcher_options {
  size_t size;
  spate_direction direction;
  /* Refuse the graph if it would send rows to host memory, for a caller that would rather free
   * another searcher. */
  bool no_host_rows;
  uint8_t unused[3];
  /* The ranks that share one copy of the graph; default all. Their number divides that of all
   * ranks. A searcher with several copies divides jobs of many searches among them, and refuses
   * other queries. Freeing it is collective. */
  uint64_t graph_shards;
} spate_searcher_options;

/* For `graph_shards`: the fewest ranks that hold the graph; or that and a search by its weights. */
#define SPATE_FEWEST_SHARDS UINT64_MAX
#define SPATE_FEWEST_WEIGHTED_SHARDS (UINT64_MAX - 1)

#define SPATE_SEARCHER_OPTIONS_INIT                                                                \
  { .size = sizeof(spate_searcher_options) }

typedef struct spate_searcher_info {
  uint64_t vertices;
  uint64_t arcs; /* distinct, in the loaded direction: an undirected edge is two, and a loop one */
  uint64_t largest_shard_arcs;
  uint64_t resident_bytes; /* this rank's shard, with its rows on the host, and kept workspaces */
  uint64_t peak_bytes;     /* of the device, that loading, the queries and writing have held */
  double load_seconds;
  uint64_t graph_shards;
  /* In the latest job of many searches: the longest that a copy worked, over the mean. */
  double busiest_group;
  double
      weights_seconds; /* all that queries by weight have spent on loading weights and workspace */
} spate_searcher_info;

/* Collective. Partitions the graph and builds this rank's shard. The graph must outlive it. */
SPATE_API spate_status spate_searcher_create(spate_graph *graph,
                                             const spate_searcher_options *options,
                                             spate_searcher **searcher);

/* Local. Accepts NULL. */
SPATE_API void spate_searcher_free(spate_searcher *searcher);

/* Local. Lives as long as the searcher. */
SPATE_API const spate_searcher_info *spate_searcher_get_info(const spate_searcher *searcher);

typedef enum spate_strategy {
  SPATE_STRATEGY_AUTO = 0,
  SPATE_STRATEGY_QUEUE = 1,
  SPATE_STRATEGY_DENSE = 2,
  SPATE_STRATEGY_FOUR_RUSSIANS = 3, /* its table takes about 4 bytes per pair of vertices */
} spate_strategy;

/* Lists hold stored indices, in any order and with any repeats. */
typedef struct spate_query {
  size_t size;
  const spate_vertex *sources;
  uint64_t source_count;
  const spate_vertex *avoid; /* removed from the graph; none may be a source */
  uint64_t avoid_count;
  const spate_vertex *stop_at; /* reached but not expanded; by default even as a source */
  uint64_t stop_count;
  uint32_t allow_mask; /* follow the edges that have one of these kinds; default any */
  uint32_t max_depth;  /* default no limit */
  spate_strategy strategy;
  uint32_t dense_threshold_pct; /* AUTO pulls from this share of vertices; default: weigh edges */
  bool allows_none;             /* stands for a mask of 0 */
  bool sources_only;            /* stands for a greatest depth of 0 */
  bool reproducible;            /* each parent is the valid one of lowest stored index */
  bool validates;               /* check the result against the input; a tree by Graph500's rules */
  bool leaves_stops;            /* a search goes on from its own sources, even those of `stop_at` */
  bool inverts_pattern;         /* as a reverse searcher does by itself: follow ^(pattern) */
  uint8_t unused[2];
  /* In place of a mask, for any number of kinds: a text as for spate_graph_find_kinds, or else a
   * list of their numbers. */
  const char *allow;
  const uint32_t *allow_kinds;
  uint64_t allow_count;
  const char *pattern; /* follow only walks that match this SPARQL property path */
} spate_query;

#define SPATE_QUERY_INIT                                                                           \
  { .size = sizeof(spate_query) }

typedef struct spate_write_options {
  size_t size;
  bool reached_only;
  uint8_t unused[7];
} spate_write_options;

#define SPATE_WRITE_OPTIONS_INIT                                                                   \
  { .size = sizeof(spate_write_options) }

/* Collective. Writes the latest result, of any query but a step, with the user's ids: as HDF5 or
 * TSV, by the path's ending. */
SPATE_API spate_status spate_searcher_write(spate_searcher *searcher, const char *path,
                                            const spate_write_options *options);

typedef struct spate_plan_cache_info {
  uint64_t entries;
  uint64_t hits;
  uint64_t misses;
  uint64_t evictions;
  uint64_t graphs;       /* of the entries, the launch graphs */
  double making_seconds; /* that the misses took */
  double saved_seconds;  /* for each hit, what its entry had taken to make */
} spate_plan_cache_info;

/* Local. This rank's plan cache, which all searchers of a context share. */
SPATE_API const spate_plan_cache_info *
spate_searcher_get_plan_cache(const spate_searcher *searcher);

#endif
