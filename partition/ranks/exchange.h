/* Collectives on device memory: by NCCL on the compute stream, or by MPI through the host.
 *
 * They hold no vote, so that a level costs one collective. Call team_agree first, or carry
 * failures in the data. NCCL only queues its work: follow it with exchange_wait, the one wait that
 * notices a lost peer, before any other wait or download. */
#pragma once

#include "base/team.h"
#include "kernels/device/device.h"
#include "partition/ranks/peer_buffers.h"

/* Starts as all zeros. */
struct exchange {
  struct team *team;
  struct device *device;
  void *nccl;         /* the communicator, if NCCL carries the data */
  uint32_t connected; /* a bit for each enum collective whose buffers NCCL has made */
  bool takes_graphs;  /* launch graphs may hold its collectives; the same on all ranks */
  struct pool pool;
  char *staging; /* for MPI between GPUs */
  uint64_t staging_bytes;
  struct share *pieces; /* of the parcels in it: those sent, and then those taken */
  struct pool graphs;   /* launch graphs that hold collectives: NCCL cannot end before them */
  struct peer_buffers peer_buffers;
};

/* Collective. `kind` is NCCL, MPI or NONE. */
spate_status exchange_open(struct exchange *exchange, struct team *team, struct device *device,
                           spate_exchange kind);
/* Local. An exchange by MPI that stages at most `bytes`, which are alike on all ranks, at a time.
 */
spate_status exchange_open_by_mpi(struct exchange *exchange, struct team *team,
                                  struct device *device, uint64_t bytes);
void exchange_close(struct exchange *exchange);

/* In place: rank r has filled slot r. Slots are multiples of 8 bytes. */
spate_status exchange_gather(struct exchange *exchange, void *slots, uint64_t slot_bytes);

/* In place: slot r on rank r becomes the sum of all ranks' slots r. The others are undefined. */
spate_status exchange_sum_scatter(struct exchange *exchange, uint64_t *slots, uint64_t slot_count);

/* In place, on all ranks. */
spate_status exchange_sum(struct exchange *exchange, uint64_t *values, uint64_t count);

/* Each rank must know what it takes from every other. */
spate_status exchange_all_to_all(struct exchange *exchange, const struct parcels *parcels);

spate_status exchange_wait(struct exchange *exchange);

/* The same, but returns as soon as the device has raised a word of staging memory to `least`. */
spate_status exchange_wait_for(struct exchange *exchange, const uint64_t *word, uint64_t least);

/* The same, with no collective queued and no time limit: for kernels that keep their own. `word` is
 * optional. */
spate_status exchange_wait_for_kernels(struct exchange *exchange, const uint64_t *word,
                                       uint64_t least);
