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
  struct row_piece *pieces;
  uint32_t *piece_counts; /* one for each way that rows are read */
};

/* Local. */
spate_status union_find_equip(spate_searcher *searcher, struct pool *pool,
                              struct union_find *union_find);

/* Local. Links each own vertex to the lowest local index of its component. */
spate_status union_find_grow(const struct union_find *union_find);

/* Local. The link that the ends of most arcs seem to have, or NO_VERTEX. */
spate_status union_find_find_giant(const struct union_find *union_find, uint32_t *giant);
