/* A path as a searcher's result, by hops or by weight. */
#pragma once

#include "kernels/shard/path.h"
#include "src/searcher/searcher.h"

extern const struct result_type PATH_RESULT;

static inline spate_path_result *path_of(spate_searcher *searcher) {
  return searcher->result.state;
}

/* Whether the input's edges have directions, which the result then shows. */
static inline bool has_ways(const spate_searcher *searcher) {
  return searcher->graph->edges.symmetry == EDGES_DIRECTED || searcher->graph->edges.was_directed;
}

/* Collective, after query_take. Starts the result as no path, and gives the target's id, which is
 * NO_VERTEX if it is isolated. */
spate_status path_start(spate_searcher *searcher, spate_vertex target, bit_id *id);

/* On the host of every rank, from the source on. */
struct path {
  stored_index *vertices;
  uint32_t length;
  /* Both optional, for a walk. Entry i says that the step into vertex i goes against the shard's
   * arc; and `takes` says which of that arc's kinds the step has. */
  const uint8_t *against;
  bool (*takes)(void *user, uint32_t step, uint32_t kind);
  void *user;
};

/* Collective. The path to a reached vertex of the table. */
spate_status path_trace(spate_searcher *searcher, const struct parent_table *table, uint32_t target,
                        struct pool *pool, struct path *path);

/* Collective. Adds ways and weights to the steps, which are on the device. */
typedef spate_status (*step_finder)(void *user, struct path path, const struct path_steps *steps);

/* Collective. Makes the result, whose distance is then the length. Without `find`, or where that
 * finds no way, an edge runs as the searcher follows it. */
spate_status path_describe(spate_searcher *searcher, struct path path, bool has_weights,
                           step_finder find, void *user);

/* A step_finder that sweeps the input. Its `user` is the searcher. */
spate_status sweep_for_steps(void *user, struct path path, const struct path_steps *found);

/* Collective. path_describe with the input's weights, which calls `find` only if the shards cannot
 * tell all. */
spate_status describe_by_hops(spate_searcher *searcher, struct path path, step_finder find,
                              void *user);

/* Collective. */
static inline spate_status describe_walk(spate_searcher *searcher, struct path path) {
  return describe_by_hops(searcher, path, sweep_for_steps, searcher);
}
