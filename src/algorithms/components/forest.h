/* The components of the arcs between a rank's own vertices. On one rank those are all. */
#pragma once

#include "kernels/components/forest.h"
#include "src/searcher/searcher.h"

enum { FOREST_SAMPLES = 64 };

struct union_find {
  spate_searcher *searcher;
  struct shard_view shard;
  uint32_t *links;   /* per own vertex */
  uint32_t *samples; /* staging memory */
  struct piece_queue queue;
};

/* Local. */
spate_status union_find_equip(spate_searcher *searcher, struct pool *pool,
                              struct union_find *union_find);

/* Local. Links each own vertex to the lowest local index of its component. */
spate_status union_find_grow(const struct union_find *union_find);
