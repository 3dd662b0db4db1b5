#include "partition/graph/edge_reader.h"

#include "base/hooks.h"
#include "kernels/shard/census.h"
#include "kernels/shard/views.h"
#include "kernels/shard/weights.h"
#include "partition/ranks/device_arrays.h"

enum { ROWS_PER_THREAD = 1 << 14 };

static spate_status allocate_batch(const struct edge_reader *reader, bool staging, unsigned flags,
                                   struct edge_batch *batch) {
  const struct edge_source *source = &reader->source;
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
  *reader = (struct edge_reader){.source = *source, .total_entries = source->local_count};
  TRY(team_sum(&context->team, &reader->total_entries));
  reader->router = router_for(context, pool, reader->total_entries);
  reader->rounds = divide_up(source->local_count, reader->router.round_keys);
  TRY(team_max(&context->team, &reader->rounds));
  if (source->filter.numbers)
    TRY(DEVICE_COPY(&context->device, pool, reader->source.filter.numbers, source->filter.numbers,
                    bitset_words(source->kind_count)));
  TRY(allocate_batch(reader, false, flags, &reader->loaded));
  if (source->fills_device || !(context->device.is_gpu || hook_or(hooks.staged_edges, 0)))
    return SPATE_OK;
  TRY(allocate_batch(reader, true, flags, &reader->staged[0]));
  return allocate_batch(reader, true, flags, &reader->staged[1]);
}

/* The offsets of a batch's rows, from the batch's start, are as a rule far fewer than its entries.
 * Then they are staged in place of the end that they stand for. Otherwise this gives no rows. */
static struct share stage_rows(const struct entry_rows *rows, uint64_t first, uint64_t count,
                               uint32_t *offsets) {
  if (!rows || rows->vertices || count == 0)
    return (struct share){0};
  struct share held = {row_of_entry(rows, first)};
  held.count = row_of_entry(rows, first + count - 1) + 1 - held.first;
  if (held.count >= count)
    return (struct share){0};
  offsets[0] = 0;
#pragma omp parallel for schedule(static) if (held.count > ROWS_PER_THREAD)
  for (uint64_t row = 1; row < held.count; row++)
    offsets[row] = (uint32_t)(rows->offsets[held.first + row] - rows->first_entry - first);
  offsets[held.count] = (uint32_t)count;
  return held;
}

static stored_index **end_of(struct edge_batch *batch, bool is_target) {
  return is_target ? &batch->targets : &batch->sources;
}

/* The device works on the round before until this one has been read. */
static spate_status read_through_staging(struct edge_reader *reader, uint64_t first,
                                         struct edge_batch batch) {
  const struct edge_source *source = &reader->source;
  struct device *device = reader->router.device;
  struct edge_batch staged = reader->staged[0];
  reader->staged[0] = reader->staged[1];
  reader->staged[1] = staged;
  staged.count = batch.count;
  bool by_target = source->is_by_target;
  uint32_t *offsets = *end_of(&staged, by_target);
  struct share rows = stage_rows(batch.targets ? source->rows : NULL, first, batch.count, offsets);
  if (rows.count)
    *end_of(&staged, by_target) = NULL;
  TRY(source->read(source->state, first, &staged));
  TRY(device_wait(device));
  if (rows.count) {
    uint32_t *unfilled = *end_of(&batch, !by_target);
    device_copy(device, unfilled, offsets, (rows.count + 1) * sizeof *offsets);
    FOR_EACH(device, expand_offsets, batch.count,
             .offsets = {unfilled, rows.count + 1, 1, SPATE_TYPE_UINT32, true},
             .first_vertex = vertex_of_entry_row(source->rows, rows.first),
             .to = *end_of(&batch, by_target));
  }
  const void *from[] = {BATCH_ARRAYS(staged)};
  void *to[] = {BATCH_ARRAYS(batch)};
  for (size_t i = 0; i < COUNT_OF(to); i++)
    if (from[i])
      device_copy(device, to[i], from[i], batch.count * sizeof(uint32_t));
  return SPATE_OK;
}

spate_status edge_reader_read(struct edge_reader *reader, uint64_t round,
                              struct edge_batch *batch) {
  const struct edge_source *source = &reader->source;
  uint64_t first = min_u64(round * reader->router.round_keys, source->local_count);
  TRY(interrupt_poll());
  *batch = reader->loaded;
  batch->count = min_u64(batch->count, source->local_count - first);
  struct edge_batch read = *batch;
  if (source->drawn.law != WEIGHTS_OF_INPUT)
    read.weights = (struct weights){0};
  TRY(reader->staged[0].sources ? read_through_staging(reader, first, read)
                                : source->read(source->state, first, &read));
  if (batch->weights.upper != read.weights.upper)
    FOR_EACH(reader->router.device, draw_weights, batch->count, .batch = *batch,
             .drawn = source->drawn);
  const struct entry_filter filter = source->filter;
  if (batch->targets && (!source->has_only_edges || filter.has_mask || filter.numbers))
    FOR_EACH(reader->router.device, blank_non_edges, batch->count, .batch = *batch,
             .filter = filter);
  return SPATE_OK;
}

void edge_reader_report(const struct edge_reader *reader, uint64_t round, const char *work) {
  team_progress(reader->router.team, "%s: %d%%", work, (int)(100 * round / reader->rounds));
}
