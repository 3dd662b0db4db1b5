#include "src/algorithms/near_far/searches.h"

#include "base/hooks.h"

/* A list is probed if it has this many sources for each processor. */
enum { LONG_LIST = 4 };

/* For a thread, and for a whole GPU, to search one vertex without lanes. */
static const double VERTEX_SECONDS[] = {30e-9, .16e-9};

spate_status upload_ids(spate_searcher *copy, const stored_index *vertices, uint64_t count,
                        struct pool *pool, const bit_id **ids) {
  bit_id *on_device;
  TRY(DEVICE_COPY(copy->device, pool, on_device, vertices, count));
  *ids = on_device;
  return find_ids(copy, on_device, count, on_device);
}

void search_backwards_into(spate_searcher *copy, struct reading *reading) {
  struct query *query = &copy->query;
  reading->hidden = query->stops.count && !query->given.leaves_stops ? query->filter.stopped : NULL;
  query->given.leaves_stops = true;
}

enum measure measure_of(const struct searches *searches) {
  const struct metric *metric = searches->metric;
  return !metric->weighted                 ? BY_HOPS
         : metric->single                  ? BY_SINGLE
         : searches->copy->weights.is_wide ? BY_WIDE
                                           : BY_DOUBLE;
}

struct flow_graph flow_graph_of(const spate_searcher *copy) {
  const struct weighted_view *view = &copy->weights.view;
  uint64_t mean_row = view->arcs / max_u32(view->layout.owned, 1);
  return (struct flow_graph){*view, copy->weights.plan.ghosts, copy->query.filter,
                             copy->sharded.numbering.stored_of,
                             view->layout.ranks > 1 ? UINT32_MAX : 2 * (uint32_t)mean_row + 2};
}

/* A lone search of so few arcs is mostly launches. So such a graph is searched in slots even if it
 * has hubs and wide frontiers. */
bool is_small(const struct searches *searches) {
  uint32_t bits = searches->reading.kind == READ_FLOWS ? 25 : searches->metric->weighted ? 22 : 20;
  return searches->copy->sharded.arcs >> bits == 0;
}

spate_status searches_start(struct searches *searches) {
  spate_searcher *copy = searches->copy;
  struct reading *reading = &searches->reading;
  uint32_t count = searches->count;
  reading->layout = copy->sharded.shards->layout;
  searches->touched = reading->layout.owned;
  TRY(HOST_ARRAY(searches->pool, searches->ids, count));
  TRY(HOST_ARRAY(searches->pool, searches->is_done, count));
  TRY(upload_ids(copy, searches->sources, count, searches->pool, &reading->sources));
  TRY(device_download(copy->device, searches->ids, reading->sources, count * sizeof(bit_id)));
  for (uint32_t place = 0; place < count; place++)
    searches->done += searches->is_done[place] = searches->ids[place] == NO_VERTEX;
  return searches->runs
             ? DEVICE_COPY(copy->device, searches->pool, reading->runs, searches->runs, count)
             : SPATE_OK;
}

/* Spread evenly over those that are left. */
static spate_status queue_some(struct searches *searches, uint32_t most) {
  uint32_t step = (searches->count - searches->done) / most;
  TRY(HOST_RESIZE(searches->pool, searches->queue, most));
  for (uint32_t place = 0, passed = 0; searches->queued < most; place++)
    if (!searches->is_done[place] && passed++ % step == 0)
      searches->queue[searches->queued++] = place;
  return SPATE_OK;
}

static bool lanes_may_pay(const struct searches *searches, uint32_t left) {
  const spate_searcher *copy = searches->copy;
  const struct device *device = copy->device;
  double each = VERTEX_SECONDS[device->is_gpu] / (device->is_gpu ? 1 : device->processors);
  bool pays = !copy->sharded.numbering.skewed && left >= LONG_LIST * device->processors &&
              left * searches->touched * each > 3 * neighbours_seconds(copy);
  /* A GPU has more use for the memory as further slots, which the passes of flows need. */
  bool can_read = searches->reading.kind < READ_FLOWS || (!searches->runs && !device->is_gpu);
  return can_read && hook_or(hooks.near_far_lanes, pays) &&
         searches->reading.layout.words <= UINT32_MAX / 32 / MOST_LANES;
}

