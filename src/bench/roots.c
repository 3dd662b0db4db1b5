#include "src/bench/roots.h"

#include "kernels/bfs/benchmark.h"
#include "partition/ranks/device_arrays.h"
#include "src/searcher/searcher.h"

/* This slab's vertices that have an edge to follow. */
static spate_status list_candidates(spate_searcher *searcher, struct pool *pool,
                                    stored_index **candidates, uint64_t *count) {
  struct device *device = searcher->device;
  const struct numbering *numbering = &searcher->sharded.numbering;
  const struct spread *slab = &numbering->by_stored;
  uint32_t *bits;
  TRY(DEVICE_ZEROS(device, pool, bits, numbering->layout.words));
  for (uint32_t index = 0; searcher->mask.allowed_arcs && index < searcher->sharded.count;
       index++) {
    struct shard_view shard = query_shard(searcher, index);
    FOR_EACH(device, mark_tails, divide_up(shard.arcs, ARCS_PER_RUN), .shard = shard,
             .allow_mask = searcher->query.filter.allow_mask, .bits = bits);
  }
  TRY(device_bring_to_host(device, pool, &bits, numbering->layout.words * sizeof *bits));
  TRY(team_reduce(searcher->team, bits, numbering->layout.words, MPI_UINT32_T, MPI_BOR));
  TRY(HOST_ARRAY(pool, *candidates, slab->count));
  TRY(device_download(device, *candidates, numbering->id_of, slab->count * sizeof(bit_id)));
  *count = 0;
  for (uint64_t i = 0; i < slab->count; i++) {
    bit_id id = (*candidates)[i];
    if (id != NO_VERTEX && bitset_has(bits, id))
      (*candidates)[(*count)++] = (stored_index)(slab->first + i);
  }
  return SPATE_OK;
}

/* Each is drawn from the list of all candidates, and the last of those takes its place. */
spate_status bench_choose_roots(spate_searcher *searcher, const spate_query *query, uint64_t seed,
                                spate_vertex *roots, uint32_t *count) {
  SCOPED_POOL(scratch);
  stored_index *candidates;
  struct share own;
  uint64_t left;
  TRY(query_take(searcher, "roots", query));
  TRY(list_candidates(searcher, &scratch, &candidates, &own.count));
  TRY(team_prefix(searcher->team, own.count, &own.first, &left));
  if (left == 0)
    return FAIL(SPATE_ERROR_INPUT, "no vertex of %s has an edge to follow",
                searcher->graph->edges.name);
  *count = (uint32_t)min_u64(*count, left);
  for (uint32_t i = 0; i < *count; i++, left--) {
    uint64_t drawn = random_u64(seed, i) % left - own.first;
    uint64_t last = left - 1 - own.first;
    stored_index both[] = {drawn < own.count ? candidates[drawn] : 0,
                           last < own.count ? candidates[last] : 0};
    TRY(team_reduce(searcher->team, both, COUNT_OF(both), MPI_UINT32_T, MPI_MAX));
    roots[i] = both[0];
    if (drawn < own.count)
      candidates[drawn] = both[1];
  }
  return SPATE_OK;
}
