#include "src/algorithms/routes/host_rows.h"

#include "base/host.h"
#include "partition/ranks/device_arrays.h"

enum { BYTES_PER_ARC = 12 };

/* `pointer` is the address of an optional array of `count` items, which all shards have or lack. */
static spate_status bring_shards(spate_searcher *copy, struct pool *pool, void *pointer,
                                 size_t item_size, uint64_t count) {
  TRY(device_bring_to_host(copy->device, pool, pointer, count * item_size));
  if (copy->team->size == 1)
    return SPATE_OK;
  void *own;
  void *all;
  memcpy(&own, pointer, sizeof own);
  count = own ? count : 0;
  TRY(team_collect(copy->team, own, item_size, pool, &all, &count));
  all = count ? all : NULL;
  memcpy(pointer, &all, sizeof all);
  return SPATE_OK;
}

static spate_status join_offsets(struct team *team, uint64_t arcs, struct pool *pool,
                                 struct host_rows *host) {
  SCOPED_POOL(scratch);
  uint64_t count = host->layout.slice_words * 32ULL + (team->rank == team->size - 1);
  uint64_t before;
  uint64_t *offsets;
  TRY(team_prefix(team, arcs, &before, &(uint64_t){0}));
  TRY(HOST_ARRAY(&scratch, offsets, count));
  for (uint64_t i = 0; i < count; i++)
    offsets[i] = before + rows_offset(&host->rows.bounds, (uint32_t)min_u64(i, host->layout.owned));
  host->rows.bounds.narrow_offsets = NULL;
  return team_collect(team, offsets, sizeof *offsets, pool, (void *)&host->rows.bounds.wide_offsets,
                      &count);
}

/* Rows that are joined must name their vertices by id. */
static spate_status join_weighted_arcs(spate_searcher *copy, struct pool *pool,
                                       const struct weighted_arc **arcs) {
  SCOPED_POOL(scratch);
  struct ghosts ghosts = copy->weights.plan.ghosts;
  uint64_t count = copy->weights.view.arcs;
  struct weighted_arc *named;
  TRY(HOST_ARRAY(&scratch, named, count));
  TRY(device_download(copy->device, named, *arcs, count * sizeof *named));
  TRY(device_bring_to_host(copy->device, &scratch, (void *)&ghosts.ids,
                           ghosts.count * sizeof *ghosts.ids));
  for (uint64_t arc = 0; arc < count; arc++)
    named[arc].id = id_of_local(&ghosts, named[arc].id);
  return team_collect(copy->team, named, sizeof *named, pool, (void *)arcs, &count);
}

#define BRING(array, count) TRY(BRING_TO_HOST(copy->device, pool, array, count))
#define BRING_ARCS(array) TRY(bring_shards(copy, pool, (void *)&(array), sizeof *(array), arcs))

spate_status host_rows_bring(spate_searcher *copy, bool weighted, uint64_t bytes_per_id,
                             struct pool *pool, struct host_rows *host) {
  struct team *team = copy->team;
  const struct weighted_view *view = &copy->weights.view;
  struct shard_view shard = query_shard(copy, 0);
  uint64_t ids = shard.layout.words * 32ULL;
  uint64_t arcs = weighted ? view->arcs : shard.arcs;
  uint64_t copied = team->size > 1 || copy->device->is_gpu ? BYTES_PER_ARC * arcs : 0;
  TRY(team_sum(team, &copied));
  uint64_t needed = copied + (bytes_per_id + sizeof(uint64_t)) * ids;
  uint64_t room =
      host_free_bytes("", divide_up((uint64_t)copy->context->node_ranks, (uint64_t)team->size));
  TRY(team_broadcast(team, &room, sizeof room, 0));
  if (needed > room)
    return SPATE_OK;
  *host = (struct host_rows){team->rank == 0, room - needed, shard.layout,
                             weighted ? view->by_destination
                                      : (struct weighted_rows){shard.by_destination},
                             copy->query.filter};
  BRING(host->filter.stopped, ids / 32);
  BRING(host->rows.bounds.narrow_offsets, shard.layout.owned + 1ULL);
  BRING(host->rows.bounds.wide_offsets, shard.layout.owned + 1ULL);
  BRING_ARCS(host->rows.bounds.ids);
  BRING_ARCS(host->rows.bounds.kinds);
  if (weighted && team->size > 1)
    TRY(join_weighted_arcs(copy, pool, &host->rows.arcs));
  else
    BRING_ARCS(host->rows.arcs);
  BRING_ARCS(host->rows.lower);
  return team->size > 1 ? join_offsets(team, arcs, pool, host) : SPATE_OK;
}
