/* The comparison's loop. The pair matrix is cut into tiles of whole rows, which the groups take in
 * turn. The shards of a group count a tile over their own buckets and sum the counts, so that each
 * ends up with a finished part, from which it selects.
 *
 * With an index, they first sum only the matches. Every shard then sees the same candidates, and
 * counts just those. */
#include <inttypes.h>

#include "src/algorithms/sketch/kept_pairs.h"

/* Cells of a tile for each pair that one selection can keep. */
enum { CELLS_PER_KEPT = 8 };

/* Device memory, but for the outcome. */
struct tile_work {
  struct comparison *comparison;
  struct device *device;
  uint64_t *counts;
  uint64_t *list_length;
  struct top_pairs top_pairs;
  struct sort_arrays kept;
  uint64_t kept_capacity;

  struct score_index index; /* all zeros for none */
  uint64_t *matches;
  struct sort_arrays candidates;
  uint64_t candidate_capacity; /* beyond it, counting the whole tile is quicker */

  struct pool *outcome_pool;
  struct comparison_outcome *outcome;
};

static spate_status allocate_work(struct tile_work *work, struct pool *pool) {
  const struct comparison *comparison = work->comparison;
  struct device *device = work->device;
  uint64_t kept = work->kept_capacity = comparison->tile_cells / CELLS_PER_KEPT;
  work->top_pairs = (struct top_pairs){comparison->places, comparison->choosers,
                                       .is_of_queries = comparison->first_reference > 0};
  TRY(DEVICE_ZEROS(device, pool, work->counts, comparison->tile_cells + comparison->grid.shards));
  TRY(DEVICE_ARRAY(device, pool, work->list_length, 1));
  TRY(DEVICE_ZEROS(device, pool, work->top_pairs.sort_keys,
                   (uint64_t)comparison->places * comparison->choosers));
  TRY(DEVICE_ARRAY(device, pool, work->kept.keys, kept));
  TRY(DEVICE_ARRAY(device, pool, work->kept.spare_keys, kept));
  TRY(DEVICE_ARRAY(device, pool, work->kept.values, kept));
  return DEVICE_ARRAY(device, pool, work->kept.spare_values, kept);
}

static spate_status prepare_index(struct tile_work *work, struct pool *pool) {
  struct device *device = work->device;
  uint64_t cells = work->comparison->tile_cells;
  work->candidate_capacity = cells / device->genome->select->listed_cost;
  TRY(index_build(work->comparison, pool, &work->index));
  TRY(DEVICE_ARRAY(device, pool, work->matches, cells / MATCHES_PER_WORD));
  TRY(DEVICE_ARRAY(device, pool, work->candidates.keys, work->candidate_capacity));
  return DEVICE_ARRAY(device, pool, work->candidates.spare_keys, work->candidate_capacity);
}

/* Has no queries past the last. */
static struct tile tile_at(const struct comparison *comparison, uint32_t first_query) {
  uint32_t unit = comparison->context->device.genome->count->query_unit;
  struct tile tile = {.first_query = first_query, .pitch = PITCH_UNIT};
  if (first_query >= comparison->queries)
    return tile;
  tile.first_reference = max_u32(first_query + 1, comparison->first_reference);
  tile.references = comparison->store.sketches - tile.first_reference;
  tile.pitch = round_up(tile.references, PITCH_UNIT);
  uint32_t rows =
      (uint32_t)min_u64(comparison->tile_cells / tile.pitch, comparison->store.most_queries);
  uint32_t left = comparison->queries - first_query;
  tile.queries = rows >= left ? left : rows - (rows > unit ? rows % unit : 0);
  return tile;
}

static uint64_t pairs_in(const struct comparison *comparison, const struct tile *tile) {
  uint64_t rows = tile->queries;
  return rows * tile->references - (comparison->first_reference ? 0 : (rows * rows - rows) / 2);
}

/* Leaves the candidates ascending, if there is room for `*count` of them. */
static spate_status find_candidates(struct tile_work *work, const struct tile *tile,
                                    uint64_t *count) {
  struct comparison *comparison = work->comparison;
  struct device *device = work->device;
  const struct select_operations *select = device->genome->select;
  uint64_t cells = tile->queries * tile->pitch;
  uint64_t words = cells / MATCHES_PER_WORD;
  struct cell_list list = {work->candidates.keys, NULL, work->candidate_capacity,
                           work->list_length};
  device_fill(device, work->matches, 0, words * sizeof *work->matches);
  select->add_matches(device, &comparison->store, &work->index, tile, work->matches);
  TRY(bucket_grid_sum(&comparison->grid, work->matches, words));
  device_fill(device, list.count, 0, sizeof *list.count);
  select->list_candidates(device, work->matches, words, least_matches(&comparison->least), &list);
  TRY(device_download(device, count, list.count, sizeof *count));
  if (*count > list.capacity)
    return SPATE_OK;
  return device->sort->sort(device, &work->candidates, *count, bit_width(cells));
}

