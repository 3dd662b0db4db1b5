/* The arcs that a query may follow, by destination, on the host of a group's first rank. */
#pragma once

#include "src/searcher/searcher.h"

struct host_rows {
  bool are_here;
  uint64_t spare_bytes; /* of the host, beyond what was asked for */
  struct layout layout;
  struct weighted_rows rows; /* the shards', end to end; by hops, only the bounds */
  struct filter filter;
};

/* Collective on a group. Brings none unless they leave room for `bytes_per_id`. */
spate_status host_rows_bring(spate_searcher *copy, bool weighted, uint64_t bytes_per_id,
                             struct pool *pool, struct host_rows *host);

static inline struct arc_range row_into(const struct host_rows *host, bit_id id) {
  const struct layout *layout = &host->layout;
  if (layout->ranks == 1)
    return rows_at(&host->rows.bounds, id);
  uint32_t rank = owner_of(layout, id);
  return rows_at(&host->rows.bounds,
                 rank * layout->slice_words * 32 + local_in_rank(layout, rank, id));
}

/* Its id is NO_VERTEX if it may not be followed. */
static inline struct arc arc_into(const struct host_rows *host, uint64_t place) {
  if (!host->rows.arcs)
    return (struct arc){expanding_id(&host->rows.bounds, place, &host->filter), 1};
  struct arc arc = arc_at(&host->rows, place, false);
  arc.id = is_stopped(&host->filter, arc.id) ? NO_VERTEX : arc.id;
  return arc;
}
