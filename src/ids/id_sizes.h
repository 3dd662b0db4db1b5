/* The host memory that a graph's ids will take on the fullest of some ranks. */
#pragma once

#include "src/ids/vertex_ids.h"

/* All zeros for consecutive numbers. */
struct id_sizes {
  uint64_t slab_bytes;
  uint64_t index_bytes; /* once ids have been looked up */
  uint64_t longest_name;
  uint64_t mean_name;
};

/* Local. For a slab of names of one length. */
struct id_sizes sizes_of_names(uint64_t slab, uint64_t name_bytes);

/* Collective. For a job on that many ranks, which looks up so many ids. */
spate_status measure_ids(const spate_graph *graph, uint32_t ranks, uint64_t looked_up,
                         struct id_sizes *sizes);

/* Local. What this rank's slab takes of the graph's pool now. */
uint64_t vertex_ids_bytes(const struct vertex_ids *ids);
