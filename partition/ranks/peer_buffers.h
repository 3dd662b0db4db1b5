/* For --exchange peer: a peer buffer of each rank's device memory, mapped by all the others. */
#pragma once

#include "base/team.h"
#include "kernels/bfs/slots.h"

/* Starts as all zeros. One search at a time uses them, so all searchers of a context share them. */
struct peer_buffers {
  struct mailbox *of_rank[MOST_PEERS];
  uint64_t bytes;
  uint32_t stamps_used; /* the same on all ranks */
  struct pool own;
  struct pool mapped;
};

/* Collective. Makes them anew, and zeroed, if they are smaller or half of the stamps are used. */
spate_status peer_buffers_reserve(struct peer_buffers *peer_buffers, struct team *team,
                                  struct device *device, uint64_t bytes);

/* Collective, unless there are none or the team is broken. */
void peer_buffers_close(struct peer_buffers *peer_buffers, struct team *team);
