#include "src/searcher/classes.h"

#include "base/same_options.h"
#include "kernels/shard/query.h"
#include "partition/ranks/device_arrays.h"
#include "src/searcher/searcher.h"

static spate_status classify_rows(spate_searcher *searcher, struct rows *rows, uint64_t arcs,
                                  const uint32_t *classes) {
  struct device *device = searcher->device;
  if (!rows->kinds) {
    uint64_t bytes_before = device_held_bytes(device);
    TRY(spill_check_room(device, arcs * sizeof *rows->kinds, "the arcs' classes"));
    TRY(device_allocate_rows(device, &searcher->pool, (void *)&rows->kinds, arcs + COLUMN_PADDING,
                             sizeof *rows->kinds, false, "the arcs' classes"));
    searcher->info.resident_bytes += device_held_bytes(device) - bytes_before;
    searcher_note_peak(searcher);
  }
  FOR_EACH(device, classify_arcs, arcs, .rows = *rows, .classes = classes,
           .masks = (uint32_t *)rows->kinds);
  return SPATE_OK;
}

static spate_status make_class(spate_searcher *searcher, uint32_t mask) {
  SCOPED_POOL(scratch);
  struct classes *classes = &searcher->classes;
  const struct sharded_graph *sharded = &searcher->sharded;
  uint32_t count = searcher->graph->info.kind_count;
  const uint32_t *table;
  if (!classes->of_kinds)
    TRY(HOST_ARRAY(&searcher->pool, classes->of_kinds, count));
  for (uint32_t kind = 0; kind < count; kind++)
    classes->of_kinds[kind] = (classes->of_kinds[kind] & ~mask) |
                              (bitset_has(searcher->query.entries.numbers, kind) ? mask : 0);
  TRY(DEVICE_COPY(searcher->device, &scratch, table, classes->of_kinds, count));
  for (struct shard_view *shard = sharded->shards; shard < sharded->shards + sharded->count;
       shard++) {
    TRY(classify_rows(searcher, &shard->by_destination, shard->arcs, table));
    if (shard->by_source.ids == shard->by_destination.ids)
      shard->by_source.kinds = shard->by_destination.kinds;
    else
      TRY(classify_rows(searcher, &shard->by_source, shard->arcs, table));
  }
  return device_wait(searcher->device);
}

/* All that was kept for the class's last set. A mask of 0 does allow no arcs. */
static void forget_class(spate_searcher *searcher, uint32_t mask) {
  searcher_drop_mask(searcher, mask);
  for (size_t i = 0; i < COUNT_OF(searcher->counted_masks); i++)
    if (searcher->counted_masks[i].allow_mask == mask)
      searcher->counted_masks[i] = (struct mask_count){0};
}

spate_status query_take_class(spate_searcher *searcher) {
  struct classes *classes = &searcher->classes;
  struct query *query = &searcher->query;
  uint64_t hash = query_kinds_hash(searcher) | 1;
  uint32_t place = 0;
  for (uint32_t each = 0; each < MASK_KINDS && classes->hashes[place] != hash; each++)
    if (classes->hashes[each] == hash || classes->last_queries[each] < classes->last_queries[place])
      place = each;
  query->filter.allow_mask = 1U << place;
  classes->last_queries[place] = searcher->queries;
  if (classes->hashes[place] == hash)
    return SPATE_OK;
  classes->hashes[place] = 0;
  forget_class(searcher, 1U << place);
  TRY(team_agree(searcher->team, make_class(searcher, 1U << place)));
  classes->hashes[place] = hash;
  searcher->workspaces.query_bytes -= classes->reserved_bytes;
  classes->reserved_bytes = 0;
  return SPATE_OK;
}

uint64_t query_kinds_hash(const spate_searcher *searcher) {
  const struct query *query = &searcher->query;
  return query->entries.numbers
             ? XXH3_64bits(query->entries.numbers,
                           bitset_words(searcher->graph->info.kind_count) * sizeof(uint32_t))
             : query->filter.allow_mask;
}
