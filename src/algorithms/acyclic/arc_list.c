#include "src/algorithms/acyclic/arc_list.h"

#include "kernels/device/tables.h"
#include "src/graph/derived.h"

spate_status arc_list_download(struct device *device, const uint64_t *arcs, uint64_t count,
                               struct pool *pool, struct arc_list *list) {
  if (count == 0)
    return SPATE_OK;
  TRY(HOST_RESIZE(pool, list->arcs, list->count + count));
  list->count += count;
  return device_download(device, list->arcs + list->count - count, arcs, count * sizeof *arcs);
}

spate_status arc_list_derive(struct arc_list list, bool turns, struct derivation *derived) {
  struct edge_batch added;
  TRY(derivation_add(derived, list.count, &added));
  for (uint64_t i = 0; i < list.count; i++) {
    (turns ? added.targets : added.sources)[i] = start_of(list.arcs[i]);
    (turns ? added.sources : added.targets)[i] = end_of(list.arcs[i]);
  }
  return SPATE_OK;
}

spate_status sort_on_host(const spate_context *context, struct pool *pool, uint64_t **keys,
                          uint64_t count, uint32_t bits) {
  struct sort_arrays arrays = {*keys};
  TRY(HOST_ARRAY(pool, arrays.spare_keys, count));
  TRY(cpu_sort_operations.sort(&(struct device){.processors = (uint32_t)context->info.threads},
                               &arrays, count, bits));
  pool_free(pool, arrays.spare_keys);
  *keys = arrays.keys;
  return SPATE_OK;
}

spate_status send_to_shares(struct team *team, struct pool *pool, struct keyed_items *list) {
  if (team->size == 1)
    return SPATE_OK;
  SCOPED_POOL(scratch);
  const uint32_t *items = list->items;
  const uint32_t *end = items + list->count * list->item_words;
  size_t item_bytes = list->item_words * sizeof *items;
  uint64_t *counts;
  uint64_t *places;
  char *grouped;
  TRY(HOST_ARRAY(&scratch, counts, (uint64_t)team->size));
  TRY(HOST_ARRAY(&scratch, places, (uint64_t)team->size));
  TRY(HOST_ARRAY(&scratch, grouped, list->count * item_bytes));
  for (const uint32_t *item = items; item < end; item += list->item_words)
    counts[team_owner(team, list->total, item[list->key_word])]++;
  for (int rank = 1; rank < team->size; rank++)
    places[rank] = places[rank - 1] + counts[rank - 1];
  for (const uint32_t *item = items; item < end; item += list->item_words)
    memcpy(grouped + item_bytes * places[team_owner(team, list->total, item[list->key_word])]++,
           item, item_bytes);
  pool_free(pool, items);
  return team_route(team, grouped, item_bytes, counts, pool, &list->items, &list->count);
}

/* The halves are closed up for the sort, which saves it passes. */
static spate_status sort_distinct(const spate_searcher *searcher, struct pool *pool,
                                  struct arc_list *list) {
  uint32_t bits = bit_width(searcher->info.vertices);
  for (uint64_t i = 0; i < list->count; i++)
    list->arcs[i] = (uint64_t)start_of(list->arcs[i]) << bits | end_of(list->arcs[i]);
  TRY(sort_on_host(searcher->context, pool, &list->arcs, list->count, 2 * bits));
  uint64_t kept = 0;
  for (uint64_t i = 0; i < list->count; i++) {
    uint64_t arc = list->arcs[i] >> bits << 32 | (list->arcs[i] & ((1ULL << bits) - 1));
    if (kept == 0 || arc != list->arcs[kept - 1])
      list->arcs[kept++] = arc;
  }
  list->count = kept;
  return SPATE_OK;
}

spate_status arc_list_settle(const spate_searcher *searcher, struct pool *pool,
                             struct arc_list *list) {
  if (!list->arcs)
    TRY(HOST_ARRAY(pool, list->arcs, 0));
  TRY(sort_distinct(searcher, pool, list));
  if (searcher->team->size == 1 || searcher->info.vertices == 0)
    return SPATE_OK;
  struct keyed_items sent = {list->arcs, list->count, 2, 1, searcher->info.vertices};
  TRY(send_to_shares(searcher->team, pool, &sent));
  *list = (struct arc_list){sent.items, sent.count};
  return sort_distinct(searcher, pool, list);
}
