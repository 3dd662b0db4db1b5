#include "partition/graph/edge_reader.h"

/* A GPU needs large batches to be busy; a processor does better with ones that fit its cache. */
enum { GPU_ROUND_ENTRIES = 1 << 24, CPU_ROUND_ENTRIES = 1 << 19, MOST_ENTRY_BYTES = 16 };

/* Sorting needs the rest of the memory more. */
enum { KEEP_SHARE_OF_ROOM = 8 };

static spate_status allocate_batch(struct edge_reader *reader, struct pool *pool, bool staging,
                                   bool weights, struct edge_batch *batch) {
  void *arrays[] = {&batch->sources, &batch->targets,
                    reader->source->has_kinds ? &batch->kinds : NULL,
                    weights ? &batch->weights : NULL};
  for (size_t i = 0; i < COUNT_OF(arrays); i++)
    if (arrays[i])
      TRY(staging ? device_allocate_staging(reader->device, pool, arrays[i], batch->count,
                                            sizeof(uint32_t), "edges")
                  : device_allocate(reader->device, pool, arrays[i], batch->count, sizeof(uint32_t),
                                    false, "edges"));
  return SPATE_OK;
}

spate_status edge_reader_open(struct edge_reader *reader, struct pool *pool, struct team *team,
                              struct device *device, const struct edge_source *source,
                              unsigned flags) {
  bool weights = (flags & READ_WEIGHTS) && source->has_weights;
  uint64_t round_entries = min_u64(team->round_bytes / MOST_ENTRY_BYTES,
                                   device->is_gpu ? GPU_ROUND_ENTRIES : CPU_ROUND_ENTRIES);
  *reader = (struct edge_reader){
      .team = team,
      .device = device,
      .source = source,
      .rounds = divide_up(source->local_count, round_entries),
      .round_entries = round_entries,
      .total_entries = source->local_count,
  };
  TRY(team_max(team, &reader->rounds));
  TRY(team_sum(team, &reader->total_entries));

  uint64_t room;
  TRY(device_room(device, &room));
  uint64_t bytes = source->local_count * sizeof(uint32_t) * (2U + source->has_kinds + weights);
  /* Reading is collective, so either all ranks keep their entries or none. */
  uint64_t rereads =
      !(flags & READ_OFTEN) || source->in_memory || bytes > room / KEEP_SHARE_OF_ROOM;
  TRY(team_max(team, &rereads));
  reader->keeps = !rereads;

  uint64_t batch_entries = min_u64(source->local_count, round_entries);
  reader->loaded.count = reader->keeps ? source->local_count : batch_entries;
  TRY(allocate_batch(reader, pool, false, weights, &reader->loaded));
  if (source->fills_device || !device->is_gpu)
    return SPATE_OK;
  reader->staged.count = batch_entries;
  return allocate_batch(reader, pool, true, weights, &reader->staged);
}

static spate_status read_through_staging(struct edge_reader *reader, uint64_t first,
                                         const struct edge_batch *batch) {
  struct device *device = reader->device;
  struct edge_batch *staged = &reader->staged;
  uint64_t bytes = batch->count * sizeof(uint32_t);
  staged->count = batch->count;
  TRY(reader->source->read(reader->source->state, first, staged));
  device_copy(device, batch->sources, staged->sources, bytes);
  device_copy(device, batch->targets, staged->targets, bytes);
  if (batch->kinds)
    device_copy(device, batch->kinds, staged->kinds, bytes);
  if (batch->weights)
    device_copy(device, batch->weights, staged->weights, bytes);
  return device_wait(device);
}

spate_status edge_reader_read(struct edge_reader *reader, uint64_t round,
                              struct edge_batch *batch) {
  const struct edge_source *source = reader->source;
  const struct edge_batch *loaded = &reader->loaded;
  uint64_t first = min_u64(round * reader->round_entries, source->local_count);
  uint64_t place = reader->keeps ? first : 0;
  *batch = (struct edge_batch){
      .sources = loaded->sources + place,
      .targets = loaded->targets + place,
      .kinds = loaded->kinds ? loaded->kinds + place : NULL,
      .weights = loaded->weights ? loaded->weights + place : NULL,
      .count = min_u64(reader->round_entries, source->local_count - first),
  };
  if (round < reader->kept_rounds)
    return SPATE_OK;
  TRY(reader->staged.sources ? read_through_staging(reader, first, batch)
                             : source->read(source->state, first, batch));
  reader->kept_rounds += reader->keeps;
  return SPATE_OK;
}
