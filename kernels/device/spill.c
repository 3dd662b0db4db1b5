/* The CPU spills only under a test hook, and then only keeps the books. */
#include "kernels/device/spill.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/fault.h"
#include "base/hooks.h"
#include "base/host.h"
#include "base/interrupt.h"
#include "kernels/device/gpu.h"

/* An array under this share of the card is not worth its slower allocation. */
enum { LEAST_ARRAY_SHARE = 1024 };

/* Pinned memory cannot be reclaimed, so this share of the host's stays free for all else. */
enum { HOST_RESERVE_SHARE = 16 };

struct row_array {
  struct row_array *next;
  struct device *device; /* that counts its bytes */
  char *memory;
  uint64_t bytes;
  uint64_t chunk_bytes;
  uint64_t host_bytes;   /* from its start */
  uint64_t backed_bytes; /* likewise; all, once it is allocated */
  bool is_weighted;
};

uint64_t spill_host_room(struct device *device) {
  struct spill *spill = device->spill;
  if (!spill)
    return 0;
  if (!spill->host_share || !spill->arrays) {
    uint64_t share = host_free_bytes("", spill->node_ranks);
    spill->host_share = share - share / HOST_RESERVE_SHARE;
  }
  return min_u64(spill->most_bytes, spill->host_share) - spill->host_bytes;
}

static struct row_array *first_array(const struct device *device) {
  return device->spill ? device->spill->arrays : NULL;
}

uint64_t spill_room(struct device *device) {
  uint64_t bytes = 0;
  for (const struct row_array *array = first_array(device); array; array = array->next)
    bytes += array->bytes - array->host_bytes;
  return bytes ? min_u64(bytes, spill_host_room(device)) : 0;
}

static float share_of(const struct row_array *array) {
  return (float)array->host_bytes / (float)array->bytes;
}

float spilled_share(const struct device *device, const void *array) {
  for (const struct row_array *each = first_array(device); each; each = each->next)
    if (each->memory == array)
      return share_of(each);
  return 0;
}

static uint64_t chunk_at(const struct row_array *array, uint64_t start) {
  return min_u64(array->chunk_bytes, array->bytes - start);
}

/* Arrays spill evenly, so a row's ids and kinds lie together. */
static struct row_array *next_to_spill(struct device *device) {
  struct row_array *next = NULL;
  for (struct row_array *array = first_array(device); array; array = array->next) {
    uint64_t bytes = chunk_at(array, array->host_bytes);
    if (bytes && bytes <= spill_host_room(device) &&
        (!next || (array->is_weighted == next->is_weighted ? share_of(array) < share_of(next)
                                                           : next->is_weighted)))
      next = array;
  }
  return next;
}

static spate_status back_chunk(struct row_array *array, bool on_host) {
  struct device *device = array->device;
  uint64_t bytes = chunk_at(array, array->backed_bytes);
  if (device->gpu)
    TRY(device->gpu->back_range(device, array->memory + array->backed_bytes, bytes, on_host));
  array->backed_bytes += bytes;
  device->bytes_in_use += on_host ? 0 : bytes;
  device->peak_bytes = max_u64(device->peak_bytes, device->bytes_in_use);
  return SPATE_OK;
}

static spate_status spill_chunk(struct row_array *array) {
  struct device *device = array->device;
  struct spill *spill = device->spill;
  uint64_t bytes = chunk_at(array, array->host_bytes);
  TRY(interrupt_poll());
  /* Others may have taken the share since, and Linux would rather kill than refuse. */
  uint64_t left = host_free_bytes("", 1);
  if (left < bytes + spill->host_share / HOST_RESERVE_SHARE / 4 || fault_strikes("allocation"))
    return FAIL(SPATE_ERROR_MEMORY,
                "out of host memory for the rows that do not fit %s: %" PRIu64
                " bytes of them lie there, and %" PRIu64 " are free",
                device->name, spill->host_bytes, left);
  if (array->backed_bytes == array->host_bytes) {
    TRY(back_chunk(array, true));
  } else {
    if (device->gpu)
      TRY(device->gpu->move_to_host(device, array->memory + array->host_bytes, bytes));
    device->bytes_in_use -= bytes;
  }
  array->host_bytes += bytes;
  spill->host_bytes += bytes;
  *spill->peak_bytes = max_u64(*spill->peak_bytes, spill->host_bytes);
  return SPATE_OK;
}

