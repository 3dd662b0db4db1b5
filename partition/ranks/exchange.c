/* Picks the transport for each collective, and holds the MPI one. */
#include "partition/ranks/exchange.h"

#include "base/clock.h"
#include "partition/ranks/nccl.h"

/* Fixed when the exchange opens, so that no collective has an allocation that could fail. */
static uint64_t staging_bytes_for(const struct team *team) {
  return max_u64(min_u64(team->round_bytes, 32U << 20) / 8, (uint64_t)team->size) * 8;
}

spate_status exchange_open(struct exchange *exchange, struct team *team, struct device *device,
                           spate_exchange kind) {
  *exchange =
      (struct exchange){.team = team, .device = device, .staging_bytes = staging_bytes_for(team)};
  if (kind == SPATE_EXCHANGE_NCCL)
    return team_agree(team, nccl_open(exchange));
  if (team->size > 1)
    TRY(STAGING_ARRAY(device, &exchange->pool, exchange->staging, exchange->staging_bytes));
  return team_agree(team, SPATE_OK);
}

void exchange_close(struct exchange *exchange) {
  peer_buffers_close(&exchange->peer_buffers, exchange->team);
  pool_release(&exchange->graphs);
  if (exchange->nccl)
    nccl_close(exchange);
  pool_release(&exchange->pool);
  *exchange = (struct exchange){0};
}

/* Peers are already on their way into the collective, so a fault here cannot be put to a vote. */
static spate_status break_if_failed(struct exchange *exchange, spate_status status) {
  if (status == SPATE_OK || exchange->team->size == 1)
    return status;
  error_set("rank %d: %s", exchange->team->rank, spate_error_message());
  return team_break(exchange->team);
}

static spate_status wait_before_mpi(struct exchange *exchange) {
  return break_if_failed(exchange, device_wait(exchange->device));
}

static uint64_t round_bytes(const struct exchange *exchange) {
  return min_u64(exchange->staging_bytes, staging_bytes_for(exchange->team));
}

/* The bytes of each slot that one round can stage. */
static uint64_t piece_bytes(const struct exchange *exchange) {
  return round_bytes(exchange) / 8 / (uint64_t)exchange->team->size * 8;
}

static spate_status gather_staged(struct exchange *exchange, char *slots, uint64_t slot_bytes) {
  struct team *team = exchange->team;
  uint64_t me = (uint64_t)team->rank;
  for (uint64_t done = 0; done < slot_bytes; done += piece_bytes(exchange)) {
    uint64_t piece = min_u64(piece_bytes(exchange), slot_bytes - done);
    device_copy(exchange->device, exchange->staging + me * piece, slots + me * slot_bytes + done,
                piece);
    TRY(wait_before_mpi(exchange));
    TRY(team_gather_unvoted(team, exchange->staging, piece));
    for (uint64_t rank = 0; rank < (uint64_t)team->size; rank++)
      device_copy(exchange->device, slots + rank * slot_bytes + done,
                  exchange->staging + rank * piece, piece);
  }
  return SPATE_OK;
}

spate_status exchange_gather(struct exchange *exchange, void *slots, uint64_t slot_bytes) {
  if (exchange->nccl)
    return nccl_queue(exchange, COLLECTIVE_GATHER_BYTES, slots, slot_bytes);
  if (exchange->device->is_gpu && exchange->team->size > 1)
    return gather_staged(exchange, slots, slot_bytes);
  return team_gather_unvoted(exchange->team, slots, slot_bytes);
}

spate_status exchange_sum_scatter(struct exchange *exchange, uint64_t *slots, uint64_t slot_count) {
  if (exchange->nccl)
    return nccl_queue(exchange, COLLECTIVE_SUM_SCATTER_U64, slots, slot_count);
  struct team *team = exchange->team;
  uint64_t most = piece_bytes(exchange) / sizeof *slots;
  for (uint64_t done = 0; team->size > 1 && done < slot_count; done += most) {
    uint64_t count = min_u64(most, slot_count - done);
    uint64_t bytes = count * sizeof *slots;
    for (uint64_t rank = 0; rank < (uint64_t)team->size; rank++)
      device_copy(exchange->device, exchange->staging + rank * bytes,
                  slots + rank * slot_count + done, bytes);
    TRY(wait_before_mpi(exchange));
    MPI_Request request;
    int started = MPI_Ireduce_scatter_block(MPI_IN_PLACE, exchange->staging, (int)count,
                                            MPI_UINT64_T, MPI_SUM, team->comm, &request);
    TRY(team_wait(team, started, &request));
    device_copy(exchange->device, slots + (uint64_t)team->rank * slot_count + done,
                exchange->staging, bytes);
  }
  return SPATE_OK;
}

spate_status exchange_sum(struct exchange *exchange, uint64_t *values, uint64_t count) {
  if (exchange->nccl)
    return nccl_queue(exchange, COLLECTIVE_SUM_U64, values, count);
  struct team *team = exchange->team;
  uint64_t most = round_bytes(exchange) / sizeof *values;
  for (uint64_t done = 0; team->size > 1 && done < count; done += most) {
    uint64_t items = min_u64(most, count - done);
    device_copy(exchange->device, exchange->staging, values + done, items * sizeof *values);
    TRY(wait_before_mpi(exchange));
    MPI_Request request;
    int started = MPI_Iallreduce(MPI_IN_PLACE, exchange->staging, (int)items, MPI_UINT64_T, MPI_SUM,
                                 team->comm, &request);
    TRY(team_wait(team, started, &request));
    device_copy(exchange->device, values + done, exchange->staging, items * sizeof *values);
  }
  return SPATE_OK;
}

spate_status exchange_wait(struct exchange *exchange) {
  return exchange->nccl ? nccl_wait(exchange, NULL, 0) : wait_before_mpi(exchange);
}

spate_status exchange_wait_for(struct exchange *exchange, const uint64_t *word, uint64_t least) {
  if (exchange->nccl)
    return nccl_wait(exchange, word, least);
  return exchange_wait_for_kernels(exchange, word, least);
}

spate_status exchange_wait_for_kernels(struct exchange *exchange, const uint64_t *word,
                                       uint64_t least) {
  struct device *device = exchange->device;
  double start = clock_seconds();
  for (bool idle = false; !idle && !has_risen(word, least);) {
    TRY(break_if_failed(exchange, device->memory->poll(device, &idle)));
    keep_mpi_moving(exchange, clock_seconds() - start);
  }
  return SPATE_OK;
}
