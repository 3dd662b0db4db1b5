/* Each vertex is first linked to its lowest neighbour, without atomics. A sparse graph then unites
 * the ends of its other arcs, as in Jaiganesh and Burtscher's ECL-CC. In a denser one, an arc or
 * two per row already build most of a giant component. Its rows are skipped, as every arc that
 * leaves it is also in a row outside it (Sutton, Ben-Nun and Barak's Afforest). */
#include "src/algorithms/components/forest.h"

#include "kernels/device/spread.h"

/* Up to this mean degree, looking for a giant costs more than it saves. */
enum { SPARSE_DEGREE = 3 };

spate_status union_find_equip(spate_searcher *searcher, struct pool *pool,
                              struct union_find *union_find) {
  struct device *device = searcher->device;
  *union_find = (struct union_find){searcher, query_shard(searcher, 0)};
  TRY(DEVICE_ARRAY(device, pool, union_find->links, union_find->shard.layout.owned));
  TRY(piece_queue_equip(searcher, pool, &union_find->queue));
  return STAGING_ARRAY(device, pool, union_find->samples, FOREST_SAMPLES);
}

static uint32_t votes_for(const uint32_t samples[FOREST_SAMPLES], uint32_t root) {
  uint32_t votes = 0;
  for (int i = 0; i < FOREST_SAMPLES; i++)
    votes += samples[i] == root;
  return votes;
}

static uint32_t common_root(const uint32_t samples[FOREST_SAMPLES]) {
  uint32_t own = FOREST_SAMPLES - votes_for(samples, NO_VERTEX);
  for (int i = 0; i < FOREST_SAMPLES; i++)
    if (samples[i] != NO_VERTEX && 2 * votes_for(samples, samples[i]) > own)
      return samples[i];
  return NO_VERTEX;
}

static void flatten(const struct union_find *union_find) {
  FOR_EACH(union_find->searcher->device, flatten_forest, union_find->shard.layout.owned,
           .links = union_find->links);
}

/* The link that the ends of most arcs seem to have, or NO_VERTEX. */
static spate_status find_giant(const struct union_find *union_find, uint32_t *giant) {
  struct device *device = union_find->searcher->device;
  FOR_EACH(device, sample_roots, FOREST_SAMPLES, .shard = union_find->shard,
           .links = union_find->links, .roots = union_find->samples);
  TRY(device_wait(device));
  *giant = common_root(union_find->samples);
  return SPATE_OK;
}

/* Links one more arc of each row, unless few arcs are left outside a giant of the planted forest.
 */
static spate_status seek_giant(const struct union_find *union_find, struct own_forest forest,
                               uint32_t *giant) {
  TRY(find_giant(union_find, giant));
  uint32_t spared = votes_for(union_find->samples, NO_VERTEX) +
                    (*giant == NO_VERTEX ? 0 : votes_for(union_find->samples, *giant));
  uint64_t left = union_find->shard.arcs * (FOREST_SAMPLES - spared) / FOREST_SAMPLES;
  if (left <= (uint64_t)SPARSE_DEGREE * forest.layout.owned)
    return SPATE_OK;
  FOR_EACH(union_find->searcher->device, link_seconds, forest.layout.owned, .forest = forest);
  flatten(union_find);
  return find_giant(union_find, giant);
}

spate_status union_find_grow(const struct union_find *union_find) {
  const spate_searcher *searcher = union_find->searcher;
  struct device *device = searcher->device;
  const struct shard_view *shard = &union_find->shard;
  uint64_t owned = shard->layout.owned;
  bool undirected = searcher->sharded.undirected;
  bool alone = shard->layout.ranks == 1;
  struct own_forest forest = {union_find->links, shard->layout,
                              alone ? shard->by_destination : shard->by_source,
                              searcher->query.filter};
  if (searcher->mask.allowed_arcs == 0 || shard->arcs == 0) {
    FOR_EACH(device, count_from, owned, .first = 0, .numbers = union_find->links);
    return SPATE_OK;
  }
  FOR_EACH(device, plant_forest, owned, .forest = forest);
  flatten(union_find);
  uint32_t giant = NO_VERTEX;
  if (shard->arcs > SPARSE_DEGREE * owned)
    TRY(seek_giant(union_find, forest, &giant));
  struct link_rows_args linking = {.forest = forest,
                                   .skipped_root = giant,
                                   .only_lower = undirected && giant == NO_VERTEX,
                                   .queue = union_find->queue};
  TWIN(device, link_rows)(device, &linking, owned);
  if (!undirected && giant != NO_VERTEX) {
    linking.forest.rows = alone ? shard->by_source : shard->by_destination;
    TWIN(device, link_rows)(device, &linking, owned);
  }
  flatten(union_find);
  return SPATE_OK;
}
