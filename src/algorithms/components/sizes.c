/* The table of the components' sizes. Each label's slab counts its vertices. */
#include "kernels/components/sizes.h"
#include "partition/ranks/device_arrays.h"
#include "src/algorithms/components/components.h"
#include "src/algorithms/components/ranking.h"

struct size_row {
  spate_vertex component;
  uint64_t size;
};

struct placed_size {
  uint32_t place;
  stored_index component;
  uint32_t size;
};

struct counter {
  spate_searcher *searcher;
  uint32_t *sizes;
};

static spate_status receive_labels(void *user, const struct message *message) {
  const struct counter *counter = user;
  FOR_EACH(counter->searcher->device, add_to_sizes, message->count, .message = *message,
           .first = counter->searcher->sharded.numbering.by_stored.first, .sizes = counter->sizes);
  return SPATE_OK;
}

/* On the host, over the slab. A vertex that is no label has 0. */
static spate_status count_members(spate_searcher *searcher, struct pool *pool, uint32_t **sizes) {
  SCOPED_POOL(scratch);
  struct device *device = searcher->device;
  const struct spread *slabs = &searcher->sharded.numbering.by_stored;
  struct router router = router_for(searcher->context, &scratch, slabs->total);
  stored_index *keys;
  uint32_t *repeats;
  TRY(DEVICE_ZEROS(device, pool, *sizes, slabs->count));
  TRY(DEVICE_ARRAY(device, &scratch, keys, slabs->count));
  TRY(DEVICE_ARRAY(device, &scratch, repeats, slabs->count));
  FOR_EACH(device, merge_labels, divide_up(slabs->count, ENTRIES_PER_RUN),
           .labels = components_of(searcher)->labels, .count = slabs->count, .keys = keys,
           .repeats = repeats);
  TRY(spread_send(&router, slabs,
                  (struct message){slabs->count, plain_words(keys), {plain_words(repeats)}},
                  receive_labels, &(struct counter){searcher, *sizes}));
  return BRING_TO_HOST(device, pool, *sizes, slabs->count);
}

spate_status components_find_largest(spate_searcher *searcher, stored_index *label) {
  SCOPED_POOL(scratch);
  struct share slab = team_share(searcher->team, searcher->info.vertices);
  uint32_t *sizes;
  int64_t lowest = NO_VERTEX;
  TRY(count_members(searcher, &scratch, &sizes));
  for (uint64_t i = 0; i < slab.count && lowest == NO_VERTEX; i++)
    if (sizes[i] && sizes[i] == components_of(searcher)->totals.largest)
      lowest = (int64_t)(slab.first + i);
  TRY(team_reduce(searcher->team, &lowest, 1, MPI_INT64_T, MPI_MIN));
  *label = (stored_index)lowest;
  return SPATE_OK;
}

/* Gives this rank's team_share of the places, in any order. */
static spate_status place_sizes(spate_searcher *searcher, struct pool *pool,
                                struct keyed_items *list) {
  SCOPED_POOL(scratch);
  const spate_components_result *totals = &components_of(searcher)->totals;
  struct share slab = team_share(searcher->team, searcher->info.vertices);
  uint32_t *sizes;
  uint64_t *items;
  struct placed_size *placed;
  uint64_t count = 0;
  TRY(count_members(searcher, &scratch, &sizes));
  TRY(HOST_ARRAY(&scratch, items, min_u64(slab.count, totals->components)));
  for (uint64_t i = 0; i < slab.count; i++)
    if (sizes[i])
      items[count++] = (slab.first + i) << 32 | (totals->largest - sizes[i]);
  TRY(rank_components(searcher, &scratch, &items, count));
  TRY(HOST_ARRAY(pool, placed, count));
  for (uint64_t i = 0; i < count; i++) {
    stored_index label = (stored_index)(items[i] >> 32);
    placed[i] = (struct placed_size){(uint32_t)items[i], label, sizes[label - slab.first]};
  }
  *list = (struct keyed_items){placed, count, sizeof *placed / 4, 0, totals->components};
  return send_to_shares(searcher->team, pool, list);
}

static spate_status list_sizes(spate_searcher *searcher) {
  SCOPED_POOL(scratch);
  struct keyed_items list;
  struct size_row *rows;
  TRY(place_sizes(searcher, &scratch, &list));
  TRY(team_agree(searcher->team, HOST_ARRAY(&searcher->result.pool, rows, list.count)));
  uint64_t first = team_share(searcher->team, list.total).first;
  const struct placed_size *placed = list.items;
  for (uint64_t i = 0; i < list.count; i++)
    rows[placed[i].place - first] = (struct size_row){placed[i].component, placed[i].size};
  searcher->result.sides[0] =
      (struct side_table){"sizes",
                          {{"component", COLUMN_IDS, &rows->component, NULL, sizeof *rows},
                           {"size", COLUMN_COUNTS, &rows->size, NULL, sizeof *rows}},
                          list.total};
  return SPATE_OK;
}

spate_status spate_components_add_sizes(spate_searcher *searcher) {
  return components_extend(searcher, "sizes", list_sizes);
}
