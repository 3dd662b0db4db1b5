/* The distances that one search has found, whichever engine made them. */
#pragma once

#include "kernels/shard/distance_key.h"
#include "kernels/shard/some_vertices.h"

/* BY_WIDE is BY_DOUBLE over wide weights. */
enum measure { BY_HOPS, BY_SINGLE, BY_DOUBLE, BY_WIDE };

PORTABLE uint32_t key_bytes(enum measure measure) {
  return measure >= BY_DOUBLE ? sizeof(uint64_t) : sizeof(uint32_t);
}

PORTABLE double measured(enum measure measure, distance_key key) {
  return measure == BY_HOPS ? (double)(uint32_t)key : key_value(key, measure == BY_SINGLE);
}

/* Vertices are named by local index. */
struct found {
  enum measure measure;
  uint32_t stride; /* from one vertex's key to the next's */
  const void *keys;
  distance_key bound;            /* a vertex with a greater key is unreached */
  struct some_vertices vertices; /* own ones, among which are all that are reached */
  uint32_t count;
  uint32_t place;     /* of its source, in the job's list */
  local_index source; /* NO_VERTEX if it is another rank's */
  uint32_t base;      /* by hops: what the stored keys are above */
};

PORTABLE distance_key stored_key(const struct found *found, local_index vertex) {
  uint64_t at = (uint64_t)vertex * found->stride;
  return found->measure >= BY_DOUBLE ? ((const uint64_t *)found->keys)[at]
                                     : ((const uint32_t *)found->keys)[at] - found->base;
}

PORTABLE bool counts_as_reached(const struct found *found, distance_key key) {
  return found->measure >= BY_DOUBLE ? key <= found->bound
                                     : (uint32_t)key <= (uint32_t)found->bound;
}

/* NO_KEY for the unreached, and for NO_VERTEX. */
PORTABLE distance_key found_key(const struct found *found, local_index vertex) {
  if (vertex == NO_VERTEX)
    return NO_KEY;
  distance_key key = stored_key(found, vertex);
  return counts_as_reached(found, key) ? key : NO_KEY;
}

/* A processor's thread that has a search to itself spares the atomics. */
PORTABLE void add_double(double *target, double value, bool is_exclusive) {
  if (is_exclusive)
    *target += value;
  else
    atomic_add_double(target, value);
}

PORTABLE uint32_t add_u32(uint32_t *target, uint32_t value, bool is_exclusive) {
  return is_exclusive ? (*target += value) - value : atomic_add_u32(target, value);
}
