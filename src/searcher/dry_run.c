#include "src/searcher/dry_run.h"

#include "kernels/device/counting_device.h"

enum { SMALL_ARRAYS_BYTES = 1 << 18 };

spate_status dry_take(struct dry_run *run, struct pool *pool, uint64_t bytes) {
  char *taken;
  return DEVICE_ARRAY(&run->context.device, pool, taken, bytes);
}

spate_status dry_read_edges(struct dry_run *run, struct pool *pool, uint32_t values,
                            uint32_t tables) {
  const struct footprint *footprint = &run->footprint;
  return dry_take(run, pool,
                  footprint->batch_bytes +
                      routing_bytes(footprint, footprint->entry_keys, values, tables));
}

spate_status job_bytes(const struct team *team, const struct graph_shape *shape, uint32_t ranks,
                       dry_job job, uint64_t *bytes) {
  struct dry_run run = {shape,
                        footprint_of(shape, ranks, team->round_bytes),
                        {.team = team_alone(team), .info.exchange = SPATE_EXCHANGE_MPI}};
  uint64_t known = max_u64(shape->longest_in, shape->longest_out);
  uint32_t longest = known ? (uint32_t)min_u64(known, UINT32_MAX) : UINT32_MAX;
  struct shard_view shard = {.layout = run.footprint.layout, .arcs = run.footprint.arcs};
  shard.layout.owned = shard.layout.slice_words * 32;
  struct numbering numbering = {
      .layout = shard.layout,
      .facts = {(uint32_t)shape->connected, shard.layout.words, longest, longest},
      .vertices = (uint32_t)shape->vertices,
      .skewed = shape->skewed,
      .by_id.count = shard.layout.owned};
  run.searcher = (spate_searcher){
      .context = &run.context,
      .team = &run.context.team,
      .device = &run.context.device,
      .sharded = {
          .numbering = numbering, .largest_shard_arcs = shard.arcs, .count = 1, .shards = &shard}};
  counting_device_open(&run.context.device);
  spate_status status = job(&run);
  pool_release(&run.context.pool);
  *bytes =
      SMALL_ARRAYS_BYTES + max_u64(run.footprint.peak_bytes,
                                   run.footprint.resident_bytes + run.context.device.peak_bytes);
  return status;
}
