#include "src/traverse/copies.h"

#include <inttypes.h>

#include "partition/graph/shared_source.h"
#include "src/traverse/fit.h"

/* What is known without a sweep errs on the large side, so a first "no" is looked into. */
static spate_status find_fewest_shards(spate_searcher *searcher, job_bytes job, uint64_t *shards) {
  SCOPED_POOL(scratch);
  uint32_t ranks = (uint32_t)searcher->team->size;
  struct graph_shape shape;
  uint64_t room;
  uint64_t needed;
  *shards = 1;
  if (ranks == 1)
    return SPATE_OK;
  TRY(device_room(searcher->device, &room));
  TRY(team_reduce(searcher->team, &room, 1, MPI_UINT64_T, MPI_MIN));
  TRY(estimate_shape(searcher->graph, searcher->direction, &shape));
  TRY(job(searcher->team, &shape, 1, &needed));
  if (needed > room && shape.arcs * sizeof(bit_id) / ranks < room)
    TRY(survey_shape(searcher->graph, searcher->direction, &scratch, &shape));
  for (; *shards < ranks; ++*shards) {
    TRY(job(searcher->team, &shape, (uint32_t)*shards, &needed));
    if (ranks % *shards == 0 && needed <= room)
      break;
  }
  return SPATE_OK;
}

/* The graph as a group sees it. Ids that are spread over all ranks are out of its reach, so there
 * its messages give stored indices. */
static spate_status share_graph(spate_searcher *searcher, spate_graph **shared) {
  const spate_graph *graph = searcher->graph;
  TRY(HOST_ARRAY(&searcher->pool, *shared, 1));
  **shared =
      (spate_graph){.context = &searcher->groups.context, .info = graph->info, .is_shared = true};
  if (graph->ids.form == IDS_CONSECUTIVE)
    (*shared)->ids = graph->ids;
  return shared_source_open(&graph->edges, &searcher->groups, &searcher->pool, &(*shared)->edges);
}

spate_status copies_load(spate_searcher *searcher, spate_searcher_options options) {
  uint64_t ranks = (uint64_t)searcher->team->size;
  uint64_t shards = options.graph_shards;
  if (shards >= SPATE_FEWEST_WEIGHTED_SHARDS)
    TRY(find_fewest_shards(
        searcher, shards == SPATE_FEWEST_SHARDS ? search_bytes : weighted_search_bytes, &shards));
  if (ranks % shards)
    return FAIL(SPATE_ERROR_INPUT,
                "%" PRIu64 " graph shards: their number must divide the %" PRIu64 " ranks", shards,
                ranks);
  if (shards == ranks)
    return SPATE_OK;
  spate_graph *shared;
  spate_searcher *copy;
  uint64_t spare_bytes;
  TRY(check_graph_fits(searcher->graph, searcher->direction, (uint32_t)shards, &spare_bytes));
  TRY(groups_open(searcher->context, (uint32_t)shards, &searcher->groups));
  TRY(team_agree(searcher->team, share_graph(searcher, &shared)));
  options.size = sizeof options;
  options.graph_shards = 0;
  TRY(spate_searcher_create(shared, &options, &copy));
  searcher->copy = copy;
  searcher->info = copy->info;
  searcher->sharded.numbering.by_stored = spread_evenly(searcher->team, copy->info.vertices);
  return SPATE_OK;
}
