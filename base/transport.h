/* What carries a team's collectives: MPI, unless its ranks are simulated (src/bench/simulation.h).
 * None of these votes, and none is called for a lone rank. */
#pragma once

#include "base/team.h"

struct team_transport {
  /* In place, over all ranks, or if `is_scan` over this rank and the lower ones. */
  spate_status (*reduce)(struct team *team, void *values, int count, MPI_Datatype type,
                         MPI_Op operation, bool is_scan);
  spate_status (*broadcast)(struct team *team, void *data, uint64_t bytes, int root);
  spate_status (*gather)(struct team *team, void *slots, uint64_t slot_bytes,
                         uint64_t filled_bytes);
  spate_status (*all_to_all)(struct team *team, const struct parcels *parcels);
};

extern const struct team_transport mpi_transport;

/* Local. team_wait, for a wait that a busy peer can make long, and so may need this core. */
spate_status team_wait_idly(struct team *team, int started, MPI_Request *request);
