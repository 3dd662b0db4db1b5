/* Work on whole rows that may stop early, and may not.
 *
 * On a GPU it runs in tiers. A thread takes the start of each row, and lists the row if that was
 * not enough. The next tier shares the next piece of each listed row among more lanes. Lanes know
 * nothing of each other, so the processor runs the same code, in one tier. */
#pragma once

#include "kernels/sssp/search.h"

#ifdef __CUDA_ARCH__
enum { HAS_TIERS = 1 };
#else
enum { HAS_TIERS = 0 };
#endif

struct sweep {
  struct weighted_search search;
  struct some_vertices vertices;
  const uint32_t *listed; /* how many; NULL in the first tier, which has an item for each */
  uint32_t lanes;
  uint32_t groups; /* of lanes */
  uint32_t from;   /* the piece, whose length is a multiple of the lanes */
  uint32_t to;
  local_index *longer;
  uint32_t *longer_count;
};

/* One lane's arcs of a row. */
struct lane_arcs {
  const struct weighted_rows *rows;
  uint64_t begin; /* of the row, from which the others count */
  uint64_t at;
  uint64_t end;
  uint32_t step;
  bool goes_on; /* this lane has the piece's last arc, and the row has more */
};

PORTABLE struct lane_arcs lane_arcs_of(const struct sweep *sweep, const struct weighted_rows *rows,
                                       uint32_t number, uint32_t lane) {
  struct arc_range row = rows_at(&rows->bounds, number);
  if (!HAS_TIERS) {
    struct lane_arcs whole = {rows, row.begin, 0, row.length, 1, false};
    return whole;
  }
  struct lane_arcs arcs = {rows,
                           row.begin,
                           (uint64_t)sweep->from + lane,
                           min_u32(row.length, sweep->to),
                           sweep->lanes,
                           row.length > sweep->to && lane == sweep->lanes - 1};
  return arcs;
}

/* The lane's kth next arc, or the piece's last, so that several loads can go without a branch. */
PORTABLE uint64_t nth_arc(const struct lane_arcs *arcs, uint32_t k) {
  return min_u64(arcs->at + (uint64_t)k * arcs->step, arcs->end - 1);
}

SPECIALISED struct arc arc_in(const struct lane_arcs *row, uint64_t place, bool single) {
  return arc_at(row->rows, row->begin + place, single);
}

/* The lane's next arcs. With a test for wide weights between them, each load would wait for the
 * one before. */
SPECIALISED void load_arcs(const struct lane_arcs *row, uint32_t count, bool single,
                           struct arc *arcs) {
  if (single || !row->rows->lower)
    for (uint32_t k = 0; k < count; k++)
      arcs[k] = arc_in(row, nth_arc(row, k), true);
  else
    for (uint32_t k = 0; k < count; k++)
      arcs[k] = arc_in(row, nth_arc(row, k), false);
}

/* The end of an arc, and its distance by that arc. */
struct arc_offer {
  local_index vertex;
  distance_key distance;
};

/* Takes the next arc out of a vertex at this distance. Rows are in order of weight, so one that
 * leads beyond the bound ends the row. */
SPECIALISED bool next_offer(struct lane_arcs *row, distance_key distance, distance_key bound,
                            bool single, struct arc_offer *offer) {
  if (row->at >= row->end)
    return false;
  struct arc arc = arc_in(row, row->at, single);
  row->at += row->step;
  offer->vertex = arc.id;
  offer->distance = key_plus(distance, arc.weight, single);
  row->goes_on &= offer->distance <= bound;
  return offer->distance <= bound;
}

/* Works on a lane's arcs of a row, and says whether the next tier must go on with it. */
typedef bool (*row_work)(const void *args, local_index vertex, uint32_t lane, bool single);

/* An item's rows. `work` is a constant, so it is inlined, once for each precision. */
SPECIALISED void sweep_rows(const struct sweep *sweep, uint64_t item, row_work work,
                            const void *args) {
  bool is_shared = HAS_TIERS && sweep->listed;
  uint64_t count = is_shared ? *sweep->listed : item + 1;
  uint32_t lane = is_shared ? (uint32_t)item % sweep->lanes : 0;
  for (uint64_t i = is_shared ? (uint32_t)item / sweep->lanes : item; i < count;
       i += is_shared ? sweep->groups : 1) {
    local_index vertex = vertex_at(&sweep->vertices, i);
    if (vertex != NO_VERTEX &&
        (sweep->search.single ? work(args, vertex, lane, true) : work(args, vertex, lane, false)))
      sweep->longer[atomic_add_u32(sweep->longer_count, 1)] = vertex;
  }
}
