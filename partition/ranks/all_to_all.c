#include "partition/ranks/all_to_all.h"

#include "base/bitset.h"
#include "partition/ranks/nccl.h"

/* The host already has the counts. For this few records MPI is as quick, and spares NCCL the
 * connections between all pairs, which take long to make. */
enum { HOST_RECORDS = 1 << 14, SMALL_BYTES = 1 << 20 };

spate_status buffer_reserve(struct buffer *buffer, struct device *device, struct pool *pool,
                            uint64_t bytes, bool staging) {
  if (buffer->memory && bytes <= buffer->bytes)
    return SPATE_OK;
  pool_free(pool, buffer->memory);
  *buffer = (struct buffer){0};
  /* Rounds differ a little in size, and a GPU allocates slowly. */
  uint64_t rounded = round_up(bytes, 1ULL << (max_u32(bit_width(bytes), 6) - 6));
  TRY(staging
          ? device_allocate_staging(device, pool, (void *)&buffer->memory, rounded, 1, "routing")
          : device_allocate(device, pool, (void *)&buffer->memory, rounded, 1, false, "routing"));
  buffer->bytes = rounded;
  return SPATE_OK;
}

spate_status all_to_all_exchange(spate_context *context, uint64_t busiest,
                                 struct exchange **exchange) {
  struct team *team = &context->team;
  if (context->carrier != SPATE_EXCHANGE_NCCL || busiest > HOST_RECORDS) {
    TRY(team_agree(team, SPATE_OK));
    return context_exchange(context, exchange);
  }
  *exchange = &context->small_exchange;
  if ((*exchange)->team)
    return team_agree(team, SPATE_OK);
  spate_status status =
      team_agree(team, exchange_open_by_mpi(*exchange, team, &context->device, SMALL_BYTES));
  if (status != SPATE_OK)
    exchange_close(*exchange);
  return status;
}

spate_status all_to_all(spate_context *context, const uint32_t *out, const struct share *sent,
                        void *in, const struct share *taken, uint32_t width, uint64_t busiest) {
  struct parcels parcels = {out, sent, in, taken, width * sizeof *out};
  if (!context->device.is_gpu) {
    TRY(team_agree(&context->team, SPATE_OK));
    return team_all_to_all_unvoted(&context->team, &parcels);
  }
  struct exchange *exchange;
  TRY(all_to_all_exchange(context, busiest, &exchange));
  TRY(exchange_all_to_all(exchange, &parcels));
  return exchange_wait(exchange);
}

spate_status all_to_all_connect(spate_context *context, uint64_t records) {
  if (context->carrier != SPATE_EXCHANGE_NCCL ||
      records / (uint64_t)context->team.size <= HOST_RECORDS)
    return SPATE_OK;
  struct exchange *exchange;
  TRY(context_exchange(context, &exchange));
  TRY(nccl_connect(exchange, COLLECTIVE_GATHER_BYTES));
  return nccl_connect(exchange, COLLECTIVE_ALL_TO_ALL);
}
