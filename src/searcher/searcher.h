/* The inside of a spate_searcher: resident shards, and what any algorithm needs around them.
 *
 * A public call starts with query_take, asks for its workspace if it has one, leaves what it found
 * in the result, and ends with result_finish. */
#pragma once

#include <math.h>

#include "kernels/shard/row_operation.h"
#include "partition/graph/edge_reader.h"
#include "partition/graph/shard.h"
#include "partition/ranks/groups.h"
#include "spate.h"
#include "src/graph/graph.h"
#include "src/searcher/classes.h"
#include "src/searcher/query.h"
#include "src/searcher/result.h"
#include "src/searcher/weights.h"
#include "src/searcher/workspaces.h"

struct spate_searcher {
  struct pool pool; /* holds the searcher itself */
  spate_context *context;
  spate_graph *graph;
  struct team *team;
  struct device *device;
  struct exchange *exchange;
  spate_direction direction;
  spate_searcher_info info;
  struct sharded_graph sharded;
  struct weighted_graph weights; /* of the query, after query_weights */
  uint64_t others_bytes;         /* what the device held before loading */
  uint64_t spilled_percent;      /* of a shard's arcs, at most; kept up by workspaces.c */
  void *marks[2];                /* for timing a query */
  /* Searches use the peer exchange; simulated shards then run at once. It starts as the context
   * says, and may be changed before the first query. */
  bool between_peers;

  struct workspaces workspaces;
  uint64_t queries;       /* so far */
  struct mask_count mask; /* the query's */
  struct mask_count counted_masks[MOST_WORKSPACES];
  uint64_t counted; /* so far; the oldest make way */
  struct classes classes;
  uint32_t *id_sets[2]; /* the filter's `avoided` and `stopped`, kept between queries */
  struct query query;
  struct result result;
  struct stored_csr *sorted_edges; /* for small subgraphs with weights */
  struct buffer picked;            /* for writing few rows */
  struct buffer staging;           /* for exports between the host and a GPU */

  /* If groups of ranks each hold a copy of the graph (jobs.h), this searcher has only the checked
   * query, the result and `sharded.numbering.by_stored`. All else is in that of its group. */
  spate_searcher *copy; /* or this one itself */
  struct groups groups;
};

/* Collective on a group. Ends a stretch of work on the copy, before the next vote of all ranks. */
static inline spate_status finish_in_group(spate_searcher *searcher, spate_status status) {
  return searcher->copy == searcher ? status : team_finish(searcher->copy->team, status);
}

/* Collective. spate_searcher_create, where a lone rank may hold the shards of `simulated_ranks`. */
spate_status searcher_create(spate_graph *graph, const spate_searcher_options *given,
                             uint32_t simulated_ranks, spate_searcher **searcher);

/* Local. What a ROW_OPERATION needs, if it takes each row once. */
spate_status piece_queue_equip(spate_searcher *searcher, struct pool *pool,
                               struct piece_queue *queue);

/* The query's mask, as far as the graph's edges can tell one from another. */
static inline uint32_t query_kinds(const spate_searcher *searcher) {
  return searcher->query.filter.allow_mask &
         (searcher->graph->edges.has_kinds ? UINT32_MAX : DEFAULT_KIND);
}

/* The graph's edges, of which a reader then gives only those that the query allows. */
static inline struct edge_source query_edges(const spate_searcher *searcher) {
  struct edge_source edges = searcher->graph->edges;
  edges.filter = searcher->query.entries;
  return edges;
}

/* Collective. */
static inline spate_status query_reader_open(struct edge_reader *reader, struct pool *pool,
                                             const spate_searcher *searcher, unsigned flags) {
  const struct edge_source edges = query_edges(searcher);
  return edge_reader_open(reader, pool, searcher->context, &edges, flags);
}

static inline uint64_t own_spilled_percent(const spate_searcher *searcher) {
  const struct shard_view *shard = searcher->sharded.shards;
  return shard ? (uint64_t)ceilf(100 * spilled_share(searcher->device, shard->by_destination.ids))
               : 0;
}

/* A lone rank has one only if it was asked for. */
static inline bool has_exchange(const spate_searcher *searcher) {
  return searcher->context->info.exchange != SPATE_EXCHANGE_NONE;
}

static inline void searcher_note_peak(spate_searcher *searcher) {
  uint64_t peak = searcher->device->peak_bytes;
  searcher->info.peak_bytes =
      max_u64(searcher->info.peak_bytes, peak - min_u64(peak, searcher->others_bytes));
}

/* Local. The seconds between the searcher's marks, after a wait. */
static inline double searcher_seconds(const spate_searcher *searcher) {
  struct device *device = searcher->device;
  return device->memory->seconds_between(device, searcher->marks[0], searcher->marks[1]);
}

static inline void searcher_mark(const spate_searcher *searcher, int which) {
  searcher->device->memory->set_mark(searcher->device, searcher->marks[which]);
}

/* A shard's rows are by destination. */
static inline enum arc_form form_of_direction(spate_direction direction) {
  static const enum arc_form forms[] = {ROW_IS_TARGET, ROW_IS_SOURCE, ROW_IS_EITHER};
  return forms[direction];
}

/* Which ways the searcher follows an entry of its input. */
static inline bool follows_forwards(const spate_searcher *searcher) {
  return searcher->direction != SPATE_DIRECTION_REVERSE ||
         searcher->graph->edges.symmetry != EDGES_DIRECTED;
}

static inline bool follows_backwards(const spate_searcher *searcher) {
  enum edge_symmetry symmetry = searcher->graph->edges.symmetry;
  return symmetry == EDGES_MIRRORED ||
         (symmetry == EDGES_DIRECTED && searcher->direction != SPATE_DIRECTION_FORWARD);
}
