/* What a query leaves out of the graph: some kinds of arc, and some vertices. */
#pragma once

#include "kernels/shard/shard_view.h"

struct filter {
  uint32_t allow_mask;     /* an arc is followed if it has one of these kinds */
  const uint32_t *avoided; /* optional bitset by id: never reached */
  const uint32_t *stopped; /* likewise: never expanded. It has the stop and the avoided vertices. */
};

PORTABLE bool is_avoided(const struct filter *filter, bit_id id) {
  return optional_has(filter->avoided, id);
}

PORTABLE bool is_stopped(const struct filter *filter, bit_id id) {
  return optional_has(filter->stopped, id);
}

/* The row by source that a search expands. It is empty for a stopped vertex, and for NO_VERTEX. */
PORTABLE struct arc_range expanded_row(const struct rows *rows, const struct filter *filter,
                                       bit_id id) {
  struct arc_range none = {0, 0};
  return id == NO_VERTEX || is_stopped(filter, id) ? none : rows_at(rows, id);
}

/* The far end of an arc, or NO_VERTEX unless a search may enter it by that arc. */
PORTABLE bit_id entered_id(const struct rows *rows, uint64_t arc, const struct filter *filter) {
  bit_id id = allowed_id(rows, arc, filter->allow_mask);
  return id == NO_VERTEX || is_avoided(filter, id) ? NO_VERTEX : id;
}

/* In a row by destination: the arc's source, or NO_VERTEX unless a search may come from it. */
PORTABLE bit_id expanding_id(const struct rows *rows, uint64_t arc, const struct filter *filter) {
  bit_id id = allowed_id(rows, arc, filter->allow_mask);
  return id == NO_VERTEX || is_stopped(filter, id) ? NO_VERTEX : id;
}
