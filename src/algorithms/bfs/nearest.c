/* Each vertex's nearest source, after a search from several.
 *
 * The sources nearest to a vertex are those nearest to its neighbours one level up. So the lowest
 * is handed down a level at a time, and each arc is looked at once. */
#include "kernels/bfs/nearest.h"
#include "partition/ranks/device_arrays.h"
#include "src/algorithms/bfs/tree.h"

static spate_status order_by_depth(spate_searcher *searcher, uint32_t levels, struct pool *pool,
                                   struct descent *descent) {
  struct device *device = searcher->device;
  uint64_t owned = descent->search.shard.layout.owned;
  TRY(DEVICE_ARRAY(device, pool, descent->order, owned + 1));
  TRY(DEVICE_ARRAY(device, pool, descent->arcs_before, owned + 1));
  FOR_EACH(device, start_descent, owned, .descent = *descent,
           .stored_of = searcher->sharded.numbering.stored_of, .levels = levels);
  struct sort_arrays arrays = {descent->order, descent->arcs_before};
  TRY(device->sort->sort(device, &arrays, owned, bit_width(levels)));
  descent->order = arrays.keys;
  descent->arcs_before = arrays.spare_keys;
  FOR_EACH(device, measure_descent, owned, .descent = *descent);
  device_fill(device, descent->arcs_before + owned, 0, sizeof *descent->arcs_before);
  return device->sort->scan(device, descent->arcs_before, owned + 1);
}

static struct words field_of(const struct inbound_arc *arcs, size_t offset) {
  return words_of(arcs, sizeof *arcs / sizeof(uint32_t), (uint32_t)(offset / sizeof(uint32_t)));
}

static spate_status descend(spate_searcher *searcher, const struct descent *descent,
                            const uint64_t *starts, uint32_t levels) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->device;
  const struct numbering *numbering = &searcher->sharded.numbering;
  struct router router = router_for(searcher->context, &scratch, searcher->sharded.arcs);
  uint64_t *widest;
  struct inbound_arc *arcs;
  TRY(HOST_ARRAY(&scratch, widest, levels));
  TRY(DEVICE_ARRAY(device, &scratch, arcs, min_u64(router.round_keys, starts[levels])));
  for (uint32_t depth = 1; depth < levels; depth++)
    widest[depth] = starts[depth + 1] - starts[depth];
  TRY(team_reduce(searcher->team, widest, levels, MPI_UINT64_T, MPI_MAX));
  struct message asked = {0,
                          field_of(arcs, offsetof(struct inbound_arc, start)),
                          {field_of(arcs, offsetof(struct inbound_arc, depth)),
                           field_of(arcs, offsetof(struct inbound_arc, vertex)),
                           field_of(arcs, offsetof(struct inbound_arc, source))}};
  for (uint32_t depth = 1; depth < levels; depth++)
    for (uint64_t done = 0; done < widest[depth]; done += router.round_keys) {
      uint64_t first = min_u64(starts[depth] + done, starts[depth + 1]);
      asked.count = min_u64(router.round_keys, starts[depth + 1] - first);
      FOR_EACH(device, list_inbound, divide_up(asked.count, ENTRIES_PER_RUN), .descent = *descent,
               .first = first, .count = asked.count, .arcs = arcs);
      TRY(spread_fetch(&router, &numbering->by_id, asked,
                       TABLES(words_of(descent->search.visits, 2, 0),
                              plain_words(numbering->stored_of),
                              words_of(descent->origins, 2, 1))));
      FOR_EACH(device, inherit_origin, asked.count, .arcs = arcs, .depth = depth,
               .origins = descent->origins);
    }
  return SPATE_OK;
}

spate_status find_origins(const struct traversal *traversal, uint64_t *origins) {
  SCOPED_POOL(scratch);
  spate_searcher *searcher = traversal->searcher;
  uint32_t levels = (uint32_t)traversal->course.totals.max_depth + 1;
  struct descent descent = {traversal->parts->search};
  uint64_t *starts;
  descent.origins = origins;
  TRY(order_by_depth(searcher, levels, &scratch, &descent));
  TRY(DEVICE_ARRAY(searcher->device, &scratch, starts, levels + 1ULL));
  FOR_EACH(searcher->device, find_level_arcs, levels + 1ULL, .descent = descent, .starts = starts);
  TRY(device_bring_to_host(searcher->device, &scratch, &starts, (levels + 1ULL) * sizeof *starts));
  return descend(searcher, &descent, starts, levels);
}
