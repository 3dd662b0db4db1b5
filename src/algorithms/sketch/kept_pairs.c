#include "src/algorithms/sketch/kept_pairs.h"

spate_status kept_reserve(struct kept_pairs *kept, struct pool *pool, uint64_t more) {
  if (kept->count + more <= kept->capacity)
    return SPATE_OK;
  uint64_t capacity = kept->count + kept->count / 2 + more;
  TRY(HOST_RESIZE(pool, kept->ids, capacity));
  TRY(HOST_RESIZE(pool, kept->counts, capacity));
  kept->capacity = capacity;
  return SPATE_OK;
}

/* Leaves each genome one place, with the last sort key of its top over all ranks. To find it, the
 * ranks agree place by place on the best sort_key that is not yet taken. */
static spate_status merge_top_pairss(struct team *team, struct pool *pool,
                                     struct top_pairs *top_pairs) {
  uint64_t *best;
  uint32_t *taken;
  TRY(HOST_ARRAY(pool, best, top_pairs->choosers));
  TRY(HOST_ARRAY(pool, taken, top_pairs->choosers));
  for (uint32_t place = 0; place < top_pairs->places; place++) {
    for (uint64_t i = 0; i < top_pairs->choosers; i++)
      best[i] = top_pairs->sort_keys[i * top_pairs->places + taken[i]];
    TRY(team_reduce(team, best, top_pairs->choosers, MPI_UINT64_T, MPI_MAX));
    for (uint64_t i = 0; i < top_pairs->choosers; i++)
      taken[i] += best[i] == top_pairs->sort_keys[i * top_pairs->places + taken[i]];
  }
  top_pairs->places = 1;
  top_pairs->sort_keys = best;
  return SPATE_OK;
}

spate_status kept_prune(struct kept_pairs *kept, const struct comparison *comparison,
                        const struct top_pairs *top_pairs, bool over_all_ranks) {
  SCOPED_POOL(scratch);
  struct top_pairs own = *top_pairs;
  uint64_t sort_keys = (uint64_t)own.choosers * own.places;
  TRY(HOST_ARRAY(&scratch, own.sort_keys, sort_keys));
  TRY(device_download(&comparison->context->device, own.sort_keys, top_pairs->sort_keys,
                      sort_keys * sizeof *own.sort_keys));
  if (over_all_ranks)
    TRY(merge_top_pairss(&comparison->context->team, &scratch, &own));
  uint64_t count = 0;
  for (uint64_t i = 0; i < kept->count; i++) {
    uint64_t id = kept->ids[i];
    kept->ids[count] = id;
    kept->counts[count] = kept->counts[i];
    count += is_chosen(&own, (uint32_t)(id >> 32), (uint32_t)id, kept->counts[i],
                       kept_identity(kept, i, comparison->shares));
  }
  kept->count = count;
  return SPATE_OK;
}

/* How many of this rank's pairs go to each rank, so that all get whole queries and even shares. */
static spate_status share_by_query(const struct kept_pairs *kept, struct team *team,
                                   uint32_t queries, uint64_t *shares) {
  SCOPED_POOL(scratch);
  uint64_t *before;
  TRY(HOST_ARRAY(&scratch, before, queries + 1ULL));
  for (uint64_t i = 0; i < kept->count; i++)
    before[(kept->ids[i] >> 32) + 1]++;
  TRY(team_reduce(team, before, queries + 1ULL, MPI_UINT64_T, MPI_SUM));
  for (uint32_t query = 0; query < queries; query++)
    before[query + 1] += before[query];
  uint64_t dealt = 0;
  for (int rank = 0; rank < team->size; rank++) {
    uint64_t wanted = share_start(before[queries], (uint64_t)rank + 1, (uint64_t)team->size);
    uint64_t cut = lower_bound_u64(before, queries + 1ULL, wanted);
    shares[rank] = lower_bound_u64(kept->ids, kept->count, pair_id((uint32_t)cut, 0)) - dealt;
    dealt += shares[rank];
  }
  return SPATE_OK;
}

static spate_status route_array(struct team *team, const uint64_t *shares, struct pool *pool,
                                uint64_t **array, uint64_t *count) {
  SCOPED_POOL(scratch);
  uint64_t *counts;
  uint64_t *sent = *array;
  TRY(HOST_ARRAY(&scratch, counts, (uint64_t)team->size));
  memcpy(counts, shares, (uint64_t)team->size * sizeof *counts);
  TRY(team_route(team, sent, sizeof *sent, counts, pool, (void **)array, count));
  pool_free(pool, sent);
  return SPATE_OK;
}

spate_status kept_order(struct kept_pairs *kept, struct pool *pool, struct team *team,
                        uint32_t queries) {
  if (team->size == 1)
    return SPATE_OK;
  SCOPED_POOL(scratch);
  uint64_t *shares;
  TRY(HOST_ARRAY(&scratch, shares, (uint64_t)team->size));
  TRY(share_by_query(kept, team, queries, shares));
  TRY(route_array(team, shares, pool, &kept->ids, &kept->count));
  TRY(route_array(team, shares, pool, &kept->counts, &kept->count));

  struct device host;
  struct sort_arrays sorting = {.keys = kept->ids, .values = kept->counts};
  cpu_device_open(&host);
  TRY(HOST_ARRAY(pool, sorting.spare_keys, kept->count));
  TRY(HOST_ARRAY(pool, sorting.spare_values, kept->count));
  TRY(host.sort->sort(&host, &sorting, kept->count, 32 + bit_width(queries)));
  pool_free(pool, sorting.spare_keys);
  pool_free(pool, sorting.spare_values);
  *kept = (struct kept_pairs){sorting.keys, sorting.values, kept->count, kept->count};
  return SPATE_OK;
}
