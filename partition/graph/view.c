#include "partition/graph/view.h"

#include <inttypes.h>

#include "kernels/device/gpu.h"

static const uint8_t TYPE_BYTES[] = {
    [SPATE_TYPE_INT8] = 1,   [SPATE_TYPE_INT16] = 2,  [SPATE_TYPE_INT32] = 4,
    [SPATE_TYPE_INT64] = 8,  [SPATE_TYPE_UINT8] = 1,  [SPATE_TYPE_UINT16] = 2,
    [SPATE_TYPE_UINT32] = 4, [SPATE_TYPE_UINT64] = 8, [SPATE_TYPE_FLOAT32] = 4,
    [SPATE_TYPE_FLOAT64] = 8};

static const void *address_in(const spate_array *array, uint64_t position) {
  return (const char *)array->data + (int64_t)position * array->stride * TYPE_BYTES[array->type];
}

spate_status check_array(struct device *device, const spate_array *array, const char *name,
                         bool may_be_real) {
  if (!is_given(array))
    return SPATE_OK;
  if ((unsigned)array->type >= COUNT_OF(TYPE_BYTES))
    return FAIL(SPATE_ERROR_INPUT, "%s has the unknown type %d", name, (int)array->type);
  if (array->count == 0)
    return SPATE_OK;
  if (is_real_type(array->type) && !may_be_real)
    return FAIL(SPATE_ERROR_INPUT, "%s holds floating-point numbers, and must hold integers", name);
  if (!array->data)
    return FAIL(SPATE_ERROR_INPUT, "%s is NULL", name);
  if ((uintptr_t)array->data % TYPE_BYTES[array->type])
    return FAIL(SPATE_ERROR_INPUT, "%s is not aligned for its type", name);
  if (array->on_device && !device->is_gpu)
    return FAIL(SPATE_ERROR_INPUT, "%s lies on a GPU, but this context runs on the CPU", name);
  if (array->on_device && !(device->gpu->holds(device, array->data) &&
                            device->gpu->holds(device, address_in(array, array->count - 1))))
    return FAIL(SPATE_ERROR_INPUT, "%s does not lie on GPU %d, which this context uses", name,
                device->ordinal);
  return SPATE_OK;
}

spate_status view_open(struct view *view, struct device *device, struct pool *pool) {
  view->device = device;
  return DEVICE_ARRAY(device, pool, view->findings, 1);
}

spate_status view_translate(struct view *view, const uint32_t *table, uint64_t count,
                            struct pool *pool) {
  uint32_t *copy;
  TRY(DEVICE_ARRAY(view->device, pool, copy, count));
  device_copy(view->device, copy, table, count * sizeof *copy);
  view->table = copy;
  view->table_count = count;
  return device_wait(view->device);
}

/* Gives an array of that one number, on the host. */
static spate_status fetch(const struct view *view, uint64_t position, uint64_t *room,
                          spate_array *one) {
  const spate_array *array = &view->array;
  *one = (spate_array){room, 1, 1, array->type};
  return device_download(view->device, room, address_in(array, position), TYPE_BYTES[array->type]);
}

static spate_status fail_at(const struct view *view, uint64_t position) {
  uint64_t room;
  spate_array one;
  TRY(fetch(view, position, &room, &one));
  uint64_t value = integer_in(&one, 0);
  bool is_negative = value > INT64_MAX && one.type != SPATE_TYPE_UINT64;
  error_set("%s[%" PRIu64 "] is %s%" PRIu64, view->name, position, is_negative ? "-" : "",
            is_negative ? 0 - value : value);
  const char *start = spate_error_message();
  if (view->role == VIEW_INTEGERS && view->counted)
    return FAIL(SPATE_ERROR_INPUT, "%s, which is out of range for %" PRIu64 " %s", start,
                view->limit, view->counted);
  if (view->role == VIEW_INTEGERS)
    return FAIL(SPATE_ERROR_INPUT, "%s, which is out of range: not 0 to %" PRIu64, start,
                view->limit - 1);
  if (position == 0)
    return FAIL(SPATE_ERROR_INPUT, "%s, but offsets must start at 0", start);
  if (is_negative || value <= view->entries)
    return FAIL(SPATE_ERROR_INPUT, "%s, which is less than the offset before it", start);
  return FAIL(SPATE_ERROR_INPUT, "%s, but there are only %" PRIu64 " edges", start, view->entries);
}

