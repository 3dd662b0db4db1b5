/* Which device a rank takes, and which exchange suits the result. */
#pragma once

#include "kernels/device/gpu.h"
#include "partition/ranks/context.h"

/* What each rank tells the others. */
struct placement {
  int node;
  int local_rank; /* the launcher's, or -1 */
  int visible_gpus;
  unsigned char uuid[DEVICE_UUID_BYTES]; /* these two once it has a GPU */
  struct pci_address address;
};

/* Local. Which of its visible GPUs a rank takes. */
int choose_gpu(const struct placement *all, int ranks, int rank);

struct sharers {
  int of_memory;
  int of_card; /* which NCCL refuses, even if each has a MIG slice of its own */
};

/* Local. Both count the rank itself. */
struct sharers count_sharers(const struct placement *all, int ranks, int rank);

/* Collective. Opens `context->device` and fills the node fields and `context->info`. With
 * `defers_gpu`, a lone rank only has a thread start CUDA, and the CPU stands in until
 * take_deferred_gpu. Nothing may be put on the device before that. */
spate_status place_rank(spate_context *context, const spate_context_options *options);

/* Local. Both do nothing unless a GPU was deferred. The second leaves it untaken. */
spate_status take_deferred_gpu(spate_context *context);
void join_gpu_start(spate_context *context);
