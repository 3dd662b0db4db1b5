/* Breadth-first search: depths, single steps and paths, all counted in edges. */
#ifndef SPATE_BFS_H
#define SPATE_BFS_H

#include "spate/searcher.h"

typedef struct spate_bfs_result {
  uint64_t reached; /* the sources too */
  uint64_t max_depth;
  uint64_t depth_sum;
  uint64_t exchanged_bytes; /* the size of all all-gathers */
  double seconds;           /* until depths and parents are in device memory, reset included */
  double validation_seconds;
} spate_bfs_result;

/* Collective. The distance to every vertex from the nearest source. The result's columns are
 * "depth" and "parent". A source is its own parent, and the unreached have -1 in both. */
SPATE_API spate_status spate_bfs(spate_searcher *searcher, const spate_query *query,
                                 const spate_bfs_result **result);

/* Collective. The same, with a column "source": the nearest source, and of
 * several the one of lowest stored index. Each parent is the lowest of those that lead there. */
SPATE_API spate_status spate_bfs_nearest(spate_searcher *searcher, const spate_query *query,
                                         const spate_bfs_result **result);

/* Collective. spate_searcher_read of "depth" and of "parent". Either array may be NULL. */
SPATE_API spate_status spate_bfs_read(spate_searcher *searcher, spate_vertex first, uint64_t count,
                                      int64_t *depths, spate_vertex *parents);

/* Parallel arrays, by ascending vertex. */
typedef struct spate_reached_rows {
  uint64_t count;
  const spate_vertex *vertices;
  const int64_t *depths;
  const spate_vertex *parents;
  const spate_vertex *sources; /* after spate_bfs_nearest, and else NULL */
} spate_reached_rows;

/* Collective. The reached vertices of this rank's slab. After a small search on one rank, by a
 * pattern or to a greatest depth, this takes no pass over the others. */
SPATE_API spate_status spate_bfs_list_reached(spate_searcher *searcher, spate_reached_rows *rows);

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
  const uint32_t *kinds; /* masks; NULL if the graph has no kinds, or over SPATE_MASK_KINDS */
  double seconds;
  /* Bit 0 if an allowed edge of the input runs from vertex i - 1 to vertex i, and bit 1 if one runs
   * back, as far as the searcher follows that way. NULL if the input itself is undirected. */
  const uint8_t *ways;
  double distance;       /* by weight their sum, and else the length; infinite without a path */
  const double *weights; /* NULL if the graph has none */
  /* For any number of kinds, and NULL for none: entry i has those of `kind_numbers` from
   * kind_starts[i] up to kind_starts[i + 1], ascending. */
  const uint64_t *kind_starts;
  const uint32_t *kind_numbers;
} spate_path_result;

/* Collective. A shortest path from any source, the same on any ranks and back end. */
SPATE_API spate_status spate_path(spate_searcher *searcher, const spate_query *query,
                                  spate_vertex target, const spate_path_result **result);

#endif
