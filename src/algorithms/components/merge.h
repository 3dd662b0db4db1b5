/* Components on several ranks. */
#pragma once

#include "kernels/components/merge.h"
#include "partition/ranks/spread.h"
#include "src/algorithms/components/components.h"
#include "src/algorithms/components/forest.h"

struct merger {
  const struct union_find *union_find;
  struct device *device;
  struct team *team;
  struct layout layout;
  struct router router;
  struct spread by_id;
  bit_id *parents; /* per own vertex; the union-find's links */
  bool *climbing;  /* its parent may be no root */
  uint64_t rounds; /* of linking, so far */
  uint64_t *crossings_before;
  uint32_t *giant;
  struct id_set set;
  uint64_t capacity; /* of the next three arrays; at least the own vertices */
  struct ties ties;
  uint32_t *spare;
};

/* Local. */
spate_status merger_equip(const struct union_find *union_find, struct pool *pool,
                          struct merger *merger);

/* Collective. Grows and joins the forests, so that parents are the roots of whole components. */
spate_status merger_join_forests(struct merger *merger);

/* Local. Makes the set of those ids that are chosen, or of all, and lists it in `spare`. */
spate_status merger_list_distinct(struct merger *merger, const bit_id *ids, const bool *chosen,
                                  uint64_t count, uint64_t *distinct);
