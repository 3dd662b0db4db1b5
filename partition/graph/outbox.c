/* Dropping arcs into rows that have spilled, by kernels/shard/outbox.h. */
#include "partition/graph/outbox.h"

#include "base/bitset.h"
#include "base/hooks.h"
#include "kernels/device/spill.h"

enum { LEAST_ARCS = 1024, MOST_ARCS = 1 << 30, BYTES_PER_VERTEX = 16, SORT_BYTES = 17 };

/* The longer it is, the fewer times each page of the host is visited. It takes the room that
 * sorting or a search will need anyway, but makes do with what there is. */
static spate_status open_outbox(struct csr *csr, const struct message *arcs) {
  struct device *device = csr->device;
  struct outbox *outbox = &csr->outbox;
  uint64_t arc_bytes = SORT_BYTES;
  for (int k = 0; k < MOST_VALUES; k++)
    arc_bytes += arcs->values[k].first ? sizeof(uint32_t) : 0;
  uint64_t room;
  TRY(device_room(device, &room));
  room += spill_room(device);
  uint64_t bytes = max_u64(csr_sort_bytes(csr->team->round_bytes, csr->arcs.count, 0, false) / 2,
                           csr->columns / (uint64_t)csr->team->size * BYTES_PER_VERTEX);
  uint64_t wanted = min_u64(min_u64(bytes, room / 2) / arc_bytes, MOST_ARCS);
  csr->outbox_capacity = hook_or(hooks.pass_arcs, (uint32_t)max_u64(wanted, LEAST_ARCS));
  for (int k = 0; k < MOST_VALUES; k++)
    if (arcs->values[k].first)
      TRY(DEVICE_ARRAY(device, csr->pool, outbox->values[k], csr->outbox_capacity));
  TRY(DEVICE_ARRAY(device, csr->pool, csr->spare_keys, csr->outbox_capacity));
  return DEVICE_ARRAY(device, csr->pool, outbox->keys, csr->outbox_capacity);
}

static spate_status drop_outbox(struct csr *csr) {
  struct device *device = csr->device;
  struct outbox *outbox = &csr->outbox;
  struct sort_arrays arrays = {outbox->keys, csr->spare_keys};
  TRY(device->sort->sort(device, &arrays, outbox->count, bit_width(csr->rows.count)));
  outbox->keys = arrays.keys;
  csr->spare_keys = arrays.spare_keys;
  struct sorted_outbox sorted = {*outbox, csr_lengths(csr), csr->rows.count};
  FOR_EACH(device, wind_cursors, outbox->count, .sorted = sorted, .back = true);
  FOR_EACH(device, drop_outbox, outbox->count, .sorted = sorted, .arcs = csr->arcs);
  FOR_EACH(device, wind_cursors, outbox->count, .sorted = sorted, .back = false);
  outbox->count = 0;
  return SPATE_OK;
}

spate_status outbox_add(struct csr *csr, const struct message *arcs) {
  struct outbox *outbox = &csr->outbox;
  if (!outbox->keys && arcs->count)
    TRY(open_outbox(csr, arcs));
  for (uint64_t done = 0; done < arcs->count;) {
    struct message part = message_part(*arcs, done, csr->outbox_capacity - outbox->count);
    FOR_EACH(csr->device, postpone_arcs, part.count, .keyed = {csr->rows, part}, .outbox = *outbox);
    done += part.count;
    outbox->count += part.count;
    if (outbox->count == csr->outbox_capacity)
      TRY(drop_outbox(csr));
  }
  return SPATE_OK;
}

spate_status outbox_close(struct csr *csr) {
  if (csr->outbox.count)
    TRY(drop_outbox(csr));
  for (int k = 0; k < MOST_VALUES; k++)
    pool_free(csr->pool, csr->outbox.values[k]);
  pool_free(csr->pool, csr->outbox.keys);
  pool_free(csr->pool, csr->spare_keys);
  csr->outbox = (struct outbox){0};
  csr->spare_keys = NULL;
  return SPATE_OK;
}
