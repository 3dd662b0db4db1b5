/* Memory and launches for the searches of kernels/near_far/near_far.h. */
#include "base/hooks.h"
#include "src/algorithms/near_far/searches.h"

enum {
  FEWEST_GPU_SLOTS = 8, /* fewer are done sooner one by one, by the whole device */
  LEAST_THREADS = 64,
  PROCESSOR_THREADS = 1024, /* of a GPU, which has the registers for so many */
  IDS_PER_OFFER = 32,
  LEAST_OFFERS = 4096,
  LONGEST_ROW = 1024,
  PLAIN_TARGETS = 4, /* for each thread of a search */
  MOST_PER_LAUNCH = 1 << 16,
};

struct slot_work {
  struct arena arena;
  struct near_far_args args;
  bool keeps_counts;
  uint32_t most; /* of a launch */
  uint32_t *places;
  uint32_t *touched; /* on the host */
};

static void describe_searches(const struct searches *searches, uint32_t lanes,
                              struct near_far_args *args) {
  const spate_searcher *copy = searches->copy;
  const struct metric *metric = searches->metric;
  uint32_t ids = (uint32_t)numbering_ids(&copy->sharded.numbering);
  bool is_roomy =
      is_small(searches) && (copy->sharded.numbering.skewed ||
                             copy->sharded.arcs > 4ULL * copy->sharded.shards->layout.owned);
  *args = (struct near_far_args){
      .measure = measure_of(searches),
      .rows = query_shard(copy, 0).by_source,
      .graph = flow_graph_of(copy),
      .leaves_stops = copy->query.given.leaves_stops,
      .limit = metric->weighted ? metric->limit : min_u64(metric->limit, ids - 1),
      .longest_row = is_roomy ? 32 * LONGEST_ROW : LONGEST_ROW,
      .usual_touched = (uint32_t)searches->touched + LEAST_OFFERS,
      .reading = searches->reading,
      .slots = {.lanes = lanes, ids, (is_roomy ? 2 * ids : ids / IDS_PER_OFFER) + LEAST_OFFERS}};
  args->slots.capacity = min_u32(hooks.near_far_offers, args->slots.capacity);
  if (sums_may_overflow(searches->copy, metric) && !metric_has_limit(metric))
    args->limit++; /* such a sum must be seen */
}

static void lay_out(const spate_searcher *copy, void *workspace) {
  struct slot_work *work = workspace;
  struct arena *arena = &work->arena;
  struct near_far_args *args = &work->args;
  struct near_far_slots *slots = &args->slots;
  uint64_t count = slots->count;
  uint64_t ids = count * slots->ids;
  slots->distances = arena_take(arena, ids * slots->lanes * key_bytes(args->measure));
  if (work->keeps_counts)
    ARENA_ARRAY(arena, slots->vertex_counts, ids);
  if (args->reading.kind == READ_FLOWS) {
    ARENA_ARRAY(arena, slots->flows, ids);
    ARENA_ARRAY(arena, slots->orders, ids + count);
    ARENA_ARRAY(arena, slots->level_ends, ids);
    if (args->reading.flows.scores && !copy->device->is_gpu)
      ARENA_ARRAY(arena, slots->scores, ids);
    if (slots->lanes > 1)
      slots->lane_keys = arena_take(arena, ids * key_bytes(args->measure));
  }
  ARENA_ARRAY(arena, slots->piles, count * NEAR_FAR_PILES * slots->capacity);
  ARENA_ARRAY(arena, slots->touched, count * slots->capacity);
  ARENA_ARRAY(arena, slots->histories, count);
  ARENA_ARRAY(arena, args->taken, 1);
  ARENA_ARRAY(arena, args->touched, work->most);
  args->places = ARENA_ARRAY(arena, work->places, (uint64_t)work->most * slots->lanes);
}

/* About as many as a round has work for. A frontier is as long as the side of the area inside. */
static uint32_t threads_for(const struct searches *searches, uint32_t lanes) {
  uint32_t threads = LEAST_THREADS;
  while (threads < PROCESSOR_THREADS && threads < sqrt(searches->touched) * (lanes > 1 ? 4 : .5))
    threads *= 2;
  return threads;
}

spate_status slots_equip(struct searches *searches, uint32_t lanes, uint32_t count,
                         bool *is_ready) {
  struct device *device = searches->copy->device;
  uint32_t fewest = device->is_gpu ? FEWEST_GPU_SLOTS : (device->processors + 1) / 2;
  /* Lanes must at least outnumber the searches that slots would run without them. */
  fewest = hook_or(hooks.near_far_slots,
                   max_u32(fewest, lanes > 1 ? 3 * device->processors / lanes : 0));
  *is_ready = false;
  if (count < fewest)
    return SPATE_OK;
  if (!searches->slots)
    TRY(HOST_ARRAY(searches->pool, searches->slots, 1));
  struct slot_work *work = searches->slots;
  struct near_far_slots *slots = &work->args.slots;
  *work = (struct slot_work){{searches->pool}, .most = min_u32(count, MOST_PER_LAUNCH)};
  describe_searches(searches, lanes, &work->args);
  struct reading *reading = &work->args.reading;
  reading->plain_targets =
      hook_or(hooks.plain_targets, PLAIN_TARGETS * (device->is_gpu ? PROCESSOR_THREADS : 1));
  for (uint32_t i = 0; reading->kind == READ_LENGTHS && i < searches->count; i++)
    work->keeps_counts |=
        searches->metric->weighted && searches->runs[i].count > reading->plain_targets;
  uint32_t all_threads = device->processors * PROCESSOR_THREADS;
  slots->threads = device->is_gpu ? threads_for(searches, lanes) : PROCESSOR_THREADS;
  slots->count = min_u32(count, all_threads / slots->threads);
  TRY(arena_fit(&work->arena, searches->copy,
                (struct slot_plan){lay_out, &slots->count, .sixteenths = 15}));
  if (slots->count < fewest)
    return SPATE_OK;
  while (slots->threads < PROCESSOR_THREADS && 2 * slots->threads * slots->count <= all_threads)
    slots->threads *= 2;
  device_fill(device, slots->histories, 0, slots->count * sizeof *slots->histories);
  if (slots->scores)
    device_fill(device, slots->scores, 0, (uint64_t)slots->count * slots->ids * sizeof(double));
  if (slots->lane_keys)
    device_fill(device, slots->lane_keys, 0xff,
                (uint64_t)slots->count * slots->ids * key_bytes(work->args.measure));
  *is_ready = true;
  return HOST_ARRAY(searches->pool, work->touched, work->most);
}

spate_status slots_search(struct searches *searches, const uint32_t **touched, uint32_t *count) {
  struct device *device = searches->copy->device;
  struct slot_work *work = searches->slots;
  const struct near_far_args *args = &work->args;
  uint64_t lanes = args->slots.lanes;
  *count = min_u32(searches->queued - searches->next, work->most);
  *touched = work->touched;
  device_copy(device, work->places, searches->queue + searches->next * lanes,
              *count * lanes * sizeof *work->places);
  device_fill(device, args->taken, 0, sizeof *args->taken);
  TWIN(device, near_far)(device, args, *count);
  TRY(interrupt_status());
  uint32_t taken;
  TRY(device_download(device, &taken, args->taken, sizeof taken));
  *count = min_u32(*count, taken);
  return device_download(device, work->touched, args->touched, *count * sizeof *args->touched);
}

void slots_release(struct searches *searches) {
  if (!searches->slots)
    return;
  pool_free(searches->pool, searches->slots->arena.memory);
  searches->slots->arena.memory = NULL;
}
