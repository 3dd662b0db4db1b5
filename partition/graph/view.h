/* One array that a caller has lent, as a column of an edge source. The first sweep checks its range
 * and takes a checksum, and each later one ends by comparing that. All is local. */
#pragma once

#include "kernels/shard/views.h"

struct view {
  /* Set by the caller. */
  spate_array array;
  const char *name;
  enum { VIEW_INTEGERS, VIEW_OFFSETS, VIEW_WEIGHTS } role;
  uint64_t limit;      /* above every integer */
  const char *counted; /* what the limit counts, for messages; or NULL */
  uint64_t entries;    /* in a sweep; for offsets, the most, until view_check has read the last */

  struct device *device; /* where the array lies */
  const uint32_t *table; /* there too */
  uint64_t table_count;
  struct view_findings *findings;
  bool has_checksum;
  uint64_t checksum;
  uint32_t highest;
  bool has_wide; /* weights */
};

static inline bool is_given(const spate_array *array) {
  return array->type != SPATE_TYPE_NONE;
}

/* Refuses an array that cannot be read as it says, by the host or by this device. */
spate_status check_array(struct device *device, const spate_array *array, const char *name,
                         bool may_be_real);

/* `device` is the one that holds the array. */
spate_status view_open(struct view *view, struct device *device, struct pool *pool);

/* Each integer, or row, then stands for its item in a copy of this host table. */
spate_status view_translate(struct view *view, const uint32_t *table, uint64_t count,
                            struct pool *pool);

/* A whole sweep that delivers nothing. */
spate_status view_check(struct view *view);

/* A part of a sweep, into memory that the view's device can write. `lower` is for wide weights. */
spate_status view_read(struct view *view, uint64_t first, uint64_t count, uint32_t *to,
                       uint32_t *lower);

/* The bytes that view_upload takes on the device. */
uint64_t view_upload_bytes(const struct view *view);

/* Changes a checked view on the host, of fewer than 2^32 entries, into one of a copy on the GPU.
 * `staging` has room for two pieces. */
spate_status view_upload(struct view *view, struct device *device, uint32_t *staging,
                         uint64_t piece, struct pool *pool);
