/* Device memory in pools, with its bookkeeping. */
#include "kernels/device/device.h"

#include <inttypes.h>
#include <string.h>

#include "base/fault.h"
#include "base/hooks.h"
#include "kernels/device/loans.h"
#include "kernels/device/spill.h"

static void release_memory(void *owner, void *memory, uint64_t bytes) {
  struct device *device = owner;
  device->memory->release(device, memory);
  device->bytes_in_use -= bytes;
}

static void release_staging(void *owner, void *memory, uint64_t bytes) {
  struct device *device = owner;
  (void)bytes;
  device->memory->release_staging(device, memory);
}

static void release_mark(void *owner, void *mark, uint64_t bytes) {
  struct device *device = owner;
  (void)bytes;
  device->memory->release_mark(device, mark);
}

static bool size_block(uint64_t count, size_t item_size, uint64_t *bytes) {
  *bytes = max_u64(count * item_size, 1);
  return count <= PTRDIFF_MAX / item_size && !fault_strikes("allocation");
}

spate_status device_allocate_unpooled(struct device *device, uint64_t count, size_t item_size,
                                      const char *what, void **memory) {
  uint64_t bytes;
  bool may_try = size_block(count, item_size, &bytes);
  if (may_try && device->bytes_in_use + bytes > device->capacity)
    TRY(spill_make_room(device, bytes));
  *memory = may_try ? device->memory->allocate(device, bytes) : NULL;
  if (!*memory && may_try && (loans_free_spares(device) || spill_room(device))) {
    TRY(spill_make_room(device, bytes + spill_headroom(device->capacity)));
    *memory = device->memory->allocate(device, bytes);
  }
  if (!*memory)
    return FAIL(SPATE_ERROR_MEMORY,
                "out of memory on %s: %" PRIu64 " bytes needed for %s, %" PRIu64 " free",
                device->name, bytes, what, device->memory->free_bytes(device));
  return SPATE_OK;
}

spate_status device_allocate(struct device *device, struct pool *pool, void *pointer,
                             uint64_t count, size_t item_size, bool zeroed, const char *what) {
  void *memory;
  TRY(device_allocate_unpooled(device, count, item_size, what, &memory));
  uint64_t bytes = max_u64(count * item_size, 1);
  device->bytes_in_use += bytes;
  device->peak_bytes = max_u64(device->peak_bytes, device->bytes_in_use);
  TRY(pool_adopt(pool, memory, bytes, release_memory, device));
  if (zeroed)
    device_fill(device, memory, 0, bytes);
  memcpy(pointer, &memory, sizeof memory);
  return SPATE_OK;
}

spate_status device_allocate_staging(struct device *device, struct pool *pool, void *pointer,
                                     uint64_t count, size_t item_size, const char *what) {
  uint64_t bytes;
  void *memory =
      size_block(count, item_size, &bytes) ? device->memory->allocate_staging(device, bytes) : NULL;
  if (!memory)
    return FAIL(SPATE_ERROR_MEMORY, "out of host memory: %" PRIu64 " bytes needed for %s", bytes,
                what);
  TRY(pool_adopt(pool, memory, bytes, release_staging, device));
  memcpy(pointer, &memory, sizeof memory);
  return SPATE_OK;
}

spate_status device_create_mark(struct device *device, struct pool *pool, void **mark) {
  *mark = device->memory->create_mark(device);
  if (!*mark)
    return FAIL(SPATE_ERROR_DEVICE, "%s could not create a timer", device->name);
  return pool_adopt(pool, *mark, 0, release_mark, device);
}

/* A rank's share of a card stays its own while others fill theirs, or else its rows would spill. */
static uint64_t own_free_bytes(struct device *device) {
  uint64_t share = device->memory->free_bytes(device);
  if (!device->spill || !device->spill->arrays)
    device->share_bytes = device->bytes_in_use + share;
  uint64_t unused = device->share_bytes - min_u64(device->share_bytes, device->bytes_in_use);
  return unused > share ? min_u64(unused, share * (uint64_t)device->sharers) : share;
}

spate_status device_room(struct device *device, uint64_t *bytes) {
  uint64_t cap = UINT64_MAX;
  TRY(environment_number("SPATE_MEMORY_BYTES", 1, UINT64_MAX, &cap));
  (void)loans_free_spares(device);
  uint64_t free_bytes = own_free_bytes(device);
  if (spilled_bytes(device))
    free_bytes -= min_u64(free_bytes, spill_headroom(device->capacity));
  *bytes = min_u64(free_bytes, cap - min_u64(cap, device->bytes_in_use));
  device->capacity = device->bytes_in_use + *bytes;
  return SPATE_OK;
}

#ifndef SPATE_HAVE_CUDA
int cuda_device_count(const char **why_none) {
  *why_none = "this build of Spate has no CUDA back end";
  return 0;
}

void cuda_versions(int *runtime, int *driver) {
  *runtime = 0;
  *driver = 0;
}

void *cuda_swap_context(void *driver_context) {
  return driver_context;
}

spate_status cuda_device_open(struct device *device, int ordinal) {
  (void)device;
  return FAIL(SPATE_ERROR_DEVICE, "GPU %d needs a build of Spate with CUDA", ordinal);
}
#endif
