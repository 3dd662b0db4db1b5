/* The exchange over NCCL. In a build without NCCL, nccl_version is 0 and nccl_open fails. */
#pragma once

#include "partition/ranks/exchange.h"

enum collective {
  COLLECTIVE_GATHER_BYTES,
  COLLECTIVE_SUM_SCATTER_U64,
  COLLECTIVE_SUM_U64,
  COLLECTIVE_ALL_TO_ALL, /* only for nccl_connect */
};

int nccl_version(void);
/* By all exchanges of the process, so that tests can tell that NCCL ran. */
uint64_t nccl_collectives_queued(void);

/* Whether Slurm binds each task to GPUs of its own, so that NCCL cannot reach the others. */
bool slurm_hides_gpus(void);

spate_status nccl_open(struct exchange *exchange);
void nccl_close(struct exchange *exchange);

/* Collective, and does nothing for another transport. NCCL takes device memory as it first uses a
 * connection, gigabytes in all. This makes it do so now, so that what is free stays free. */
spate_status nccl_connect(struct exchange *exchange, enum collective collective);

/* `count` is per slot for the two collectives that have slots. */
spate_status nccl_queue(struct exchange *exchange, enum collective collective, void *data,
                        uint64_t count);
spate_status nccl_all_to_all(struct exchange *exchange, const struct parcels *parcels);
/* As exchange_wait_for; `word` is optional. */
spate_status nccl_wait(struct exchange *exchange, const uint64_t *word, uint64_t least);

static inline bool has_risen(const uint64_t *word, uint64_t least) {
  return word && atomic_read_u64(word) >= least;
}

/* For each poll of a wait for the device. A peer may still be in an MPI call that moves on only
 * while this rank is in MPI too, and so never reach what this one waits for. A short wait is left
 * alone, as a level takes only microseconds. */
static inline void keep_mpi_moving(struct exchange *exchange, double waited_seconds) {
  int has_message;
  if (waited_seconds > 0.001 && exchange->team->comm != MPI_COMM_NULL)
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, exchange->team->comm, &has_message, MPI_STATUS_IGNORE);
}
