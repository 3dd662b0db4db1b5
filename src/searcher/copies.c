#include "src/searcher/copies.h"

#include <inttypes.h>

#include "partition/graph/shared_source.h"
#include "partition/ranks/all_to_all.h"
#include "src/searcher/fit.h"

/* Each group makes its own connections, which take memory. */
static spate_status open_groups(spate_searcher *searcher, const struct graph_shape *shape,
                                uint64_t shards) {
  spate_context *own = &searcher->groups.context;
  TRY(groups_open(searcher->context, (uint32_t)shards, &searcher->groups));
  spate_status status = all_to_all_connect(own, shape->vertices + shape->arcs);
  return team_agree(searcher->team, team_finish(&own->team, status));
}

/* Leaves their groups open, unless all ranks are needed. What is known without a sweep errs on the
 * large side, so a first "no" is looked into. */
static spate_status find_fewest_shards(spate_searcher *searcher, dry_job job,
                                       struct graph_shape shape, uint64_t *shards) {
  SCOPED_POOL(scratch);
  uint32_t ranks = (uint32_t)searcher->team->size;
  uint64_t room;
  uint64_t needed;
  *shards = 1;
  if (ranks == 1)
    return SPATE_OK;
  TRY(job_bytes(searcher->team, &shape, 1, job, &needed));
  TRY(measure_room(searcher->context, &shape, 1, needed, &room));
  if (needed > room && shape.arcs * sizeof(bit_id) / ranks < room)
    TRY(measure_shape(searcher->graph, searcher->direction, &scratch, &shape));
  for (; *shards < ranks; ++*shards) {
    TRY(job_bytes(searcher->team, &shape, (uint32_t)*shards, job, &needed));
    if (ranks % *shards || needed > room)
      continue;
    uint64_t left;
    TRY(open_groups(searcher, &shape, *shards));
    TRY(measure_room(searcher->context, &shape, (uint32_t)*shards, needed, &left));
    if (needed <= left)
      break;
    groups_close(&searcher->groups);
  }
  return SPATE_OK;
}

static spate_status share_graph(spate_searcher *searcher, spate_graph **shared) {
  const spate_graph *graph = searcher->graph;
  TRY(HOST_ARRAY(&searcher->pool, *shared, 1));
  **shared = graph_like(graph, &searcher->groups.context);
  (*shared)->is_shared = true;
  return shared_source_open(&graph->edges, &searcher->groups, &searcher->pool, &(*shared)->edges);
}

spate_status copies_load(spate_searcher *searcher, spate_searcher_options options) {
  uint64_t ranks = (uint64_t)searcher->team->size;
  uint64_t shards = options.graph_shards;
  struct graph_shape shape;
  TRY(estimate_shape(searcher->graph, searcher->direction, &shape));
  if (shards >= SPATE_FEWEST_WEIGHTED_SHARDS)
    TRY(find_fewest_shards(searcher, shards == SPATE_FEWEST_SHARDS ? dry_bfs : dry_sssp, shape,
                           &shards));
  if (ranks % shards)
    return FAIL(SPATE_ERROR_INPUT,
                "%" PRIu64 " graph shards: their number must divide the %" PRIu64 " ranks", shards,
                ranks);
  if (shards == ranks)
    return SPATE_OK;
  spate_graph *shared;
  spate_searcher *copy;
  if (!searcher->groups.everyone)
    TRY(open_groups(searcher, &shape, shards));
  TRY(check_graph_fits(searcher->graph, &options, (uint32_t)shards, &(struct fit){0}));
  TRY(team_agree(searcher->team, share_graph(searcher, &shared)));
  options.size = sizeof options;
  options.graph_shards = 0;
  TRY(spate_searcher_create(shared, &options, &copy));
  searcher->copy = copy;
  searcher->info = copy->info;
  searcher->sharded.numbering.by_stored = spread_evenly(searcher->team, copy->info.vertices);
  return SPATE_OK;
}
