/* One source at a time, by the search of spate_bfs or spate_sssp on all of a group's devices.
 *
 * Such a search ends at one target. If others lie beyond, it starts again for one of them, drawn
 * at random, so that few starts are likely. Once a search is large, the next has no end. */
#include "src/algorithms/near_far/alone.h"

enum {
  LARGE_SHARE = 16,
  MOST_MISSES = 8,
  PROCESSOR_STRIPES = 2048,
  GPU_TOTALS = 256,
  ITEMS_PER_TOTALS = 64
};

/* Gives NO_VERTEX if each is reached or isolated. */
static spate_status draw_open_target(struct lone_search *search, bit_id *target) {
  struct pair_run run = search->run;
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

/* May leave no keys if there is no target to reach. */
static spate_status reach_targets(struct lone_search *search) {
  struct searches *searches = search->searches;
  if (searches->skips && search->run.count > 1) {
    searches->skips--;
    return search_once(search, NO_VERTEX);
  }
  bit_id open;
  TRY(draw_open_target(search, &open));
  if (open == NO_VERTEX)
    return SPATE_OK;
  do {
    if (search->reached > searches->copy->info.vertices / LARGE_SHARE) {
      searches->misses = min_u32(searches->misses + 2, MOST_MISSES);
      searches->skips = (1U << searches->misses) - 1;
      return search_once(search, NO_VERTEX);
    }
    TRY(search_once(search, open));
    if (search->run.count > 1)
      TRY(draw_open_target(search, &open));
  } while (open != NO_VERTEX && open != search->target); /* or else the search had no end */
  searches->misses = 0;
  return SPATE_OK;
}

static spate_status read_lengths(const struct lone_search *search) {
  SCOPED_POOL(scratch);
  const struct searches *searches = search->searches;
  struct route *routes;
  TRY(HOST_ARRAY(&scratch, routes, search->run.count));
  TRY((searches->metric->weighted ? lengths_by_weight : lengths_by_hops)(search, routes));
  device_copy(searches->copy->device, searches->reading.routes + search->run.first, routes,
              search->run.count * sizeof *routes);
  return SPATE_OK;
}

/* Each stripe of totals ends in atomics on one place, so those are fewer. */
static void read_stripes(const struct lone_search *search) {
  const struct reading *reading = &search->searches->reading;
  struct device *device = search->searches->copy->device;
  bool has_totals = reading->kind == READ_TOTALS;
  uint64_t wanted =
      divide_up(items_to_read(reading, &search->found), has_totals ? ITEMS_PER_TOTALS : 1);
  uint32_t each = has_totals && device->is_gpu ? GPU_TOTALS : PROCESSOR_STRIPES;
  uint32_t stripes = (uint32_t)min_u64(wanted, (uint64_t)device->processors * each);
  FOR_EACH(device, read_alone, stripes, .reading = *reading, .found = search->found,
           .stripes = stripes);
}

static spate_status search_and_keep(spate_searcher *copy, void *user) {
  (void)copy;
  struct lone_search *search = user;
  struct searches *searches = search->searches;
  const struct reading *reading = &searches->reading;
  uint32_t place = search->found.place;
  TRY(reading->targets && !search->validates ? reach_targets(search)
                                             : search_once(search, NO_VERTEX));
  if (place == NO_ITEM || searches->ids[place] == NO_VERTEX || !search->found.keys)
    return SPATE_OK;
  if (reading->kind == READ_FLOWS)
    return read_lone_flows(searches, &search->found);
  if (reading->kind == READ_LENGTHS)
    return read_lengths(search);
  read_stripes(search);
  return SPATE_OK;
}

static spate_status search_from(struct searches *searches, stored_index source, uint32_t place,
                                bool validates) {
  const struct reading *reading = &searches->reading;
  bit_id id = place == NO_ITEM ? NO_VERTEX : searches->ids[place];
  struct lone_search search = {searches, {0, reading->target_count}, .validates = validates};
  if (searches->runs && place != NO_ITEM)
    search.run = searches->runs[place];
  search.found = (struct found){measure_of(searches), .vertices.end = NO_VERTEX,
                                .count = reading->layout.owned, .place = place,
                                .source = local_if_own(&reading->layout, id)};
  return query_from_source(searches->copy, source, search_and_keep, &search);
}

spate_status search_and_read(struct searches *searches, uint32_t place) {
  return search_from(searches, searches->sources[place], place, false);
}

spate_status search_to_validate(struct searches *searches, stored_index source, uint32_t place) {
  return search_from(searches, source, place, true);
}
