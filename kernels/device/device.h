/* A device is one rank's GPU, or its share of the processor, behind one table of operations.
 *
 * Work is queued in order on the device's one stream. Operations that return nothing report a
 * fault at the next wait or download. On the CPU all is done by the time a call returns. */
#pragma once

#include "base/pool.h"

enum { DEVICE_UUID_BYTES = 16 };

struct device {
  const struct memory_operations *memory;
  const struct sort_operations *sort;
  const struct genome_operations *genome;
  const struct gpu_operations *gpu; /* NULL on the CPU */

  bool is_gpu;
  int ordinal;          /* among the visible GPUs */
  void *stream;         /* a cudaStream_t */
  void *driver_context; /* a CUcontext, or NULL */
  char name[256];
  unsigned char uuid[DEVICE_UUID_BYTES];
  uint32_t processors;  /* multiprocessors, or threads */
  uint32_t cache_bytes; /* of a GPU's L2 cache */
  uint64_t features;    /* compute capability in the upper half, `processors` in the lower */
  int sharers;          /* ranks that draw on the same memory */
  uint64_t bytes_in_use;
  uint64_t peak_bytes;
  uint64_t capacity;      /* those in use and the room, when that was last measured */
  uint64_t share_bytes;   /* the same without a cap, before any rows were loaded */
  uint64_t granule_bytes; /* of a GPU's ranges of addresses; 0 if it has none */
  struct spill *spill;    /* NULL if no rows may spill */
};

struct memory_operations {
  /* Both give NULL if there is no room. Staging memory is host memory that the device can reach
   * directly, and copy from at full speed. */
  void *(*allocate)(struct device *device, uint64_t bytes);
  void *(*allocate_staging)(struct device *device, uint64_t bytes);
  void (*release)(struct device *device, void *memory);
  void (*release_staging)(struct device *device, void *memory);
  uint64_t (*free_bytes)(struct device *device); /* this rank's share */

  void (*fill)(struct device *device, void *to, int byte, uint64_t bytes);
  /* Either side may be host memory. Staging memory must stay untouched until the next wait. */
  void (*copy)(struct device *device, void *to, const void *from, uint64_t bytes);
  spate_status (*wait)(struct device *device);
  spate_status (*poll)(struct device *device, bool *idle);

  /* A mark notes when the stream passes it. */
  void *(*create_mark)(struct device *device);
  void (*release_mark)(struct device *device, void *mark);
  void (*set_mark)(struct device *device, void *mark);
  double (*seconds_between)(struct device *device, void *earlier, void *later); /* after a wait */

  void (*close)(struct device *device);
};

/* Sorting ends in either array of a pair, so it may swap the two pointers. */
struct sort_arrays {
  uint64_t *keys;
  uint64_t *spare_keys;
  uint64_t *values; /* optional */
  uint64_t *spare_values;
};

struct sort_operations {
  /* Stable and ascending, by the low `bits` bits of the keys. */
  spate_status (*sort)(struct device *device, struct sort_arrays *arrays, uint64_t count,
                       uint32_t bits);
  /* In place: each value becomes the sum of those before it. */
  spate_status (*scan)(struct device *device, uint64_t *values, uint64_t count);
};

C_LINKAGE void cpu_device_open(struct device *device);

/* Zero, with the cause in `*why_none`, if there is no GPU, no driver, or no CUDA in this build. */
C_LINKAGE int cuda_device_count(const char **why_none);
/* Leaves the thread's current device as it was. */
C_LINKAGE spate_status cuda_device_open(struct device *device, int ordinal);

/* Makes a `driver_context`, or none, current in this thread, and gives the one before. */
C_LINKAGE void *cuda_swap_context(void *driver_context);

/* As 1000 * major + 10 * minor, or zero for one that is absent. */
C_LINKAGE void cuda_versions(int *runtime, int *driver);

C_LINKAGE spate_status device_allocate(struct device *device, struct pool *pool, void *pointer,
                                       uint64_t count, size_t item_size, bool zeroed,
                                       const char *what);
/* Memory that no pool owns, and that is not counted as in use. */
C_LINKAGE spate_status device_allocate_unpooled(struct device *device, uint64_t count,
                                                size_t item_size, const char *what, void **memory);
C_LINKAGE spate_status device_allocate_staging(struct device *device, struct pool *pool,
                                               void *pointer, uint64_t count, size_t item_size,
                                               const char *what);
C_LINKAGE spate_status device_create_mark(struct device *device, struct pool *pool, void **mark);

/* This rank's share of the memory that is free once the spares of loans.h are, without spilling
 * more rows. SPATE_MEMORY_BYTES caps its total. */
C_LINKAGE spate_status device_room(struct device *device, uint64_t *bytes);

/* Each points `array` at `count` items, aligned to 256 bytes and never NULL. */
#define DEVICE_ARRAY(device, pool, array, count)                                                   \
  device_allocate(device, pool, (void *)&(array), count, sizeof *(array), false, #array)
#define DEVICE_ZEROS(device, pool, array, count)                                                   \
  device_allocate(device, pool, (void *)&(array), count, sizeof *(array), true, #array)
#define STAGING_ARRAY(device, pool, array, count)                                                  \
  device_allocate_staging(device, pool, (void *)&(array), count, sizeof *(array), #array)

static inline void device_fill(struct device *device, void *to, int byte, uint64_t bytes) {
  device->memory->fill(device, to, byte, bytes);
}

static inline void device_copy(struct device *device, void *to, const void *from, uint64_t bytes) {
  device->memory->copy(device, to, from, bytes);
}

static inline spate_status device_wait(struct device *device) {
  return device->memory->wait(device);
}

static inline spate_status device_download(struct device *device, void *to, const void *from,
                                           uint64_t bytes) {
  device_copy(device, to, from, bytes);
  return device_wait(device);
}
