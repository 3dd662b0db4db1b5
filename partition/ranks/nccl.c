#include "partition/ranks/nccl.h"

#include <stdlib.h>
#include <string.h>

static _Atomic uint64_t collectives_queued;

uint64_t nccl_collectives_queued(void) {
  return collectives_queued;
}

static bool names_gpu(const char *variable) {
  const char *value = getenv(variable);
  return value && strstr(value, "gpu");
}

bool slurm_hides_gpus(void) {
  const char *binding = getenv(names_gpu("SLURM_TRES_BIND") ? "SLURM_TRES_BIND" : "SLURM_GPU_BIND");
  if (binding)
    return !strstr(binding, "none");
  return getenv("SLURM_GPUS_PER_TASK") || names_gpu("SLURM_TRES_PER_TASK");
}

static spate_status connect_pairs(struct exchange *exchange, struct pool *pool) {
  uint64_t ranks = (uint64_t)exchange->team->size;
  struct share *runs;
  uint32_t *words;
  TRY(HOST_ARRAY(pool, runs, ranks));
  TRY(DEVICE_ZEROS(exchange->device, pool, words, 2 * ranks));
  for (uint64_t rank = 0; rank < ranks; rank++)
    runs[rank] = (struct share){rank, 1};
  TRY(team_agree(exchange->team, SPATE_OK));
  return nccl_all_to_all(exchange,
                         &(struct parcels){words, runs, words + ranks, runs, sizeof *words});
}

/* NCCL chooses among rings, trees and others by size, and each has buffers of its own. */
static spate_status connect_algorithms(struct exchange *exchange, enum collective collective,
                                       struct pool *pool) {
  enum { LEAST_BYTES = 1 << 9, GROWTH = 32, MOST_BYTES = 1 << 24 };
  uint64_t slots = collective == COLLECTIVE_SUM_U64 ? 1 : (uint64_t)exchange->team->size;
  uint64_t item_bytes = collective == COLLECTIVE_GATHER_BYTES ? 1 : sizeof(uint64_t);
  char *buffer;
  TRY(DEVICE_ZEROS(exchange->device, pool, buffer, round_up(MOST_BYTES, slots * item_bytes)));
  TRY(team_agree(exchange->team, SPATE_OK));
  for (uint64_t bytes = LEAST_BYTES; bytes <= MOST_BYTES; bytes *= GROWTH)
    TRY(nccl_queue(exchange, collective, buffer, divide_up(bytes, slots * item_bytes)));
  return SPATE_OK;
}

spate_status nccl_connect(struct exchange *exchange, enum collective collective) {
  SCOPED_POOL(scratch);
  if (!exchange->nccl || exchange->team->size == 1 || exchange->connected >> collective & 1)
    return SPATE_OK;
  uint64_t peak_bytes = exchange->device->peak_bytes; /* the dummy data are no part of the job's */
  TRY(collective == COLLECTIVE_ALL_TO_ALL ? connect_pairs(exchange, &scratch)
                                          : connect_algorithms(exchange, collective, &scratch));
  exchange->device->peak_bytes = peak_bytes;
  exchange->connected |= 1U << collective;
  return exchange_wait(exchange);
}

#ifdef SPATE_HAVE_NCCL
#include <nccl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fault.h"
#include "base/watchdog.h"

enum { PEER_SPEAKS_FIRST_SECONDS = 5 };

/* Aborting frees this rank's stream from a collective that can no longer finish. */
static spate_status give_up(struct exchange *exchange) {
  TEAM_WATCH(exchange->team, "NCCL");
  pool_release(&exchange->graphs);
  if (exchange->nccl)
    ncclCommAbort(exchange->nccl);
  exchange->nccl = NULL;
  return team_break(exchange->team);
}

static bool has_failed(ncclResult_t code) {
  return code != ncclSuccess && code != ncclInProgress;
}

static spate_status check_nccl(struct exchange *exchange, ncclResult_t code) {
  if (fault_strikes("nccl"))
    code = ncclInternalError;
  if (!has_failed(code))
    return SPATE_OK;
  /* The rank that has the cause is about to report it and end the job. */
  if (code == ncclRemoteError || code == ncclSystemError)
    sleep(PEER_SPEAKS_FIRST_SECONDS);
  error_set("NCCL failed on rank %d: %s %s (%s--exchange mpi works without NCCL)",
            exchange->team->rank, ncclGetErrorString(code), ncclGetLastError(exchange->nccl),
            slurm_hides_gpus()
                ? "Slurm's binding per task hides the node's other GPUs from NCCL, so ask "
                  "for --gpus-per-node instead; "
                : "");
  return give_up(exchange);
}

/* One poll of a wait that began at `start`. */
static spate_status keep_waiting(struct exchange *exchange, double start, ncclResult_t *state) {
  TRY(check_nccl(exchange, ncclCommGetAsyncError(exchange->nccl, state)));
  TRY(check_nccl(exchange, *state));
  double waited = clock_seconds() - start;
  keep_mpi_moving(exchange, waited);
  if (waited <= exchange->team->timeout_seconds)
    return SPATE_OK;
  team_time_out(exchange->team);
  return give_up(exchange);
}

