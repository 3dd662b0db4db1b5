/* The end of a job on several ranks: once the arcs between the open components of the ranks fit a
 * round's memory, rank 0 takes them all and spares the others their rounds. */
#pragma once

#include "partition/ranks/spread.h"
#include "src/algorithms/strong/giant.h"

struct remainder {
  struct marker *marker;
  struct open_arc *listed; /* staging memory */
  uint64_t room;
  uint64_t own_arcs;
  struct {
    uint64_t arcs;
    uint64_t ranks; /* that have any */
  } all;
  bool fits;
};

/* Local. */
spate_status remainder_equip(struct marker *marker, struct pool *pool, struct remainder *rest);

/* Collective. Tells all ranks what each has closed, and lists and counts the arcs that are left. */
spate_status remainder_measure(struct remainder *rest);

/* Collective, if it fits. Joins the roots of the open components. */
spate_status remainder_finish(struct remainder *rest, struct router *router, bit_id *joins);
