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
