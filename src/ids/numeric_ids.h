/* From numeric ids to stored indices, in ascending order over all ranks. All calls are collective
 * unless marked. */
#pragma once

#include "io/edge_list.h"
#include "src/graph/graph.h"

/* Both ends of the edges, and the lone vertices. */
enum { LONE_RUN = 2, ID_RUNS };

/* This rank's ids, with any repeats. They are read several times, a piece at a time. */
struct id_runs {
  uint64_t counts[ID_RUNS];
  spate_status (*read)(void *state, int run, uint64_t first, uint64_t count, int64_t *ids);
  void *state;
  /* Optional: where each run's stored indices go. That may be where `read` finds it. */
  uint32_t *indices[ID_RUNS];
  bool reads_in_threads; /* several may call `read` at once; what fails there is read again */
};

struct id_map {
  struct vertex_ids *ids;
  uint64_t count;
  int64_t least;
  int64_t greatest;
  /* For ids that lie close together, all ranks have a bit for each, and the count of bits before
   * each word. */
  uint64_t span;
  uint32_t *marks;
  uint32_t *before;
};

/* Gives `ids` its slab, from the graph's pool. The map's own arrays come from `pool`. */
spate_status id_map_make(spate_graph *graph, const struct id_runs *runs, struct vertex_ids *ids,
                         struct pool *pool, struct id_map *map);

/* Local, and the same on all ranks. If not, id_map_translate is local too. */
static inline bool id_map_asks_peers(const struct id_map *map) {
  return !map->marks && ids_are_spread(map->ids);
}

/* An id that is not in the map gives NO_VERTEX. */
spate_status id_map_translate(const struct id_map *map, const int64_t *ids, uint64_t count,
                              uint32_t *indices);

/* Turns the list's numeric ids into stored indices, and gives the graph its ids. */
spate_status number_vertices(spate_graph *graph, struct edge_list *list, uint32_t *vertex_count);

struct id_piece {
  int run;
  uint64_t first;
  uint64_t count;
  int64_t *ids; /* may be overwritten */
};

/* Local. Whether these ids alone rule out the bitmap. */
bool ids_lie_far_apart(const struct id_piece *sample, uint64_t ids_per_rank);

/* The rest is for far_ids.c. */

/* Fewer ids than this are not worth waking the threads. */
enum { FEW_IDS = 1 << 13 };

/* Visits as many pieces on all ranks, so some may be empty. */
spate_status id_runs_visit(struct team *team, const struct id_runs *runs,
                           spate_status (*visit)(const struct id_piece *piece, void *user),
                           void *user);

/* Local. Refuses too many vertices. */
spate_status check_vertex_count(spate_graph *graph, uint64_t count);

/* Fills `map->ids` and `map->count`, given the range. On one rank, also the runs' indices. */
spate_status number_far_ids(spate_graph *graph, const struct id_runs *runs, struct id_map *map);
