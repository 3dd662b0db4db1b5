/* What a rank brings to every job: its team, its device and the exchange between devices. */
#pragma once

#include "kernels/device/spill.h"
#include "partition/ranks/exchange.h"

struct spate_context {
  struct pool pool; /* holds the context itself */
  spate_context_info info;
  struct team team;
  struct device device;
  struct spill spill;          /* the device's, if it has one */
  struct gpu_start *gpu_start; /* while its GPU is deferred */
  struct interrupt *interrupt; /* in `pool`; the contexts of groups share it */
  int node;                    /* the lowest rank on this rank's node */
  int node_ranks;
  int visible_gpus;
  spate_exchange carrier;         /* of the collectives: `info.exchange`, unless that is PEER */
  struct exchange exchange;       /* reach it through context_exchange */
  struct exchange small_exchange; /* by MPI, beside NCCL; for all_to_all.c */
  struct plan_cache *plan_cache;  /* made by the first search, in `pool` */
};

/* CUDA's current device, OpenMP's thread count and the interrupt belong to the calling thread. Put
 * this first in each public call that may compute: they are the context's until the block ends. */
#define ENTER_CONTEXT(context)                                                                     \
  __attribute__((cleanup(context_leave), unused)) struct thread_settings callers_ =                \
      context_enter(context)

/* For a call that frees and may wait for peers, since it could not report an interrupt. */
#define ENTER_CONTEXT_TO_FREE(context)                                                             \
  ENTER_CONTEXT(context);                                                                          \
  interrupt_swap(NULL, false)

struct thread_settings {
  bool has_gpu;
  void *driver_context;
  int threads;
  struct interrupt *interrupt;
};

struct thread_settings context_enter(const spate_context *context);
void context_leave(const struct thread_settings *callers);

/* Local. A context with the same device and settings, for other ranks than this one's. The caller
 * gives it a team, and ends it with context_release. */
spate_context context_like(const spate_context *context);
void context_release(spate_context *context);

/* Collective. Opens the exchange on first use, as starting NCCL takes most of a second. */
spate_status context_exchange(spate_context *context, struct exchange **exchange);
