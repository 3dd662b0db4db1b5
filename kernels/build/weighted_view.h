/* One rank's arcs with their weights, as the kernels see them. */
#ifndef KERNELS_BUILD_WEIGHTED_VIEW_H
#define KERNELS_BUILD_WEIGHTED_VIEW_H

#include "kernels/build/shard_view.h"

/* Only allowed edges are here, so no kind needs a look. Loops are left out, and parallel edges stay
 * apart. A row is in order of rising weight, which is finite and not negative:
 *
 *   struct arc_range row = rows_at(&weighted.bounds, id);
 *   for (uint64_t arc = row.begin; arc < row.begin + row.length; arc++)
 *     relax(weighted.arcs[arc].id, distance + weighted.arcs[arc].weight); */
struct weighted_rows {
  struct rows bounds; /* without ids and kinds */
  const struct weighted_arc *arcs;
};

struct weighted_view {
  struct layout layout;
  uint64_t arcs;
  /* A row per local index. Equal weights are in order of their sources' stored indices, so a row's
   * order is the same on any ranks. */
  struct weighted_rows by_destination;
  struct weighted_rows by_source; /* a row per id; its targets are all this rank's */
  /* If edges that have a direction are followed both ways: a bit for each arc of by_destination
   * that runs against its edge. */
  const uint32_t *against;
};

#endif