static void start_sweep(const struct view *view) {
  device_fill(view->device, view->findings, 0, sizeof *view->findings);
}

static spate_status end_sweep(struct view *view) {
  struct view_findings found;
  if (view->role == VIEW_OFFSETS)
    FOR_EACH(view->device, check_offsets, divide_up(view->array.count, OFFSETS_PER_RUN),
             .offsets = view->array, .entries = view->entries, .findings = view->findings);
  TRY(device_download(view->device, &found, view->findings, sizeof found));
  uint64_t checksum = 0;
  for (size_t i = 0; i < CHECKSUM_SLOTS; i++)
    checksum += found.checksums[i];
  if (view->has_checksum && (found.inverted_fault || checksum != view->checksum))
    return FAIL(SPATE_ERROR_INPUT,
                "the graph borrows its array of %s, which has changed since it was first read; "
                "make the graph again, from a copy if the array must change",
                view->name);
  if (found.inverted_fault)
    return fail_at(view, ~found.inverted_fault);
  view->has_checksum = true;
  view->checksum = checksum;
  view->highest = found.highest;
  view->has_wide = found.has_wide;
  return SPATE_OK;
}

spate_status view_check(struct view *view) {
  if (view->role != VIEW_OFFSETS)
    return view_read(view, 0, view->entries, NULL, NULL);
  uint64_t room;
  spate_array last;
  start_sweep(view);
  TRY(end_sweep(view));
  TRY(fetch(view, view->array.count - 1, &room, &last));
  view->entries = min_u64(view->entries, integer_in(&last, 0));
  return SPATE_OK;
}

spate_status view_read(struct view *view, uint64_t first, uint64_t count, uint32_t *to,
                       uint32_t *lower) {
  if (count == 0)
    return SPATE_OK;
  if (first == 0)
    start_sweep(view);
  if (view->role == VIEW_OFFSETS)
    FOR_EACH(view->device, expand_offsets, count, .offsets = view->array, .first = first,
             .table = view->table, .to = to);
  else if (view->role == VIEW_WEIGHTS)
    FOR_EACH(view->device, decode_weights, count, .array = view->array, .first = first,
             .to = {to, lower}, .findings = view->findings);
  else
    FOR_EACH(view->device, decode_view, count, .array = view->array, .limit = view->limit,
             .first = first, .table = view->table, .to = to, .findings = view->findings);
  return first + count == view->entries ? end_sweep(view) : SPATE_OK;
}

static uint64_t numbers_used(const struct view *view) {
  return view->role == VIEW_OFFSETS ? view->array.count : view->entries;
}

uint64_t view_upload_bytes(const struct view *view) {
  return (numbers_used(view) + view->table_count) * sizeof(uint32_t) + sizeof *view->findings;
}

/* The host's threads fill one piece while the other travels. */
spate_status view_upload(struct view *view, struct device *device, uint32_t *staging,
                         uint64_t piece, struct pool *pool) {
  struct view plain = *view;
  plain.role = VIEW_INTEGERS;
  plain.limit = view->role == VIEW_OFFSETS ? view->entries + 1 : view->limit;
  plain.entries = numbers_used(view);
  plain.table = NULL;
  uint32_t *numbers;
  TRY(DEVICE_ARRAY(device, pool, numbers, plain.entries));
  for (uint64_t done = 0; done < plain.entries; done += piece) {
    uint32_t *filled = staging + done % (2 * piece);
    uint64_t count = min_u64(piece, plain.entries - done);
    TRY(view_read(&plain, done, count, filled, NULL));
    TRY(device_wait(device));
    device_copy(device, numbers + done, filled, count * sizeof *numbers);
  }
  view->array = (spate_array){numbers, plain.entries, 1, SPATE_TYPE_UINT32, true};
  TRY(view_open(view, device, pool));
  return view->table ? view_translate(view, view->table, view->table_count, pool)
                     : device_wait(device);
}
