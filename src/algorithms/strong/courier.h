/* A flood on several ranks. */
#pragma once

#include "kernels/strong/courier.h"
#include "partition/ranks/spread.h"
#include "src/algorithms/components/components.h"

struct courier {
  spate_searcher *searcher;
  struct router router;
  struct news news; /* with room for a round's keys, like the next two */
  bit_id *ids;
  flood_tag *tags;
  uint32_t *told;
  struct id_set set;
};

uint64_t courier_bytes(const struct components_shape *shape);

/* Local. */
spate_status courier_equip(spate_searcher *searcher, const struct flood *flood, struct pool *pool,
                           struct courier *courier);

/* Collective. Offers the labels that have changed along the arcs that cross between ranks. */
spate_status courier_deliver(struct courier *courier, bool starts_flood);

/* Collective. Offers each vertex the label that the vertex of its own label has. */
spate_status courier_leap(struct courier *courier, uint32_t way);
