/* Rows that a GPU has no room for *spill*: they lie in pinned host memory, and kernels read them
 * over the link.
 *
 * A large array of arcs is one range of addresses, backed chunk by chunk. When any allocation finds
 * the card full, chunks move to the host and keep their addresses, so no algorithm need know. An
 * array spills from its start, where a skewed graph has its hubs' rows, which are most of the bytes
 * and are seldom read. No chunk comes back, as pinning it again would cost more than many queries.
 */
#pragma once

#include "kernels/device/device.h"

/* One rank's. All copies of its device share it. */
struct spill {
  uint64_t most_bytes;  /* that the user allows on the host */
  uint64_t node_ranks;  /* which share that memory */
  uint64_t *peak_bytes; /* of `host_bytes` */
  uint64_t host_bytes;
  uint64_t host_share; /* of the node's memory; 0 until it is measured */
  struct row_array *arrays;
};

/* Left free on a card that spills, for what CUDA and NCCL take later. */
static inline uint64_t spill_headroom(uint64_t capacity) {
  return capacity / 256;
}

/* A DEVICE_ARRAY that may spill. Call spill_check_room first. Weighted arcs spill last, as their
 * searches read the most. */
C_LINKAGE spate_status device_allocate_rows(struct device *device, struct pool *pool, void *pointer,
                                            uint64_t count, size_t item_size, bool are_weighted,
                                            const char *what);

/* Refuses rows of this size that would fit neither the card nor the host, before any others have
 * spilled for them. */
C_LINKAGE spate_status spill_check_room(struct device *device, uint64_t bytes, const char *what);

/* Spills rows until the device has this much free. If it never would, this spills none. */
C_LINKAGE spate_status spill_make_room(struct device *device, uint64_t bytes);

/* What the host can still take. The ranks of a node should first ask together, before any spills.
 */
C_LINKAGE uint64_t spill_host_room(struct device *device);

/* How much more of the card spilling could free. */
C_LINKAGE uint64_t spill_room(struct device *device);

/* The share of an array that lies on the host. Any array may be asked about. */
C_LINKAGE float spilled_share(const struct device *device, const void *array);

static inline uint64_t spilled_bytes(const struct device *device) {
  return device->spill ? device->spill->host_bytes : 0;
}

/* All that it has allocated, wherever that lies. */
static inline uint64_t device_held_bytes(const struct device *device) {
  return device->bytes_in_use + spilled_bytes(device);
}
