/* Memory and batches for the searches of kernels/routes/solo.h. */
#include "kernels/routes/solo.h"
#include "base/hooks.h"
#include "src/algorithms/routes/routes.h"

enum {
  FEWEST_GPU_SOLOS = 8, /* fewer are done sooner by the whole device, in turn */
  BATCH_PER_SLOT = 8,
  IDS_PER_OFFER = 32,
  LEAST_OFFERS = 4096,
  PLAIN_TARGETS = 4, /* for each thread of a search */
  GPU_PLAIN_TARGETS = 1024 * PLAIN_TARGETS,
};

struct soloists {
  const struct routing *routing;
  struct run_solos_args args;
  uint32_t slots;
  bool keeps_counts;
  struct pair_run *batch; /* on the host */
  struct pair_run *runs;
};

static spate_status describe_searches(spate_searcher *copy, struct soloists *soloists) {
  const struct routing *routing = soloists->routing;
  const struct query *query = &copy->query;
  uint32_t ids = (uint32_t)numbering_ids(&copy->sharded.numbering);
  bool single = routing->options.precision == SPATE_PRECISION_SINGLE;
  bool is_wide = copy->weights.graph.is_wide;
  struct run_solos_args *args = &soloists->args;
  *args = (struct run_solos_args){.measure = !routing->weighted ? BY_HOPS
                                             : single           ? BY_SINGLE
                                             : is_wide          ? BY_WIDE
                                                                : BY_DOUBLE,
                                  .rows = query_shard(copy, 0).by_source,
                                  .weighted = copy->weights.graph.view,
                                  .filter = query->filter,
                                  .limit = copy->mask.allowed_arcs ? query->max_depth : 0,
                                  .pairs = routing->on_device,
                                  .slots = {ids, ids / IDS_PER_OFFER + LEAST_OFFERS}};
  args->plain_targets =
      hook_or(hooks.plain_targets, copy->device->is_gpu ? GPU_PLAIN_TARGETS : PLAIN_TARGETS);
  for (uint32_t i = 0; routing->weighted && i < routing->run_count; i++)
    soloists->keeps_counts |= routing->runs[i].count > args->plain_targets;
  if (routing->weighted) /* without a limit, a sum that overflows must be seen */
    args->limit = routing->limit + (routing->limit + 1 == unreached_key(single));
  args->slots.capacity = min_u32(hooks.solo_offers, args->slots.capacity);
  return SPATE_OK;
}

/* Leaves no slot if solos would not pay, or have no room. */
static spate_status count_slots(spate_searcher *copy, uint64_t jobs, struct soloists *soloists) {
  struct device *device = copy->device;
  const struct run_solos_args *args = &soloists->args;
  uint64_t id_bytes = key_bytes(args->measure) + soloists->keeps_counts * sizeof(uint32_t);
  uint64_t slot_bytes = args->slots.ids * id_bytes +
                        args->slots.capacity * (SOLO_PILES * sizeof(struct offer) + sizeof(bit_id));
  uint64_t room;
  TRY(device_room(device, &room));
  soloists->slots = (uint32_t)min_u64(min_u64(jobs, device->processors), room / 2 / slot_bytes);
  uint32_t fewest =
      hook_or(hooks.fewest_solos, device->is_gpu ? FEWEST_GPU_SOLOS : (device->processors + 1) / 2);
  if (soloists->slots < fewest)
    soloists->slots = 0;
  return SPATE_OK;
}

static spate_status equip(spate_searcher *copy, uint64_t jobs, struct pool *pool,
                          struct soloists *soloists) {
  struct device *device = copy->device;
  struct run_solos_args *args = &soloists->args;
  struct solo_slots *slots = &args->slots;
  TRY(describe_searches(copy, soloists));
  TRY(count_slots(copy, jobs, soloists));
  uint64_t count = soloists->slots;
  TRY(device_allocate(device, pool, (void *)&slots->distances, count * slots->ids,
                      key_bytes(args->measure), false, "distances"));
  if (soloists->keeps_counts)
    TRY(DEVICE_ARRAY(device, pool, slots->vertex_counts, count * slots->ids));
  TRY(DEVICE_ARRAY(device, pool, slots->piles, count * SOLO_PILES * slots->capacity));
  TRY(DEVICE_ARRAY(device, pool, slots->touched, count * slots->capacity));
  TRY(DEVICE_ARRAY(device, pool, slots->touched_counts, count + 1));
  device_fill(device, slots->touched_counts, 0xff, count * sizeof *slots->touched_counts);
  args->taken = slots->touched_counts + count;
  TRY(DEVICE_ZEROS(device, pool, args->pairs.routes, soloists->routing->count));
  TRY(DEVICE_ARRAY(device, pool, soloists->runs, count * BATCH_PER_SLOT));
  args->runs = soloists->runs;
  return HOST_ARRAY(pool, soloists->batch, count * BATCH_PER_SLOT);
}

static spate_status run_batch(spate_searcher *copy, struct jobs *jobs, void *user) {
  struct soloists *soloists = user;
  struct run_solos_args *args = &soloists->args;
  if (soloists->slots == 0) {
    jobs->done = jobs->count;
    return SPATE_OK;
  }
  args->run_count =
      (uint32_t)min_u64(jobs->count - jobs->done, (uint64_t)soloists->slots * BATCH_PER_SLOT);
  for (uint32_t i = 0; i < args->run_count; i++)
    soloists->batch[i] = soloists->routing->runs[job_place(jobs, jobs->done++)];
  device_copy(copy->device, soloists->runs, soloists->batch, args->run_count * sizeof *args->runs);
  device_fill(copy->device, args->taken, 0, sizeof *args->taken);
  TWIN(copy->device, run_solos)(copy->device, args, soloists->slots);
  TRY(interrupt_status());
  return device_wait(copy->device);
}

spate_status route_by_solos(spate_searcher *searcher, struct routing *routing, double *seconds) {
  SCOPED_POOL(scratch);
  spate_searcher *copy = searcher->copy;
  if (copy->sharded.numbering.layout.ranks > 1)
    return SPATE_OK;
  struct soloists soloists = {routing};
  TRY(equip(copy, jobs_of_group(searcher, routing->run_count).count, &scratch, &soloists));
  TRY(jobs_run(searcher, routing->run_count, "sources", run_batch, &soloists, seconds));
  return device_download(copy->device, routing->routes, soloists.args.pairs.routes,
                         routing->count * sizeof *routing->routes);
}
