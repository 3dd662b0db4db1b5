/* Picks the transport for each collective, and holds the MPI one. */
#include "partition/ranks/exchange.h"

#include "base/clock.h"
#include "base/transport.h"
#include "partition/ranks/nccl.h"

/* Staging is fixed here, so that no collective has an allocation that could fail. */
spate_status exchange_open_by_mpi(struct exchange *exchange, struct team *team,
                                  struct device *device, uint64_t bytes) {
  uint64_t ranks = (uint64_t)team->size;
  bytes = min_u64(bytes, team->round_bytes);
  *exchange = (struct exchange){
      .team = team, .device = device, .staging_bytes = max_u64(bytes / 8, 2 * ranks) * 8};
  if (ranks == 1)
    return SPATE_OK;
  TRY(HOST_ARRAY(&exchange->pool, exchange->pieces, 2 * ranks));
  return STAGING_ARRAY(device, &exchange->pool, exchange->staging, exchange->staging_bytes);
}

spate_status exchange_open(struct exchange *exchange, struct team *team, struct device *device,
                           spate_exchange kind) {
  *exchange = (struct exchange){.team = team, .device = device};
  /* Simulated ranks are many in one process, and stage only sums. */
  uint64_t staged = team->transport == &mpi_transport ? 32 << 20 : 1 << 16;
  return team_agree(team, kind == SPATE_EXCHANGE_NCCL
                              ? nccl_open(exchange)
                              : exchange_open_by_mpi(exchange, team, device, staged));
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
  const struct team *team = exchange->team;
  return min_u64(exchange->staging_bytes, max_u64(team->round_bytes, 16 * (uint64_t)team->size));
}

static bool is_staged(const struct exchange *exchange) {
  return exchange->device->is_gpu && exchange->team->transport == &mpi_transport &&
         exchange->team->size > 1;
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
  if (is_staged(exchange))
    return gather_staged(exchange, slots, slot_bytes);
  return team_gather_unvoted(exchange->team, slots, slot_bytes);
}

/* Each rank has `most` bytes of staging each way. Gives whether any parcel reaches this far. */
static bool stage_pieces(struct exchange *exchange, const struct parcels *parcels, uint64_t done,
                         uint64_t most) {
  uint64_t ranks = (uint64_t)exchange->team->size;
  bool has_any = false;
  for (uint64_t i = 0; i < 2 * ranks; i++) {
    struct share run = i < ranks ? parcels->sent[i] : parcels->taken[i - ranks];
    uint64_t bytes =
        i % ranks == (uint64_t)exchange->team->rank ? 0 : run.count * parcels->item_bytes;
    bytes = min_u64(most, bytes - min_u64(bytes, done));
    exchange->pieces[i] = (struct share){i * most, bytes};
    if (bytes && i < ranks)
      device_copy(exchange->device, exchange->staging + i * most,
                  (const char *)parcels->out + run.first * parcels->item_bytes + done, bytes);
    has_any |= bytes > 0;
  }
  return has_any;
}

static spate_status all_to_all_staged(struct exchange *exchange, const struct parcels *parcels) {
  struct team *team = exchange->team;
  const struct share *taken = exchange->pieces + team->size;
  uint64_t most = piece_bytes(exchange) / 2;
  for (uint64_t done = 0; stage_pieces(exchange, parcels, done, most); done += most) {
    TRY(wait_before_mpi(exchange));
    TRY(team->transport->all_to_all(
        team, &(struct parcels){exchange->staging, exchange->pieces, exchange->staging, taken, 1}));
    for (int rank = 0; rank < team->size; rank++)
      if (taken[rank].count)
        device_copy(exchange->device,
                    (char *)parcels->in + parcels->taken[rank].first * parcels->item_bytes + done,
                    exchange->staging + taken[rank].first, taken[rank].count);
  }
  return SPATE_OK;
}

spate_status exchange_all_to_all(struct exchange *exchange, const struct parcels *parcels) {
  struct team *team = exchange->team;
  if (exchange->nccl)
    return nccl_all_to_all(exchange, parcels);
  struct share own = parcels->sent[team->rank];
  uint64_t size = parcels->item_bytes;
  if (own.count)
    device_copy(exchange->device, (char *)parcels->in + parcels->taken[team->rank].first * size,
                (const char *)parcels->out + own.first * size, own.count * size);
  if (is_staged(exchange))
    return all_to_all_staged(exchange, parcels);
  return team->size == 1 ? SPATE_OK : team->transport->all_to_all(team, parcels);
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
    TRY(team_reduce_unvoted(team, exchange->staging, items, MPI_UINT64_T, MPI_SUM));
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
