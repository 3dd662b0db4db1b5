/* Each vertex is first linked to its lowest neighbour, without atomics. A sparse graph then unites
 * the ends of its other arcs, as in Jaiganesh and Burtscher's ECL-CC. In a denser one, an arc or
 * two per row already build most of a giant component. Its rows are skipped, as every arc that
 * leaves it is also in a row outside it (Sutton, Ben-Nun and Barak's Afforest). */
#include "src/algorithms/components/forest.h"

#include "kernels/device/spread.h"

/* Up to this mean degree, looking for a giant costs more than it saves. */
enum { SPARSE_DEGREE = 3 };

uint64_t forester_bytes(uint64_t vertices, uint64_t arcs) {
  return vertices * sizeof(uint32_t) + most_pieces(arcs) * sizeof(struct row_piece);
}

spate_status forester_equip(spate_searcher *searcher, struct pool *pool,
                            struct forester *forester) {
  struct device *device = searcher->device;
  *forester = (struct forester){searcher, query_shard(searcher, 0)};
  TRY(DEVICE_ARRAY(device, pool, forester->links, forester->shard.layout.owned));
  TRY(DEVICE_ARRAY(device, pool, forester->pieces, most_pieces(forester->shard.arcs)));
  TRY(DEVICE_ZEROS(device, pool, forester->piece_counts, 2));
  return STAGING_ARRAY(device, pool, forester->samples, FOREST_SAMPLES);
}

static uint32_t common_root(const uint32_t samples[FOREST_SAMPLES]) {
  uint32_t root = NO_VERTEX;
  uint32_t most = FOREST_SAMPLES / 2;
  for (int i = 0; i < FOREST_SAMPLES; i++) {
    uint32_t votes = 0;
    for (int k = i; k < FOREST_SAMPLES; k++)
      votes += samples[k] == samples[i];
    if (votes > most)
      root = samples[i];
    most = max_u32(most, votes);
  }
  return root;
}

static void flatten(const struct forester *forester) {
  FOR_EACH(forester->searcher->device, flatten_forest, forester->shard.layout.owned,
           forester->links);
}

spate_status forester_find_giant(const struct forester *forester, uint32_t *giant) {
  struct device *device = forester->searcher->device;
  *giant = NO_VERTEX;
  if (forester->shard.arcs == 0)
    return SPATE_OK;
  FOR_EACH(device, sample_roots, FOREST_SAMPLES, forester->shard, forester->links,
           forester->samples);
  TRY(device_wait(device));
  *giant = common_root(forester->samples);
  return SPATE_OK;
}

/* Links one more arc of each row, unless the planted forest has a giant already. */
static spate_status seek_giant(const struct forester *forester, struct own_forest forest,
                               uint32_t *giant) {
  TRY(forester_find_giant(forester, giant));
  if (*giant != NO_VERTEX)
    return SPATE_OK;
  FOR_EACH(forester->searcher->device, link_seconds, forest.layout.owned, forest);
  flatten(forester);
  return forester_find_giant(forester, giant);
}

spate_status forester_grow(const struct forester *forester) {
  const spate_searcher *searcher = forester->searcher;
  struct device *device = searcher->device;
  const struct shard_view *shard = &forester->shard;
  uint64_t owned = shard->layout.owned;
  bool undirected = searcher->sharded.undirected;
  struct own_forest forest = {forester->links, shard->layout, shard->by_destination,
                              searcher->query.allow_mask, searcher->query.avoided_ids};
  if (searcher->mask.allowed_arcs == 0) {
    FOR_EACH(device, count_from, owned, 0, forester->links);
    return SPATE_OK;
  }
  FOR_EACH(device, plant_forest, owned, forest);
  flatten(forester);
  uint32_t giant = NO_VERTEX;
  if (shard->arcs > SPARSE_DEGREE * owned)
    TRY(seek_giant(forester, forest, &giant));
  struct link_rows_args linking = {forest, giant, undirected && giant == NO_VERTEX,
                                   forester->pieces, forester->piece_counts};
  TWIN(device, link_rows)(device, &linking, owned);
  if (!undirected && giant != NO_VERTEX) {
    linking.forest.rows = shard->by_source;
    linking.piece_count++;
    TWIN(device, link_rows)(device, &linking, owned);
  }
  flatten(forester);
  return SPATE_OK;
}