/* May queue nothing. */
static spate_status enter_next_stage(struct searches *searches) {
  const struct device *device = searches->copy->device;
  uint32_t left = searches->count - searches->done;
  uint32_t lanes = lanes_of(measure_of(searches));
  bool reads_lengths = searches->reading.kind == READ_LENGTHS;
  bool is_short = left < LONG_LIST * device->processors;
  bool is_ready = false;
  /* Only a lone search tells of sums that overflow, or has a strategy. */
  bool needs_alone =
      !reads_lengths && (sums_may_overflow(searches->copy, searches->metric) ||
                         (!searches->metric->weighted && sets_strategy(&searches->copy->query)));
  bool probe_failed =
      searches->stage == PROBING && searches->queued && searches->given_up == searches->queued;
  /* Without a limit, most searches of a large skewed graph meet a hub. A short list risks none. */
  bool meets_hubs = searches->stage == UNSTARTED && is_short && !reads_lengths &&
                    searches->copy->sharded.numbering.skewed && !is_small(searches) &&
                    !metric_has_limit(searches->metric);
  if (searches->reading.layout.ranks > 1 || needs_alone || probe_failed || meets_hubs)
    searches->stage = IN_SLOTS;
  searches->stage++;
  searches->queued = searches->next = searches->given_up = 0;
  slots_release(searches);
  if (searches->stage == PROBING) {
    if (is_short || reads_lengths)
      return SPATE_OK;
    uint32_t count = max_u32(device->processors, LONG_LIST);
    TRY(slots_equip(searches, 1, count, &is_ready));
    return is_ready ? queue_some(searches, count) : SPATE_OK;
  }
  if (searches->stage == IN_LANES) {
    if (lanes_may_pay(searches, left))
      TRY(queue_neighbours(searches, lanes));
    TRY(slots_equip(searches, lanes, searches->queued, &is_ready));
    searches->queued = is_ready ? searches->queued : 0;
    return SPATE_OK;
  }
  if (searches->stage == IN_SLOTS)
    TRY(slots_equip(searches, 1, left, &is_ready));
  return is_ready || searches->stage == ONE_BY_ONE ? queue_some(searches, left) : SPATE_OK;
}

static spate_status search_in_slots(struct searches *searches) {
  uint32_t lanes = searches->stage == IN_LANES ? lanes_of(measure_of(searches)) : 1;
  const uint32_t *touched;
  uint32_t count;
  double sum = 0;
  TRY(slots_search(searches, &touched, &count));
  for (uint32_t i = 0; i < count; i++, searches->next++) {
    const uint32_t *places = searches->queue + (uint64_t)searches->next * lanes;
    sum += touched[i];
    searches->given_up += touched[i] == 0;
    for (uint32_t lane = 0; touched[i] && lane < lanes && places[lane] != NO_ITEM; lane++) {
      searches->is_done[places[lane]] = true;
      searches->done++;
    }
  }
  if (searches->stage == PROBING && sum > 0)
    searches->touched = sum / count;
  return SPATE_OK;
}

spate_status searches_next(struct searches *searches) {
  while (searches->done < searches->count && searches->next == searches->queued)
    TRY(enter_next_stage(searches));
  if (searches->done < searches->count && searches->stage < ONE_BY_ONE) {
    TRY(search_in_slots(searches));
  } else if (searches->done < searches->count) {
    TRY(search_and_read(searches, searches->queue[searches->next++]));
    searches->done++;
  }
  if (searches->done == searches->count)
    slots_release(searches);
  return SPATE_OK;
}

spate_status searches_work(spate_searcher *copy, struct jobs *jobs, void *searches) {
  (void)copy;
  TRY(searches_next(searches));
  jobs->done = ((struct searches *)searches)->done;
  return SPATE_OK;
}
