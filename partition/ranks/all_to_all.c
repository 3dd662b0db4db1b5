#include "partition/ranks/all_to_all.h"

#include "base/bitset.h"
#include "partition/ranks/nccl.h"

/* The host already has the counts. For this few records MPI is as quick, and spares NCCL the
 * connections between all pairs, which take long to make. */
enum { HOST_RECORDS = 1 << 14 };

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

static spate_status by_mpi(struct team *team, const uint32_t *out, const struct share *sent,
                           uint32_t *in, const struct share *taken, uint32_t width) {
  SCOPED_POOL(scratch);
  size_t ranks = (size_t)team->size;
  int *plan;
  TRY(HOST_ARRAY(&scratch, plan, 4 * ranks));
  for (size_t rank = 0; rank < ranks; rank++) {
    plan[rank] = (int)(sent[rank].count * width);
    plan[ranks + rank] = (int)(sent[rank].first * width);
    plan[2 * ranks + rank] = (int)(taken[rank].count * width);
    plan[3 * ranks + rank] = (int)(taken[rank].first * width);
  }
  TRY(team_agree(team, SPATE_OK));
  MPI_Request request;
  int started = MPI_Ialltoallv(out, plan, plan + ranks, MPI_UINT32_T, in, plan + 2 * ranks,
                               plan + 3 * ranks, MPI_UINT32_T, team->comm, &request);
  return team_wait(team, started, &request);
}

static spate_status stage(struct all_to_all *link, struct buffer *buffer, const struct share *runs,
                          uint32_t width) {
  const struct share *last = &runs[link->context->team.size - 1];
  return buffer_reserve(buffer, &link->context->device, link->pool,
                        (last->first + last->count) * width * sizeof(uint32_t), true);
}

static void copy_runs(spate_context *context, uint32_t *to, const uint32_t *from,
                      const struct share *runs, uint32_t width) {
  for (const struct share *run = runs; run < runs + context->team.size; run++)
    device_copy(&context->device, to + run->first * width, from + run->first * width,
                run->count * width * sizeof *to);
}

spate_status all_to_all(struct all_to_all *link, const uint32_t *out, const struct share *sent,
                        uint32_t *in, const struct share *taken, uint32_t width, uint64_t busiest) {
  spate_context *context = link->context;
  link->calls++;
  if (link->rehearses) {
    copy_runs(context, in, out, sent, width);
    return device_wait(&context->device);
  }
  if (!context->device.is_gpu)
    return by_mpi(&context->team, out, sent, in, taken, width);
  if (context->carrier == SPATE_EXCHANGE_NCCL && busiest > HOST_RECORDS) {
    struct exchange *exchange;
    TRY(team_agree(&context->team, SPATE_OK));
    TRY(context_exchange(context, &exchange));
    TRY(nccl_all_to_all(exchange, out, sent, in, taken, width));
    return exchange_wait(exchange);
  }
  TRY(stage(link, &link->staged_out, sent, width));
  TRY(stage(link, &link->staged_in, taken, width));
  copy_runs(context, link->staged_out.memory, out, sent, width);
  TRY(device_wait(&context->device));
  TRY(by_mpi(&context->team, link->staged_out.memory, sent, link->staged_in.memory, taken, width));
  copy_runs(context, in, link->staged_in.memory, taken, width);
  return SPATE_OK;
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
