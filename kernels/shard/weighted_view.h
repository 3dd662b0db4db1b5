/* One rank's arcs with their weights, as the kernels see them. */
#pragma once

#include "kernels/shard/shard_view.h"

/* Only allowed edges are here, so no kind needs a look. Loops are left out, and parallel edges stay
 * apart. A row is in order of rising weight, which is finite and not negative:
 *
 *   struct arc_range row = rows_at(&rows.bounds, id);
 *   for (uint64_t place = row.begin; place < row.begin + row.length; place++)
 *     relax(arc_at(&rows, place, single)); */
struct weighted_rows {
  struct rows bounds; /* without ids and kinds */
  const struct weighted_arc *arcs;
  const uint32_t *lower; /* of wide weights */
};

struct arc {
  bit_id id;
  double weight;
};

/* Rows for sums in `single` precision are never wide, so as a constant it spares the test. */
PORTABLE struct arc arc_at(const struct weighted_rows *rows, uint64_t place, bool single) {
  struct weighted_arc held = rows->arcs[place];
  struct arc arc = {held.id, !single && rows->lower
                                 ? double_of_bits((uint64_t)held.upper << 32 | rows->lower[place])
                                 : float_of_bits(held.upper)};
  return arc;
}

/* Arcs name their ends by local index (ghosts.h), which on a lone rank is the id. */
struct weighted_view {
  struct layout layout;
  uint64_t arcs;
  /* A row per own vertex. Equal weights are in order of their sources' stored indices, so a row's
   * order is the same on any ranks. */
  struct weighted_rows by_destination;
  struct weighted_rows by_source; /* ghosts have rows too; the targets are all this rank's */
  /* If edges that have a direction are followed both ways: a bit for each arc of by_destination
   * that runs against its edge. */
  const uint32_t *against;
};
