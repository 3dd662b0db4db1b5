#include "partition/graph/edge_reader.h"

#include "kernels/shard/weights.h"

static spate_status allocate_batch(const struct edge_reader *reader, bool staging, unsigned flags,
                                   struct edge_batch *batch) {
  const struct edge_source *source = reader->source;
  const struct router *router = &reader->router;
  bool is_whole = !(flags & READ_SOURCES_ONLY) || !source->reads_sources_alone;
  bool has_weights = flags & READ_WEIGHTS &&
                     (source->drawn.law == WEIGHTS_OF_INPUT ? source->has_weights : !staging);
  void *arrays[] = {&batch->sources, is_whole ? &batch->targets : NULL,
                    is_whole && source->has_kinds ? &batch->kinds : NULL,
                    has_weights ? &batch->weights.upper : NULL,
                    has_weights && gives_wide_weights(source) ? &batch->weights.lower : NULL};
  batch->count = min_u64(source->local_count, router->round_keys);
  for (size_t i = 0; i < COUNT_OF(arrays); i++)
    if (arrays[i])
      TRY(staging ? device_allocate_staging(router->device, router->pool, arrays[i], batch->count,
                                            sizeof(uint32_t), "edges")
                  : device_allocate(router->device, router->pool, arrays[i], batch->count,
                                    sizeof(uint32_t), false, "edges"));
  return SPATE_OK;
}

spate_status edge_reader_open(struct edge_reader *reader, struct pool *pool, spate_context *context,
                              const struct edge_source *source, unsigned flags) {
  *reader = (struct edge_reader){.source = source, .total_entries = source->local_count};
  TRY(team_sum(&context->team, &reader->total_entries));
  reader->router = router_for(context, pool, reader->total_entries);
  reader->rounds = divide_up(source->local_count, reader->router.round_keys);
  TRY(team_max(&context->team, &reader->rounds));
  TRY(allocate_batch(reader, false, flags, &reader->loaded));
  if (source->fills_device || !context->device.is_gpu)
    return SPATE_OK;
  return allocate_batch(reader, true, flags, &reader->staged);
}

static spate_status read_through_staging(struct edge_reader *reader, uint64_t first,
                                         const struct edge_batch *batch) {
  struct device *device = reader->router.device;
  struct edge_batch *staged = &reader->staged;
  staged->count = batch->count;
  TRY(reader->source->read(reader->source->state, first, staged));
  const void *from[] = {BATCH_ARRAYS(*staged)};
  void *to[] = {BATCH_ARRAYS(*batch)};
  for (size_t i = 0; i < COUNT_OF(to); i++)
    if (to[i])
      device_copy(device, to[i], from[i], batch->count * sizeof(uint32_t));
  return device_wait(device);
}

spate_status edge_reader_read(struct edge_reader *reader, uint64_t round,
                              struct edge_batch *batch) {
  const struct edge_source *source = reader->source;
  uint64_t first = min_u64(round * reader->router.round_keys, source->local_count);
  TRY(interrupt_poll());
  *batch = reader->loaded;
  batch->count = min_u64(batch->count, source->local_count - first);
  struct edge_batch read = *batch;
  if (source->drawn.law != WEIGHTS_OF_INPUT)
    read.weights = (struct weights){0};
  TRY(reader->staged.sources ? read_through_staging(reader, first, &read)
                             : source->read(source->state, first, &read));
  if (batch->weights.upper != read.weights.upper)
    FOR_EACH(reader->router.device, draw_weights, batch->count, .batch = *batch,
             .drawn = source->drawn);
  if (batch->targets && !source->has_only_edges)
    FOR_EACH(reader->router.device, blank_non_edges, batch->count, .batch = *batch);
  return SPATE_OK;
}

void edge_reader_report(const struct edge_reader *reader, uint64_t round, const char *work) {
  team_progress(reader->router.team, "%s: %d%%", work, (int)(100 * round / reader->rounds));
}
