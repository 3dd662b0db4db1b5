/* The operations on genomes. Each part is defined in the twin files of its name. */
#pragma once

#include "kernels/device/device.h"
#include "kernels/sketch/score_index.h"
#include "kernels/sketch/sketch_batch.h"

struct sketch_operations {
  /* Adds to the batch's outputs, which start as zeros. */
  void (*pass)(struct device *device, const struct sketch_batch *batch, enum sketch_pass pass);
  /* Gives each segment the ceiling of its lowest score. */
  void (*set_ceilings)(struct device *device, const struct sketch_batch *batch);
};

struct count_operations {
  uint32_t query_unit; /* a tile is best given a multiple of this many queries */
  uint64_t tile_cells; /* and gains nothing from more cells than this */

  uint64_t (*bucket_bytes)(const struct score_store *store); /* what one bucket of it takes */
  spate_status (*create_store)(struct device *device, struct pool *pool, struct score_store *store);
  /* `rows` is device memory, with the store's buckets of one sketch after another. */
  void (*load)(struct device *device, const struct score_store *store, const uint16_t *rows,
               uint32_t first, uint32_t count);
  void (*count_tile)(struct device *device, const struct score_store *store,
                     const struct tile *tile, uint64_t *counts);
  void (*count_cells)(struct device *device, const struct score_store *store,
                      const struct tile *tile, const uint64_t *cells, uint64_t count,
                      uint64_t *counts);
};

struct select_operations {
  /* Costs, where one bucket of one pair in `count_tile` is 1. */
  uint32_t posting_cost; /* to build */
  uint32_t match_cost;
  uint32_t listed_cost; /* one bucket in `count_cells` */

  void (*write_keys)(struct device *device, const struct score_store *store,
                     const struct index_slice *slice);
  void (*write_postings)(struct device *device, const struct score_store *store,
                         const struct index_slice *slice, const struct score_index *index);
  /* The tile holds every reference of its queries, and its pitch is whole words. */
  void (*add_matches)(struct device *device, const struct score_store *store,
                      const struct score_index *index, const struct tile *tile, uint64_t *matches);
  void (*list_candidates)(struct device *device, const uint64_t *matches, uint64_t words,
                          uint32_t least, const struct cell_list *candidates);
  void (*select)(struct device *device, const struct selection *from, enum selection_step step);
};

struct genome_operations {
  const struct sketch_operations *sketch;
  const struct count_operations *count;
  const struct select_operations *select;
  /* How many devices of this node, itself included, it reaches at the speed of memory or NVLink. */
  int (*close_devices)(struct device *device);
  /* Lets the calling thread queue work. Threads must take turns on a GPU. */
  void (*join_thread)(struct device *device);
};

C_LINKAGE const struct sketch_operations cpu_sketch_operations, cuda_sketch_operations;
C_LINKAGE const struct count_operations cpu_count_operations, cuda_count_operations;
C_LINKAGE const struct select_operations cpu_select_operations, cuda_select_operations;

/* Queues all the passes that fill a batch's outputs. */
C_LINKAGE void device_sketch(struct device *device, const struct sketch_batch *batch);