/* Under NCCL_COMM_BLOCKING=0 a call may return early, and nothing may be queued behind it yet. */
static spate_status finish_call(struct exchange *exchange, ncclResult_t state) {
  TRY(check_nccl(exchange, state));
  for (double start = clock_seconds(); state == ncclInProgress;)
    TRY(keep_waiting(exchange, start, &state));
  return SPATE_OK;
}

int nccl_version(void) {
  int version = 0;
  ncclGetVersion(&version);
  return version;
}

/* Without this, no plain collective may follow a launch graph that is still running. NCCL has by
 * now copied its configuration files into the environment. */
static bool mixes_graphs(void) {
  const char *value = getenv("NCCL_GRAPH_MIXING_SUPPORT");
  return !value || !*value || strtoll(value, NULL, 0) != 0;
}

spate_status nccl_open(struct exchange *exchange) {
  struct team *team = exchange->team;
  ncclUniqueId id;
  if (team->rank == 0)
    TRY(check_nccl(exchange, ncclGetUniqueId(&id)));
  TRY(team_broadcast(team, &id, sizeof id, 0));
  ncclComm_t comm = NULL;
  TEAM_WATCH(team, "NCCL");
  TRY(check_nccl(exchange, ncclCommInitRank(&comm, team->size, id, team->rank)));
  exchange->nccl = comm;
  TRY(finish_call(exchange, ncclInProgress));
  exchange->takes_graphs = mixes_graphs();
  return team_reduce(team, &exchange->takes_graphs, 1, MPI_C_BOOL, MPI_LAND);
}

void nccl_close(struct exchange *exchange) {
  TEAM_WATCH(exchange->team, "NCCL");
  if (exchange->team->broken)
    ncclCommAbort(exchange->nccl);
  else
    ncclCommDestroy(exchange->nccl);
}

static ncclResult_t queue(struct exchange *exchange, enum collective collective, void *data,
                          uint64_t count) {
  ncclComm_t comm = exchange->nccl;
  cudaStream_t stream = exchange->device->stream;
  uint64_t own_slot = count * (uint64_t)exchange->team->rank;
  switch (collective) {
  case COLLECTIVE_GATHER_BYTES:
    return ncclAllGather((char *)data + own_slot, data, count, ncclUint8, comm, stream);
  case COLLECTIVE_SUM_SCATTER_U64:
    return ncclReduceScatter(data, (uint64_t *)data + own_slot, count, ncclUint64, ncclSum, comm,
                             stream);
  case COLLECTIVE_SUM_U64:
    return ncclAllReduce(data, data, count, ncclUint64, ncclSum, comm, stream);
  default:
    return ncclInvalidArgument;
  }
}

spate_status nccl_queue(struct exchange *exchange, enum collective collective, void *data,
                        uint64_t count) {
  collectives_queued++;
  TEAM_WATCH(exchange->team, "NCCL"); /* a first call connects to its peers */
  return finish_call(exchange, queue(exchange, collective, data, count));
}

spate_status nccl_all_to_all(struct exchange *exchange, const struct parcels *parcels) {
  cudaStream_t stream = exchange->device->stream;
  collectives_queued++;
  TEAM_WATCH(exchange->team, "NCCL");
  ncclResult_t code = ncclGroupStart();
  for (int rank = 0; rank < exchange->team->size; rank++) {
    struct share sent = parcels->sent[rank];
    struct share taken = parcels->taken[rank];
    uint64_t size = parcels->item_bytes;
    if (!has_failed(code) && sent.count)
      code = ncclSend((const char *)parcels->out + sent.first * size, sent.count * size, ncclUint8,
                      rank, exchange->nccl, stream);
    if (!has_failed(code) && taken.count)
      code = ncclRecv((char *)parcels->in + taken.first * size, taken.count * size, ncclUint8, rank,
                      exchange->nccl, stream);
  }
  ncclResult_t ended = ncclGroupEnd();
  return finish_call(exchange, has_failed(code) ? code : ended);
}

spate_status nccl_wait(struct exchange *exchange, const uint64_t *word, uint64_t least) {
  struct device *device = exchange->device;
  double start = clock_seconds();
  for (;;) {
    bool idle;
    if (device->memory->poll(device, &idle) != SPATE_OK) {
      error_set("rank %d: %s", exchange->team->rank, spate_error_message());
      return give_up(exchange);
    }
    if (idle || has_risen(word, least))
      return SPATE_OK;
    ncclResult_t state;
    TRY(keep_waiting(exchange, start, &state));
  }
}

#else

int nccl_version(void) {
  return 0;
}

spate_status nccl_open(struct exchange *exchange) {
  (void)exchange;
  return FAIL(SPATE_ERROR_INPUT, "this build of Spate has no NCCL; use --exchange mpi");
}

void nccl_close(struct exchange *exchange) {
  (void)exchange;
}

spate_status nccl_queue(struct exchange *exchange, enum collective collective, void *data,
                        uint64_t count) {
  (void)collective;
  (void)data;
  (void)count;
  return nccl_open(exchange);
}

spate_status nccl_all_to_all(struct exchange *exchange, const struct parcels *parcels) {
  (void)parcels;
  return nccl_open(exchange);
}

spate_status nccl_wait(struct exchange *exchange, const uint64_t *word, uint64_t least) {
  (void)word, (void)least;
  return nccl_open(exchange);
}

#endif
