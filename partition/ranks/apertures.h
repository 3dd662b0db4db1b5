/* For --exchange peer: an aperture of each rank's device memory, mapped by all the others. */
#pragma once

#include "base/team.h"
#include "kernels/bfs/slots.h"

/* Starts as all zeros. One search at a time uses them, so all searchers of a context share them. */
struct apertures {
  struct mailbox *of_rank[MOST_PEERS];
  uint64_t bytes;
  uint32_t stamps_used; /* the same on all ranks */
  struct pool own;
  struct pool mapped;
};

/* Collective. Makes them anew, and zeroed, if they are smaller or half of the stamps are used. */
spate_status apertures_reserve(struct apertures *apertures, struct team *team,
                               struct device *device, uint64_t bytes);

/* Collective, unless there are none or the team is broken. */
void apertures_close(struct apertures *apertures, struct team *team);
