/* Reading a row by loads of 16 bytes. */
#pragma once

#include "kernels/device/cuda/warp.cuh"
#include "kernels/shard/shard_view.h"

enum { GROUP_IDS = 4 };

/* Four of a row's ids in rising order, among which some may be NO_VERTEX. */
struct id_group {
  bit_id ids[GROUP_IDS];
};

DEVICE struct id_group no_ids(void) {
  return {{NO_VERTEX, NO_VERTEX, NO_VERTEX, NO_VERTEX}};
}

/* The aligned groups of four arcs that a row touches. */
DEVICE uint32_t groups_in(struct arc_range row) {
  return row.length ? (((uint32_t)row.begin & 3) + row.length + 3) / 4 : 0;
}

/* One of them, with the arcs of other rows still in it, so that nothing waits for the load yet.
 * `streams` keeps it from staying in the cache. */
DEVICE struct id_group load_group(const struct rows &rows, uint32_t allow_mask,
                                  struct arc_range row, uint32_t index, bool streams) {
  if (index >= groups_in(row))
    return no_ids();
  uint64_t arc = (row.begin & ~3ULL) + 4 * index;
  const uint4 *at = (const uint4 *)(rows.ids + arc);
  uint4 ids = streams ? __ldcs(at) : __ldg(at);
  struct id_group group = {{ids.x, ids.y, ids.z, ids.w}};
  if (rows.kinds) {
    uint4 loaded = __ldg((const uint4 *)(rows.kinds + arc));
    const uint32_t kinds[] = {loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
    for (int k = 0; k < GROUP_IDS; k++)
      group.ids[k] = kinds[k] & allow_mask ? group.ids[k] : NO_VERTEX;
  }
  return group;
}

DEVICE void trim_group(struct id_group &group, struct arc_range row, uint32_t index) {
  uint32_t place = 4 * index - ((uint32_t)row.begin & 3);
#pragma unroll
  for (uint32_t k = 0; k < GROUP_IDS; k++)
    group.ids[k] = place + k < row.length ? group.ids[k] : NO_VERTEX;
}
