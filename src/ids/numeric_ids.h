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

struct mark_word {
  uint32_t bits;
  uint32_t before; /* the count of bits in earlier words */
};

struct id_map {
  struct vertex_ids *ids;
  uint64_t count;
  int64_t least;
  int64_t greatest;
  /* For ids that lie close together, all ranks have a bit for each. */
  uint64_t span;
  struct mark_word *marks;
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

/* Fewer ids than FEW_IDS are not worth waking the threads. Each takes a group at a time. */
enum { FEW_IDS = 1 << 17, GROUP_IDS = 1 << 11, LOOK_AHEAD_IDS = 32 };

/* Visits as many pieces on all ranks, so some may be empty. If the visits are `in_groups`, a
 * piece's ids may be NULL, for id_piece_share to read. */
spate_status id_runs_visit(struct team *team, const struct id_runs *runs, bool in_groups,
                           spate_status (*visit)(const struct id_piece *piece, void *user),
                           void *user);

/* Local. Visits the piece on all threads, in groups. */
typedef void (*group_visit)(const struct id_piece *group, void *user);
spate_status id_piece_share(const struct id_runs *runs, const struct id_piece *piece,
                            group_visit visit, void *user);

/* Local. Refuses too many vertices. */
spate_status check_vertex_count(spate_graph *graph, uint64_t count);

/* Fills `map->ids` and `map->count`, given the range. On one rank, also the runs' indices. */
spate_status number_far_ids(spate_graph *graph, const struct id_runs *runs, struct id_map *map);