/* For `bytes`, and for what is not yet backed of an array that is being allocated. */
static spate_status make_room(struct device *device, uint64_t bytes,
                              const struct row_array *fresh) {
  for (;;) {
    uint64_t room;
    TRY(device_room(device, &room));
    uint64_t wanted = bytes + (fresh ? fresh->bytes - fresh->backed_bytes : 0);
    struct row_array *next = next_to_spill(device);
    if (wanted <= room || wanted - room > spill_room(device) || !next)
      return SPATE_OK;
    TRY(spill_chunk(next));
  }
}

spate_status spill_make_room(struct device *device, uint64_t bytes) {
  return spill_room(device) ? make_room(device, bytes, NULL) : SPATE_OK;
}

spate_status spill_check_room(struct device *device, uint64_t bytes, const char *what) {
  uint64_t room;
  if (!device->spill || device->bytes_in_use + bytes <= device->capacity)
    return SPATE_OK;
  TRY(device_room(device, &room));
  if (bytes <= room || bytes - room <= spill_host_room(device))
    return SPATE_OK;
  return FAIL(SPATE_ERROR_MEMORY,
              "out of memory on %s: %" PRIu64 " bytes needed for %s, %" PRIu64
              " free, and host memory may take only %" PRIu64 " more",
              device->name, bytes, what, room, spill_host_room(device));
}

static void release_array(void *owner, void *memory, uint64_t bytes) {
  struct row_array *array = owner;
  struct device *device = array->device;
  struct spill *spill = device->spill;
  struct row_array **link = &spill->arrays;
  while (*link != array)
    link = &(*link)->next;
  *link = array->next;
  if (device->gpu)
    device->gpu->release_range(device, memory, bytes, array->backed_bytes);
  else
    device->memory->release(device, memory);
  device->bytes_in_use -= array->backed_bytes - array->host_bytes;
  spill->host_bytes -= array->host_bytes;
  if (!spill->arrays)
    spill->host_share = 0;
  free(array);
}

/* A card may refuse a chunk that it seemed to have room for. */
static spate_status back_array(struct row_array *array) {
  struct device *device = array->device;
  while (array->host_bytes * 100 < array->bytes * hook_or(hooks.host_percent, 0) &&
         chunk_at(array, array->host_bytes) <= spill_host_room(device))
    TRY(spill_chunk(array));
  TRY(make_room(device, 0, array));
  while (array->backed_bytes < array->bytes) {
    spate_status status = back_chunk(array, false);
    struct row_array *next = status == SPATE_ERROR_MEMORY ? next_to_spill(device) : NULL;
    TRY(next ? spill_chunk(next) : status);
  }
  return SPATE_OK;
}

spate_status device_allocate_rows(struct device *device, struct pool *pool, void *pointer,
                                  uint64_t count, size_t item_size, bool are_weighted,
                                  const char *what) {
  uint64_t bytes = count * item_size;
  bool is_forced = hook_or(hooks.host_percent, 0);
  if (!device->spill || (bytes < device->capacity / LEAST_ARRAY_SHARE && !is_forced))
    return device_allocate(device, pool, pointer, count, item_size, false, what);
  struct row_array *array = fault_strikes("allocation") ? NULL : malloc(sizeof *array);
  char *memory = !array        ? NULL
                 : device->gpu ? device->gpu->reserve_range(device, bytes)
                               : device->memory->allocate(device, bytes);
  if (!memory) {
    free(array);
    return FAIL(SPATE_ERROR_MEMORY, "out of memory on %s: %" PRIu64 " addresses needed for %s",
                device->name, bytes, what);
  }
  uint64_t chunk_bytes = min_u64(spill_headroom(device->capacity), is_forced ? bytes / 64 : bytes);
  *array = (struct row_array){device->spill->arrays,
                              device,
                              memory,
                              bytes,
                              round_up(chunk_bytes + 1, max_u64(device->granule_bytes, 1)),
                              .is_weighted = are_weighted};
  device->spill->arrays = array;
  TRY(pool_adopt(pool, memory, bytes, release_array, array));
  spate_status status = back_array(array);
  if (status == SPATE_OK)
    memcpy(pointer, &memory, sizeof memory);
  else
    pool_free(pool, memory);
  return status;
}