static spate_status count_pairs(struct tile_work *work, struct selection *finished) {
  struct comparison *comparison = work->comparison;
  struct device *device = work->device;
  const struct count_operations *count = device->genome->count;
  const struct tile *tile = &finished->tile;
  uint64_t items = UINT64_MAX;
  if (work->index.postings)
    TRY(find_candidates(work, tile, &items));
  if (items <= work->candidate_capacity) {
    finished->cells = work->candidates.keys;
    count->count_cells(device, &comparison->store, tile, finished->cells, items, work->counts);
  } else {
    items = tile->queries * tile->pitch;
    count->count_tile(device, &comparison->store, tile, work->counts);
  }
  if (comparison->grid.shard == 0)
    work->outcome->counted += finished->cells ? items : pairs_in(comparison, tile);
  return bucket_grid_sum_share(&comparison->grid, work->counts, items, &finished->begin,
                               &finished->end);
}

static spate_status download_kept(struct tile_work *work, uint64_t count) {
  struct device *device = work->device;
  struct kept_pairs *kept = &work->outcome->kept;
  TRY(device->sort->sort(device, &work->kept, count, 32 + bit_width(work->comparison->queries)));
  TRY(kept_reserve(kept, work->outcome_pool, count));
  device_copy(device, kept->ids + kept->count, work->kept.keys, count * sizeof *kept->ids);
  TRY(device_download(device, kept->counts + kept->count, work->kept.values,
                      count * sizeof *kept->counts));
  kept->count += count;
  if (work->top_pairs.places &&
      kept->count > 2ULL * work->top_pairs.places * work->top_pairs.choosers)
    return kept_prune(kept, work->comparison, &work->top_pairs, false);
  return SPATE_OK;
}

/* Takes the items in pieces if too many of them pass. */
static spate_status keep_pairs(struct tile_work *work, struct selection from) {
  struct device *device = work->device;
  uint64_t count;
  from.kept = (struct cell_list){work->kept.keys, work->kept.values, work->kept_capacity,
                                 work->list_length};
  device_fill(device, work->list_length, 0, sizeof count);
  device->genome->select->select(device, &from, STEP_KEEP);
  TRY(device_download(device, &count, work->list_length, sizeof count));
  if (count <= work->kept_capacity)
    return count ? download_kept(work, count) : SPATE_OK;
  for (uint64_t end = from.end; from.begin < end; from.begin = from.end) {
    from.end = min_u64(from.begin + work->kept_capacity, end);
    TRY(keep_pairs(work, from));
  }
  return SPATE_OK;
}

static spate_status compare_tile(struct tile_work *work, struct tile tile) {
  struct selection finished = {
      .tile = tile,
      .counts = work->counts,
      .least = work->comparison->least,
      .top_pairs = work->top_pairs,
      .shares = work->comparison->device_shares,
  };
  TRY(count_pairs(work, &finished));
  if (work->top_pairs.places)
    work->device->genome->select->select(work->device, &finished, STEP_RANK);
  return keep_pairs(work, finished);
}

static spate_status compare_tiles(struct tile_work *work) {
  const struct comparison *comparison = work->comparison;
  struct team *team = &comparison->context->team;
  uint64_t done = 0;
  for (uint32_t next = 0; next < comparison->queries;) {
    struct tile own = {0};
    for (uint32_t group = 0; group < comparison->grid.groups; group++) {
      struct tile tile = tile_at(comparison, next);
      own = group == comparison->grid.group ? tile : own;
      next += tile.queries;
      done += pairs_in(comparison, &tile);
    }
    TRY(compare_tile(work, own));
    TRY(team_agree(team, SPATE_OK));
    team_progress(team, "compared %" PRIu64 " of %" PRIu64 " pairs", done, comparison->pairs);
  }
  return SPATE_OK;
}

spate_status comparison_run(struct comparison *comparison, enum pair_method method,
                            struct pool *pool, struct comparison_outcome *outcome) {
  SCOPED_POOL(scratch);
  spate_context *context = comparison->context;
  struct tile_work work = {comparison, &context->device, .outcome_pool = pool, .outcome = outcome};
  *outcome = (struct comparison_outcome){0};
  if (!comparison->pairs)
    return SPATE_OK;
  TRY(comparison_forecast(comparison, &method));
  TRY(allocate_work(&work, &scratch));
  if (method == METHOD_INDEXED)
    TRY(prepare_index(&work, &scratch));
  TRY(compare_tiles(&work));
  if (work.top_pairs.places)
    TRY(kept_prune(&outcome->kept, comparison, &work.top_pairs, true));
  TRY(kept_order(&outcome->kept, pool, &context->team, comparison->queries));
  return team_sum(&context->team, &outcome->counted);
}
