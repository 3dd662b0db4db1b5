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

/* Collective. Opens `context->device` and fills the node fields and `context->info`. */
spate_status place_rank(spate_context *context, const spate_context_options *options);
