/* A small subgraph without weights, from the rows of the resident shards. */
#include <stdlib.h>

#include "partition/ranks/device_arrays.h"
#include "src/algorithms/subgraph/subgraph.h"

/* A probe takes as long as sweeping this many entries. A few are worth it in any case. */
enum { ENTRIES_PER_PROBE = 16, FEW_PROBES = 1 << 12 };

static spate_status list_members(const struct extraction *job, struct pool *pool,
                                 struct members *members) {
  SCOPED_POOL(scratch);
  struct device *device = job->searcher->device;
  uint64_t count = job->kept.count;
  stored_index *vertices;
  bit_id *ids;
  uint64_t *keys;
  TRY(HOST_ARRAY(&scratch, vertices, count));
  TRY(HOST_ARRAY(&scratch, keys, count));
  kept_vertices_list(&job->kept, (struct share){0, count}, vertices);
  TRY(DEVICE_COPY(device, &scratch, ids, vertices, count));
  TRY(find_ids(job->searcher, ids, count, ids));
  TRY(BRING_TO_HOST(device, &scratch, ids, count));
  *members = (struct members){*job->searcher->sharded.shards};
  for (uint64_t i = 0; i < count; i++)
    if (ids[i] != NO_VERTEX)
      keys[members->count++] = (uint64_t)ids[i] << 32 | vertices[i];
  qsort(keys, members->count, sizeof *keys, compare_u64);
  TRY(DEVICE_ZEROS(device, pool, members->probes, members->count + 1));
  TRY(DEVICE_COPY(device, pool, members->keys, keys, members->count));
  return device_wait(device);
}

static spate_status run_probes(struct extraction *job, const struct members *members,
                               uint64_t probes) {
  SCOPED_POOL(scratch);
  const spate_searcher *searcher = job->searcher;
  struct device *device = searcher->device;
  struct probe_rows_args args = {*members, job->device_kinds,
                                 .rows_are_sources = searcher->direction == SPATE_DIRECTION_REVERSE,
                                 .is_symmetric = searcher->sharded.undirected};
  struct edge_batch *found = &args.found;
  TRY(DEVICE_ZEROS(device, &scratch, args.places, probes + 1));
  TWIN(device, probe_rows)(device, &args, probes);
  TRY(device_scan(device, args.places, probes, &found->count));
  TRY(DEVICE_ARRAY(device, &scratch, found->sources, found->count));
  TRY(DEVICE_ARRAY(device, &scratch, found->targets, found->count));
  if (job->derived->edges.kinds)
    TRY(DEVICE_ARRAY(device, &scratch, found->kinds, found->count));
  TWIN(device, probe_rows)(device, &args, probes);
  if (job->derived->symmetry == EDGES_SYMMETRIC)
    job->derived->symmetry = EDGES_MIRRORED;
  return derivation_keep(job->derived, found);
}

spate_status extract_from_shard(struct extraction *job, bool *is_done) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = job->searcher;
  struct members members;
  uint64_t probes;
  TRY(list_members(job, &scratch, &members));
  FOR_EACH(searcher->device, count_probes, members.count, .members = members);
  TRY(device_scan(searcher->device, members.probes, members.count, &probes));
  uint64_t most = probes;
  TRY(team_max(searcher->team, &most));
  *is_done = most <= FEW_PROBES + searcher->sharded.largest_shard_arcs / ENTRIES_PER_PROBE;
  return *is_done ? run_probes(job, &members, probes) : SPATE_OK;
}
