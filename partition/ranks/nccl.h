/* The exchange over NCCL. In a build without NCCL, nccl_version is 0 and nccl_open fails. */
#ifndef PARTITION_RANKS_NCCL_H
#define PARTITION_RANKS_NCCL_H

#include "partition/ranks/exchange.h"

enum collective {
  COLLECTIVE_GATHER_BYTES,
  COLLECTIVE_SUM_SCATTER_U64,
  COLLECTIVE_SUM_U64,
  COLLECTIVE_MINIMUM_U32,
};

int nccl_version(void);
/* By all exchanges of the process, so that tests can tell that NCCL ran. */
uint64_t nccl_collectives_queued(void);

/* Whether Slurm binds each task to GPUs of its own, so that NCCL cannot reach the others. */
bool slurm_hides_gpus(void);

spate_status nccl_open(struct exchange *exchange);
void nccl_close(struct exchange *exchange);

/* `count` is per slot for the two collectives that have slots. */
spate_status nccl_queue(struct exchange *exchange, enum collective collective, void *data,
                        uint64_t count);
/* As all_to_all. */
spate_status nccl_all_to_all(struct exchange *exchange, const uint32_t *out,
                             const struct share *sent, void *in, const struct share *taken,
                             uint32_t width);
spate_status nccl_wait(struct exchange *exchange);

#endif
