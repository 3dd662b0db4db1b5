#include "src/algorithms/multi_source/totals.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/same_options.h"

spate_status merge_values(spate_searcher *searcher, const spate_values *given, struct pool *pool,
                          const spate_values **merged) {
  SCOPED_POOL(scratch);
  uint64_t *order;
  spate_vertex *vertices;
  double *values;
  spate_values *made;
  *merged = NULL;
  team_expect_same(searcher->team, "values", given != NULL);
  if (!given)
    return SPATE_OK;
  if (given->count >= UINT32_MAX || (given->count && !(given->vertices && given->values)))
    return FAIL(SPATE_ERROR_INPUT,
                "%" PRIu64 " values lack a list, or are past the limit of 2^32 - 2", given->count);
  TRY(HOST_ARRAY(&scratch, order, given->count));
  TRY(HOST_ARRAY(pool, vertices, given->count));
  TRY(HOST_ARRAY(pool, values, given->count));
  TRY(HOST_ARRAY(pool, made, 1));
  for (uint64_t i = 0; i < given->count; i++) {
    TRY(check_vertex(searcher, "vertex with a value", given->vertices[i]));
    if (!isfinite(given->values[i]))
      return FAIL(SPATE_ERROR_INPUT, "value number %" PRIu64 " is %g, and not finite", i + 1,
                  given->values[i]);
    order[i] = (uint64_t)given->vertices[i] << 32 | i;
  }
  qsort(order, given->count, sizeof *order, compare_u64);
  uint64_t count = 0;
  for (uint64_t i = 0; i < given->count; i++) {
    count += i == 0 || order[i] >> 32 != order[i - 1] >> 32;
    vertices[count - 1] = (spate_vertex)(order[i] >> 32);
    values[count - 1] += given->values[(uint32_t)order[i]];
  }
  team_expect_same(searcher->team, "values",
                   HASH_OF(XXH3_64bits(vertices, count * sizeof *vertices),
                           XXH3_64bits(values, count * sizeof *values)));
  *made = (spate_values){vertices, values, count};
  *merged = made;
  return SPATE_OK;
}

static double own_value(const spate_values *values, stored_index vertex) {
  uint64_t place = lower_bound_u64((const uint64_t *)values->vertices, values->count, vertex);
  return place < values->count && values->vertices[place] == vertex ? values->values[place] : 0;
}

static spate_status upload_values(spate_searcher *copy, const spate_values *values,
                                  struct pool *pool, struct reading *reading) {
  SCOPED_POOL(scratch);
  struct place_values_args args = {copy->sharded.shards->layout};
  stored_index *vertices;
  TRY(HOST_ARRAY(&scratch, vertices, values->count));
  for (uint64_t i = 0; i < values->count; i++)
    vertices[i] = (stored_index)values->vertices[i];
  TRY(upload_ids(copy, vertices, values->count, &scratch, &args.ids));
  TRY(DEVICE_COPY(copy->device, &scratch, args.listed, values->values, values->count));
  TRY(DEVICE_ZEROS(copy->device, pool, args.values, args.layout.owned));
  TWIN(copy->device, place_values)(copy->device, &args, values->count);
  reading->values = args.values;
  return device_wait(copy->device);
}

spate_status totals_start(const struct multi_source *multi, struct pool *pool,
                          struct reading *reading) {
  spate_searcher *copy = multi->searcher->copy;
  *reading = (struct reading){READ_TOTALS, .adds_inverses = multi->wants_harmonic};
  if (multi->counts_depths)
    TRY(DEVICE_ZEROS(copy->device, pool, reading->depth_counts,
                     min_u64(copy->query.max_depth, copy->sharded.numbering.facts.vertices) + 1));
  return multi->values ? upload_values(copy, multi->values, pool, reading) : SPATE_OK;
}

spate_status totals_read(const struct parts *parts, struct share places, struct reach *reaches) {
  SCOPED_POOL(scratch);
  const struct multi_source *multi = parts->multi;
  const struct searches *searches = &parts->part;
  struct team *team = searches->copy->team;
  struct totals *of_ranks;
  uint64_t bytes = places.count * sizeof *of_ranks;
  TRY(HOST_ARRAY(&scratch, of_ranks, places.count * (uint64_t)team->size));
  TRY(device_download(searches->copy->device, of_ranks + places.count * (uint64_t)team->rank,
                      searches->reading.totals + places.first, bytes));
  TRY(team_gather(team, of_ranks, bytes));
  for (uint64_t i = 0; i < places.count; i++) {
    struct totals *totals = &of_ranks[i];
    for (uint64_t rank = 1; rank < (uint64_t)team->size; rank++)
      totals_join(totals, &of_ranks[rank * places.count + i]);
    reaches[i] = (struct reach){totals->depths,
                                exact_value(totals->inverses),
                                (uint32_t)max_u64(totals->reached, 1),
                                multi->metric->weighted ? 0 : (uint32_t)totals->farthest,
                                exact_value(totals->distances),
                                measured(measure_of(searches), totals->farthest),
                                exact_value(totals->values)};
    if (multi->values && searches->ids[places.first + i] == NO_VERTEX)
      reaches[i].value_sum = own_value(multi->values, searches->sources[places.first + i]);
  }
  return SPATE_OK;
}

spate_status totals_count_depths(const struct parts *parts, uint32_t greatest,
                                 struct distance_counts *distances) {
  uint64_t *counts = parts->reading.depth_counts;
  return counts
             ? distance_counts_add(distances, parts->multi->searcher->copy, counts, greatest + 1ULL)
             : SPATE_OK;
}
