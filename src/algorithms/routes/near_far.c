/* Memory and batches for the searches of kernels/routes/near_far.h. */
#include "kernels/routes/near_far.h"
#include "base/hooks.h"
#include "src/algorithms/routes/routes.h"
#include "src/searcher/arena.h"

enum {
  FEWEST_GPU_SLOTS = 8, /* fewer are done sooner one by one, by the whole device */
  BATCH_PER_SLOT = 8,
  IDS_PER_OFFER = 32,
  LEAST_OFFERS = 4096,
  PLAIN_TARGETS = 4, /* for each thread of a search */
  GPU_PLAIN_TARGETS = 1024 * PLAIN_TARGETS,
};

struct batches {
  struct arena arena;
  const struct routing *routing;
  struct near_far_args args;
  uint32_t slots;
  bool keeps_counts;
  struct pair_run *batch; /* on the host */
  struct pair_run *runs;
};

static void describe_searches(spate_searcher *copy, struct batches *batches) {
  const struct routing *routing = batches->routing;
  uint32_t ids = (uint32_t)numbering_ids(&copy->sharded.numbering);
  bool is_wide = copy->weights.is_wide;
  struct near_far_args *args = &batches->args;
  *args = (struct near_far_args){.measure = !routing->weighted ? BY_HOPS
                                            : routing->single  ? BY_SINGLE
                                            : is_wide          ? BY_WIDE
                                                               : BY_DOUBLE,
                                 .rows = query_shard(copy, 0).by_source,
                                 .weighted = copy->weights.view,
                                 .filter = copy->query.filter,
                                 .limit = routing->limit,
                                 .pairs = routing->on_device,
                                 .slots = {ids, ids / IDS_PER_OFFER + LEAST_OFFERS}};
  args->plain_targets =
      hook_or(hooks.plain_targets, copy->device->is_gpu ? GPU_PLAIN_TARGETS : PLAIN_TARGETS);
  for (uint32_t i = 0; routing->weighted && i < routing->run_count; i++)
    batches->keeps_counts |= routing->runs[i].count > args->plain_targets;
  if (routing->weighted) /* without a limit, a sum that overflows must be seen */
    args->limit += routing->limit + 1 == unreached_key(routing->single);
  args->slots.capacity = min_u32(hooks.near_far_offers, args->slots.capacity);
}

static void lay_out(const spate_searcher *copy, void *workspace) {
  (void)copy;
  struct batches *batches = workspace;
  struct arena *arena = &batches->arena;
  struct near_far_args *args = &batches->args;
  struct near_far_slots *slots = &args->slots;
  uint64_t count = batches->slots;
  slots->distances = arena_take(arena, count * slots->ids * key_bytes(args->measure));
  if (batches->keeps_counts)
    ARENA_ARRAY(arena, slots->vertex_counts, count * slots->ids);
  ARENA_ARRAY(arena, slots->piles, count * NEAR_FAR_PILES * slots->capacity);
  ARENA_ARRAY(arena, slots->touched, count * slots->capacity);
  ARENA_ARRAY(arena, slots->touched_counts, count);
  ARENA_ARRAY(arena, args->taken, 1);
  args->runs = ARENA_ARRAY(arena, batches->runs, count * BATCH_PER_SLOT);
}

/* Leaves no slot if these searches would not pay, or have no room. */
static spate_status equip(spate_searcher *copy, uint64_t jobs, struct pool *pool,
                          struct batches *batches) {
  struct device *device = copy->device;
  uint32_t *count = &batches->slots;
  uint32_t fewest = hook_or(hooks.near_far_slots,
                            device->is_gpu ? FEWEST_GPU_SLOTS : (device->processors + 1) / 2);
  describe_searches(copy, batches);
  TRY(DEVICE_ZEROS(device, pool, batches->args.pairs.routes, batches->routing->count));
  *count = (uint32_t)min_u64(jobs, device->processors);
  if (*count >= fewest)
    TRY(arena_fit(&batches->arena, copy, (struct slot_plan){lay_out, count, .sixteenths = 15}));
  *count = *count < fewest ? 0 : *count;
  if (*count)
    device_fill(device, batches->args.slots.touched_counts, 0xff, *count * sizeof(uint32_t));
  return HOST_ARRAY(pool, batches->batch, (uint64_t)*count * BATCH_PER_SLOT);
}

static spate_status run_batch(spate_searcher *copy, struct jobs *jobs, void *user) {
  struct batches *batches = user;
  struct near_far_args *args = &batches->args;
  if (batches->slots == 0) {
    jobs->done = jobs->count;
    return SPATE_OK;
  }
  args->run_count =
      (uint32_t)min_u64(jobs->count - jobs->done, (uint64_t)batches->slots * BATCH_PER_SLOT);
  for (uint32_t i = 0; i < args->run_count; i++)
    batches->batch[i] = batches->routing->runs[job_place(jobs, jobs->done++)];
  device_copy(copy->device, batches->runs, batches->batch, args->run_count * sizeof *args->runs);
  device_fill(copy->device, args->taken, 0, sizeof *args->taken);
  TWIN(copy->device, near_far)(copy->device, args, batches->slots);
  TRY(interrupt_status());
  return device_wait(copy->device);
}

spate_status route_by_near_far(spate_searcher *searcher, struct routing *routing, double *seconds) {
  SCOPED_POOL(scratch);
  spate_searcher *copy = searcher->copy;
  if (copy->sharded.numbering.layout.ranks > 1)
    return SPATE_OK;
  struct batches batches = {{&scratch}, routing};
  uint64_t jobs = jobs_of_group(searcher, routing->run_count).count;
  TRY(finish_in_group(searcher, equip(copy, jobs, &scratch, &batches)));
  TRY(jobs_run(searcher, routing->run_count, "sources", run_batch, &batches, seconds));
  return device_download(copy->device, routing->routes, batches.args.pairs.routes,
                         routing->count * sizeof *routing->routes);
}
