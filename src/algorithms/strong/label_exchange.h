/* A flood on several ranks. */
#pragma once

#include "kernels/strong/label_exchange.h"
#include "src/algorithms/components/trees.h"

struct label_exchange {
  struct trees *trees;        /* for their router and set */
  struct update_list changes; /* with room for a round's keys, like the next two */
  bit_id *ids;
  flood_tag *tags;
  uint32_t *told;
};

/* Local. `told` is a bitset over all ids that the caller lends for each flood. */
spate_status label_exchange_equip(struct trees *trees, const struct flood *flood, uint32_t *told,
                                  struct pool *pool, struct label_exchange *exchange);

/* Collective. Offers the labels that have changed along the arcs that cross between ranks. */
spate_status label_exchange_deliver(struct label_exchange *exchange, bool starts_flood);

/* Collective. Offers each vertex the label that the vertex of its own label has. */
spate_status label_exchange_jump(struct label_exchange *exchange, uint32_t way);
