/* Some arcs between stored indices, on the hosts. */
#pragma once

#include "src/searcher/searcher.h"

/* Each arc has its start in the upper half, and its end in the lower. The list is *settled* if
 * each is there once, on the rank whose slab has its start, in ascending order. */
struct arc_list {
  uint64_t *arcs;
  uint64_t count;
};

static inline stored_index start_of(uint64_t arc) {
  return (stored_index)(arc >> 32);
}

static inline stored_index end_of(uint64_t arc) {
  return (stored_index)arc;
}

/* Local. Appends arcs that lie on the device. The list belongs to the pool, here and below. */
spate_status arc_list_download(struct device *device, const uint64_t *arcs, uint64_t count,
                               struct pool *pool, struct arc_list *list);

/* Collective. */
spate_status arc_list_settle(const spate_searcher *searcher, struct pool *pool,
                             struct arc_list *list);

/* Local. Adds the arcs, or their reverses, to a graph that has no kinds and no weights. */
struct derivation;
spate_status arc_list_derive(struct arc_list list, bool turns, struct derivation *derived);

/* Local. Stable, by the low bits. It may put another array of the pool in the place of `*keys`. */
spate_status sort_on_host(const spate_context *context, struct pool *pool, uint64_t **keys,
                          uint64_t count, uint32_t bits);

/* Items of host memory. Each has a key below `total`, in its word of that number. */
struct keyed_items {
  void *items;
  uint64_t count;
  uint32_t item_words;
  uint32_t key_word;
  uint64_t total;
};

/* Collective. Takes each item to the rank whose team_share has its key, and leaves those that
 * arrived, in rank order. Both arrays belong to the pool, and the old one is freed. */
spate_status send_to_shares(struct team *team, struct pool *pool, struct keyed_items *list);
