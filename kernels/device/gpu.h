/* What only a GPU has: more streams, launch graphs, and memory that is mapped by hand. */
#pragma once

#include "kernels/device/device.h"

struct memory_handle {
  char bytes[64];
};

/* As 0000:3B:00.0. The MIG slices of a card have one address, but a UUID each. */
struct pci_address {
  char text[24];
};

/* What these make belongs to the pool that they are given. */
struct gpu_operations {
  /* A copy of the device with another `stream` queues work beside it. */
  spate_status (*create_stream)(struct pool *pool, void **stream);
  /* Later work of the stream waits until the mark is passed. */
  void (*follow_mark)(struct device *device, void *mark);
  /* The application's too. */
  spate_status (*wait_for_all_streams)(void);

  /* Work that is queued between these two is not run, but kept as a graph of launches. */
  spate_status (*begin_graph)(struct device *device);
  spate_status (*end_graph)(struct device *device, struct pool *pool, void **graph);
  spate_status (*run_graph)(struct device *device, void *graph);

  /* `memory` is a whole allocation. The importers must let go before it is freed. */
  spate_status (*export_memory)(void *memory, struct memory_handle *handle);
  spate_status (*import_memory)(const struct memory_handle *handle, struct pool *pool,
                                void **memory);

  /* Whether a caller's pointer is to this device's own memory, or to managed memory. */
  bool (*holds)(const struct device *device, const void *pointer);

  spate_status (*find_address)(const struct device *device, struct pci_address *address);
  /* Whether atomic operations reach another card of this node natively. It must be visible. */
  spate_status (*has_peer_atomics)(const struct device *device, const struct pci_address *peer,
                                   bool *has);

  /* A range of addresses, or NULL, which no pool owns. It is backed from its start, in chunks that
   * begin at multiples of `granule_bytes`. Moving a chunk first waits for all streams. */
  void *(*reserve_range)(struct device *device, uint64_t bytes);
  spate_status (*back_range)(struct device *device, void *start, uint64_t bytes, bool on_host);
  spate_status (*move_to_host)(struct device *device, void *start, uint64_t bytes);
  void (*release_range)(struct device *device, void *memory, uint64_t bytes, uint64_t backed_bytes);
};

C_LINKAGE const struct gpu_operations cuda_gpu_operations;
