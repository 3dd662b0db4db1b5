#include "src/traverse/copies.h"

#include <inttypes.h>

#include "partition/graph/shared_source.h"

/* Generous: two sorted copies with their kinds, and the tables of a search. */
enum { BYTES_PER_ENTRY = 40, BYTES_PER_VERTEX = 128 };

static spate_status find_fewest_shards(spate_searcher *searcher, uint64_t *shards) {
  const struct edge_source *edges = &searcher->graph->edges;
  uint64_t ranks = (uint64_t)searcher->team->size;
  uint64_t entries = edges->local_count;
  uint64_t room;
  TRY(device_room(searcher->device, &room));
  TRY(team_reduce(searcher->team, &room, 1, MPI_UINT64_T, MPI_MIN));
  TRY(team_sum(searcher->team, &entries));
  uint64_t bytes = entries * BYTES_PER_ENTRY + (uint64_t)edges->vertex_count * BYTES_PER_VERTEX;
  for (*shards = 1; *shards < ranks && (ranks % *shards || bytes / *shards > room);)
    ++*shards;
  return SPATE_OK;
}

/* The graph as a group sees it. Ids that are spread over all ranks are out of its reach, so there
 * its messages give stored indices. */
static spate_status share_graph(spate_searcher *searcher, spate_graph **shared) {
  const spate_graph *graph = searcher->graph;
  TRY(HOST_ARRAY(&searcher->pool, *shared, 1));
  **shared = (spate_graph){.context = &searcher->groups.context, .info = graph->info};
  if (graph->ids.form == IDS_CONSECUTIVE)
    (*shared)->ids = graph->ids;
  return shared_source_open(&graph->edges, &searcher->groups, &searcher->pool, &(*shared)->edges);
}

spate_status copies_load(spate_searcher *searcher, spate_searcher_options options) {
  uint64_t ranks = (uint64_t)searcher->team->size;
  uint64_t shards = options.graph_shards;
  if (shards == SPATE_FEWEST_SHARDS)
    TRY(find_fewest_shards(searcher, &shards));
  if (ranks % shards)
    return FAIL(SPATE_ERROR_INPUT,
                "%" PRIu64 " graph shards: their number must divide the %" PRIu64 " ranks", shards,
                ranks);
  if (shards == ranks)
    return SPATE_OK;
  spate_graph *shared;
  spate_searcher *copy;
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
