/* One source at a time, by the search of spate_bfs or spate_sssp on all of a group's devices.
 *
 * Such a search ends at one target. If others lie beyond, it starts again for one of them, drawn
 * at random, so that few starts are likely. Once a search is large, the next has no end. */
#include "src/algorithms/near_far/alone.h"

enum { LARGE_SHARE = 16, MOST_MISSES = 8, GPU_STRIPES = 1024, ITEMS_PER_STRIPE = 64 };

/* Gives NO_VERTEX if each is reached or isolated. */
static spate_status draw_open_target(struct lone_search *search, struct pair_run run,
                                     bit_id *target) {
  struct searches *searches = search->searches;
  struct device *device = searches->copy->device;
  uint64_t drawn;
  if (!searches->drawn)
    TRY(DEVICE_ARRAY(device, searches->pool, searches->drawn, 1));
  device_fill(device, searches->drawn, 0xff, sizeof drawn);
  FOR_EACH(device, draw_open_target, run.count, .layout = searches->reading.layout,
           .found = search->found, .targets = searches->reading.targets + run.first,
           .drawn = searches->drawn);
  TRY(device_read_u64(device, searches->drawn, &drawn));
  drawn = ~drawn;
  TRY(team_max(searches->copy->team, &drawn));
  *target = (bit_id)~drawn;
  return SPATE_OK;
}

static spate_status search_once(struct lone_search *search, bit_id target) {
  search->target = target;
  return search->searches->metric->weighted ? find_by_weight(search) : find_by_hops(search);
}

static spate_status reach_targets(struct lone_search *search, struct pair_run run) {
  struct searches *searches = search->searches;
  if (searches->skips) {
    searches->skips--;
    return search_once(search, NO_VERTEX);
  }
  bit_id open;
  TRY(draw_open_target(search, run, &open));
  do {
    if (search->reached > searches->copy->info.vertices / LARGE_SHARE) {
      searches->misses = min_u32(searches->misses + 2, MOST_MISSES);
      searches->skips = (1U << searches->misses) - 1;
      return search_once(search, NO_VERTEX);
    }
    TRY(search_once(search, open));
    TRY(draw_open_target(search, run, &open));
  } while (open != NO_VERTEX && open != search->target); /* or else the search had no end */
  searches->misses = 0;
  return SPATE_OK;
}

static spate_status search_from_query(struct searches *searches, uint32_t place, bool validates) {
  const struct reading *reading = &searches->reading;
  struct device *device = searches->copy->device;
  bit_id id = place == NO_ITEM ? NO_VERTEX : searches->ids[place];
  struct lone_search search = {searches, .validates = validates,
                               .found = {measure_of(searches), .vertices.end = NO_VERTEX,
                                         .count = reading->layout.owned, .place = place,
                                         .source = local_if_own(&reading->layout, id)}};
  struct pair_run all = {0, reading->target_count};
  TRY(query_open_sources(searches->copy));
  TRY(reading->targets && !validates
          ? reach_targets(&search, searches->runs ? searches->runs[place] : all)
          : search_once(&search, NO_VERTEX));
  if (id == NO_VERTEX)
    return SPATE_OK;
  if (reading->kind == READ_FLOWS)
    return read_lone_flows(searches, &search.found);
  uint32_t stripes = (uint32_t)divide_up(items_to_read(reading, &search.found),
                                         reading->kind == READ_TOTALS ? ITEMS_PER_STRIPE : 1);
  stripes = min_u32(stripes, device->processors * (reading->kind == READ_TOTALS && device->is_gpu
                                                       ? GPU_STRIPES / 4
                                                       : 2 * GPU_STRIPES));
  FOR_EACH(device, read_alone, stripes, .reading = *reading, .found = search.found,
           .stripes = stripes);
  return SPATE_OK;
}

/* The source is the query's for as long as the search lasts. */
static spate_status search_from(struct searches *searches, stored_index source, uint32_t place,
                                bool validates) {
  struct vertex_set *sources = &searches->copy->query.sources;
  struct vertex_set given = *sources;
  *sources = (struct vertex_set){1, &source};
  spate_status status = search_from_query(searches, place, validates);
  query_close_sources(searches->copy);
  *sources = given;
  return status;
}

spate_status search_and_read(struct searches *searches, uint32_t place) {
  return search_from(searches, searches->sources[place], place, false);
}

spate_status search_to_validate(struct searches *searches, stored_index source, uint32_t place) {
  return search_from(searches, source, place, true);
}
