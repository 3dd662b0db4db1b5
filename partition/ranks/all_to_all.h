/* Every rank sends each other rank a run of device memory: by NCCL where there is NCCL. */
#pragma once

#include "partition/ranks/context.h"

/* Memory that is used again and again. Starts as all zeros. */
struct buffer {
  void *memory;
  uint64_t bytes;
};

/* Local. Growing loses the contents. */
spate_status buffer_reserve(struct buffer *buffer, struct device *device, struct pool *pool,
                            uint64_t bytes, bool staging);

/* Collective, with a vote and a wait. Rank r gets the records `sent[r]` of `out`, and its own
 * arrive as `taken[r]` of `in`. A record has `width` words. `busiest` is the same on all ranks, and
 * about the most records that any takes. */
spate_status all_to_all(spate_context *context, const uint32_t *out, const struct share *sent,
                        void *in, const struct share *taken, uint32_t width, uint64_t busiest);

/* Collective, with a vote. The exchange that suits that many records, for exchange_all_to_all. */
spate_status all_to_all_exchange(spate_context *context, uint64_t busiest,
                                 struct exchange **exchange);

/* Collective. nccl_connect, for a job that gathers, and routes this many records over all ranks. */
spate_status all_to_all_connect(spate_context *context, uint64_t records);
