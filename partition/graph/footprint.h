/* The device memory that loading will take on the fullest rank. */
#pragma once

#include "partition/graph/numbering.h"

/* A run of stored indices, and one vertex drawn from it. Repeats are still counted. */
struct sampled_block {
  uint64_t in_arcs; /* of the whole block */
  uint64_t out_arcs;
  uint64_t drawn_in_arcs;
  uint64_t drawn_out_arcs;
  int64_t negated_least; /* the stored indices that the drawn vertex's arcs lead to */
  int64_t greatest;
};

struct graph_shape {
  uint64_t vertices;
  uint64_t connected;  /* or a bound */
  uint64_t entries;    /* of the input */
  uint64_t arcs;       /* as loaded, with repeats */
  uint64_t longest_in; /* the most arcs at one vertex; 0 if unknown */
  uint64_t longest_out;
  bool undirected;
  bool has_kinds;
  bool has_wide_weights;
  bool skewed;
  bool starts_by_source; /* on one rank */
  bool has_spilled;      /* its rows take none of the device */
  /* Optional. Without it, each vertex's arcs are taken to go anywhere. */
  const struct sampled_block *sample;
  uint64_t blocks;
  uint64_t sampled_vertices; /* of the graph that it came from, which may be a smaller one */
};

/* Local. What is known without reading an edge. */
struct graph_shape shape_of_counts(uint64_t vertices, uint64_t entries, enum edge_symmetry symmetry,
                                   enum arc_form form, bool has_kinds);

/* Collective. Refines a shape of counts by a sweep on the host. The sample belongs to the pool. */
spate_status sample_shape(spate_context *context, const struct edge_source *source,
                          enum arc_form form, struct pool *pool, struct graph_shape *shape);

struct footprint {
  struct layout layout;
  uint64_t slab;
  uint64_t arcs;
  uint64_t source_rows; /* on several ranks */
  uint64_t routed_rows; /* of the slab, that other ranks may own */
  uint64_t entry_keys;  /* per round of a sweep */
  uint64_t vertex_keys; /* per round of routing a slab */
  uint64_t batch_bytes; /* of an edge reader */
  uint64_t resident_bytes;
  uint64_t peak_bytes;
};

struct footprint footprint_of(const struct graph_shape *shape, uint32_t ranks,
                              uint64_t round_bytes);

/* A lone rank routes nothing. */
static inline uint64_t routing_bytes(const struct footprint *footprint, uint64_t keys,
                                     uint32_t values, uint32_t tables) {
  return footprint->layout.ranks > 1 ? router_bytes(keys, values, tables) : 0;
}
