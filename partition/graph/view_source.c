#include "partition/graph/view_source.h"

#include <inttypes.h>

/* Pinning memory is slow, so an upload goes in pieces, of at most this many numbers. */
enum { LEAST_PIECES = 16, MOST_PIECE = 1 << 20 };

static spate_status check_lengths(struct view_source *source) {
  const struct view *ends = source->views;
  const struct view *listed = &ends[ends[SOURCES_VIEW].role == VIEW_OFFSETS];
  source->entries = is_given(&listed->array) ? listed->array.count : 0;
  for (struct view *view = source->views; view < source->views + VIEWS; view++) {
    view->entries = source->entries;
    uint64_t count = is_given(&view->array) ? view->array.count : 0;
    bool is_needed = view <= &ends[TARGETS_VIEW] || is_given(&view->array);
    if (is_needed && view->role != VIEW_OFFSETS && count != source->entries)
      return FAIL(SPATE_ERROR_INPUT, "%s has %" PRIu64 " numbers, but %s has %" PRIu64, view->name,
                  count, listed->name, source->entries);
  }
  return SPATE_OK;
}

spate_status view_source_check(struct view_source *source, spate_context *context,
                               struct pool *pool) {
  struct view *views = source->views;
  source->device = &context->device;
  cpu_device_open(&source->processor);
  for (struct view *view = views; view < views + VIEWS; view++) {
    TRY(check_array(source->device, &view->array, view->name, view->role == VIEW_WEIGHTS));
    view->array.on_device &= is_given(&view->array) && view->array.count > 0;
    TRY(view_open(view, view->array.on_device ? source->device : &source->processor, pool));
  }
  TRY(check_lengths(source));
  for (struct view *view = views; view < views + VIEWS; view++)
    if (view->role == VIEW_OFFSETS) {
      TRY(view_check(view));
      source->entries = view->entries;
    }
  for (struct view *view = views; view < views + VIEWS; view++) {
    view->entries = source->entries;
    if (view->role != VIEW_OFFSETS && is_given(&view->array))
      TRY(view_check(view));
  }
  return SPATE_OK;
}

static bool fills_device(const struct view_source *source) {
  for (const struct view *view = source->views; view < source->views + VIEWS; view++)
    if (view->array.on_device)
      return true;
  return false;
}

/* For an array on the host, among others on the device. */
static spate_status read_to_device(struct view_source *source, struct view *view, uint64_t first,
                                   uint64_t count, uint32_t *to, uint32_t *lower) {
  SCOPED_POOL(scratch);
  uint32_t *numbers;
  TRY(DEVICE_ARRAY(view->device, &scratch, numbers, lower ? 2 * count : count));
  TRY(view_read(view, first, count, numbers, lower ? numbers + count : NULL));
  device_copy(source->device, to, numbers, count * sizeof *numbers);
  if (lower)
    device_copy(source->device, lower, numbers + count, count * sizeof *numbers);
  return device_wait(source->device);
}

static spate_status read_views(void *state, uint64_t first, const struct edge_batch *batch) {
  struct view_source *source = state;
  uint32_t *arrays[] = {BATCH_ARRAYS(*batch)};
  for (int i = 0; i < VIEWS && batch->count > 0; i++) {
    struct view *view = &source->views[i];
    uint32_t *lower = i == WEIGHTS_VIEW ? batch->weights.lower : NULL;
    if (arrays[i])
      TRY(view->array.on_device == fills_device(source)
              ? view_read(view, first, batch->count, arrays[i], lower)
              : read_to_device(source, view, first, batch->count, arrays[i], lower));
  }
  return SPATE_OK;
}

static bool is_worth_uploading(const struct view *view) {
  return is_given(&view->array) && !view->array.on_device && view->role != VIEW_WEIGHTS;
}

static spate_status upload_views(struct edge_source *copy, uint64_t spare_bytes,
                                 struct pool *pool) {
  SCOPED_POOL(scratch);
  const struct view_source *source = copy->state;
  uint64_t bytes = 0;
  for (const struct view *view = source->views; view < source->views + VIEWS; view++)
    bytes += is_worth_uploading(view) ? view_upload_bytes(view) : 0;
  if (!source->device->is_gpu || source->entries - 1 >= UINT32_MAX || !bytes || bytes > spare_bytes)
    return SPATE_OK;
  struct view_source *uploaded;
  uint32_t *staging;
  uint64_t piece = min_u64(divide_up(bytes / sizeof *staging, LEAST_PIECES), MOST_PIECE);
  TRY(HOST_ARRAY(pool, uploaded, 1));
  TRY(STAGING_ARRAY(source->device, &scratch, staging, 2 * piece));
  *uploaded = *source;
  for (struct view *view = uploaded->views; view < uploaded->views + VIEWS; view++)
    if (is_worth_uploading(view))
      TRY(view_upload(view, source->device, staging, piece, pool));
  copy->state = uploaded;
  copy->fills_device = true;
  return SPATE_OK;
}

spate_status view_source_attach(struct view_source *source, struct team *team,
                                struct edge_source *edges) {
  const struct view *optional = &source->views[KINDS_VIEW];
  uint64_t givers[] = {is_given(&optional[0].array), is_given(&optional[1].array),
                       source->views[TARGETS_VIEW].role == VIEW_OFFSETS,
                       source->views[WEIGHTS_VIEW].has_wide};
  TRY(team_reduce(team, givers, COUNT_OF(givers), MPI_UINT64_T, MPI_SUM));
  for (int i = 0; i < VIEWS - KINDS_VIEW; i++)
    if (source->entries && givers[i] && !is_given(&optional[i].array))
      return FAIL(SPATE_ERROR_INPUT, "some ranks gave %s, and others did not", optional[i].name);
  edges->local_count = source->entries;
  edges->has_kinds = givers[0] > 0;
  edges->has_weights = givers[1] > 0;
  edges->has_wide_weights = givers[3] > 0;
  edges->fills_device = fills_device(source);
  edges->reads_sources_alone = edges->has_only_edges = true;
  edges->is_by_target = givers[2] > 0; /* alike on all ranks, as their estimates must be */
  edges->read = read_views;
  edges->upload = upload_views;
  edges->state = source;
  return SPATE_OK;
}
