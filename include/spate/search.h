/* Searches of a graph that stays resident on the ranks' devices.
 *
 * A searcher keeps its latest result. What a query hands out lasts until the next query on that
 * searcher, and is the same on every rank except for times. */
#ifndef SPATE_SEARCH_H
#define SPATE_SEARCH_H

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
  uint8_t unused[4];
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
  uint64_t resident_bytes; /* of this rank's device memory: the shard, and the kept workspaces */
  uint64_t peak_bytes;     /* the most that loading, the queries and writing have held */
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
  const spate_vertex *stop_at; /* reached but not expanded, even as a source */
  uint64_t stop_count;
  uint32_t allow_mask; /* follow the edges that have one of these kinds; default any */
  uint32_t max_depth;  /* default no limit */
  spate_strategy strategy;
  uint32_t dense_threshold_pct; /* AUTO pulls from this share of vertices; default: weigh edges */
  bool allows_none;             /* stands for a mask of 0 */
  bool sources_only;            /* stands for a greatest depth of 0 */
  bool reproducible;            /* each parent is the valid one of lowest stored index */
  bool validates;               /* check the result against the input; a tree by Graph500's rules */
  uint8_t unused[4];
} spate_query;

#define SPATE_QUERY_INIT                                                                           \
  { .size = sizeof(spate_query) }

typedef struct spate_bfs_result {
  uint64_t reached; /* the sources too */
  uint64_t max_depth;
  uint64_t depth_sum;
  uint64_t exchanged_bytes; /* the size of all all-gathers */
  double seconds;           /* until depths and parents are in device memory, reset included */
  double validation_seconds;
} spate_bfs_result;

/* Collective. The distance to every vertex from the nearest source. */
SPATE_API spate_status spate_bfs(spate_searcher *searcher, const spate_query *query,
                                 const spate_bfs_result **result);

/* Collective. The same, with a column "source" for spate_searcher_read: the nearest source, and of
 * several the one of lowest stored index. Each parent is the lowest of those that lead there. */
SPATE_API spate_status spate_bfs_nearest(spate_searcher *searcher, const spate_query *query,
                                         const spate_bfs_result **result);

/* Collective, but each rank may ask for its own range of the latest search. Either array may be
 * NULL. A source is its own parent, and the unreached have -1 in both. */
SPATE_API spate_status spate_bfs_read(spate_searcher *searcher, spate_vertex first, uint64_t count,
                                      int64_t *depths, spate_vertex *parents);

typedef struct spate_level {
  uint64_t frontier;
  uint64_t programs; /* bit p is set if program p expanded this frontier */
  uint64_t exchanged_bytes;
  double seconds;
  bool pushed; /* a level may do both, and the last may do neither */
  bool pulled;
} spate_level;

/* Local. A level of the latest search, or NULL past its greatest depth. Lasts until the next call
 * for a level. */
SPATE_API const spate_level *spate_bfs_get_level(spate_searcher *searcher, uint64_t depth);

/* Local. "Popcount", say; NULL if no program has that number. */
SPATE_API const char *spate_program_name(unsigned program);

/* Parallel arrays, with an entry for each of the query's sources, in its order. */
typedef struct spate_each_result {
  uint64_t count;
  const spate_vertex *sources;
  const uint64_t *reached;
  const uint64_t *max_depths;
  const uint64_t *depth_sums;
  double seconds;
} spate_each_result;

/* Collective. One search per source. */
SPATE_API spate_status spate_bfs_each(spate_searcher *searcher, const spate_query *query,
                                      const spate_each_result **result);

typedef struct spate_step_result {
  uint64_t count;
  const spate_vertex *vertices; /* ascending */
} spate_step_result;

/* Collective. The vertices exactly one hop from the sources, which may be none. A source is among
 * them only if an edge leads to it. */
SPATE_API spate_status spate_step(spate_searcher *searcher, const spate_query *query,
                                  const spate_step_result **result);

/* Parallel arrays of length + 1 entries, source first. Entry i describes the edge into vertex i;
 * parallel edges count as one, with all their kinds and the least allowed weight. */
typedef struct spate_path_result {
  int64_t length; /* -1 if there is no path */
  const spate_vertex *vertices;
  const uint32_t *kinds; /* NULL if the graph has none */
  const void *unused;
  double seconds;
  /* Bit 0 if an allowed edge of the input runs from vertex i - 1 to vertex i, and bit 1 if one runs
   * back, as far as the searcher follows that way. NULL if the input itself is undirected. */
  const uint8_t *ways;
  double distance;       /* by weight their sum, and else the length; infinite without a path */
  const double *weights; /* NULL if the graph has none */
} spate_path_result;

/* Collective. A shortest path from any source, the same on any ranks and back end. */
SPATE_API spate_status spate_path(spate_searcher *searcher, const spate_query *query,
                                  spate_vertex target, const spate_path_result **result);

typedef struct spate_components_result {
  uint64_t components; /* avoided vertices are in none */
  uint64_t largest;
  double seconds; /* until the labels are in device memory, in stored order */
  double validation_seconds;
} spate_components_result;

/* Collective. Weak components, under the query's kinds and avoided vertices; it may be NULL. Works
 * in any direction, and validates if the query says so. */
SPATE_API spate_status spate_components(spate_searcher *searcher, const spate_query *query,
                                        const spate_components_result **result);

/* Collective. The same for strong components, in which every vertex reaches every other. They are
 * the weak ones if the searcher follows edges both ways. They are read and written alike. */
SPATE_API spate_status spate_strong_components(spate_searcher *searcher, const spate_query *query,
                                               const spate_components_result **result);

/* Local. Each vertex's component, named by its lowest stored index; -1 if it is avoided. Fails on
 * several ranks with `sharded_tables`. */
SPATE_API spate_status spate_components_read(spate_searcher *searcher, spate_vertex first,
                                             uint64_t count, spate_vertex *labels);

/* Collective, but each rank may ask for its own range of vertices. A column of the latest result,
 * by the name that it is written under: "depth", "parent" or "component". Vertices are stored
 * indices, and none is -1. */
SPATE_API spate_status spate_searcher_read(spate_searcher *searcher, const char *column,
                                           spate_vertex first, uint64_t count, int64_t *values);

/* The same for a column of real numbers, such as a weighted search's "distance". */
SPATE_API spate_status spate_searcher_read_reals(spate_searcher *searcher, const char *column,
                                                 spate_vertex first, uint64_t count,
                                                 double *values);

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
