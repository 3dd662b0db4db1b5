/* The team's collectives. MPI counts in int, so each is cut into rounds. */
#include <string.h>

#include "base/team.h"

/* The signed type of the same width, or else the type itself. */
static MPI_Datatype as_signed(MPI_Datatype type) {
  const MPI_Datatype twins[][2] = {{MPI_UINT8_T, MPI_INT8_T},
                                   {MPI_UINT16_T, MPI_INT16_T},
                                   {MPI_UINT32_T, MPI_INT32_T},
                                   {MPI_UINT64_T, MPI_INT64_T},
                                   {MPI_UNSIGNED_CHAR, MPI_SIGNED_CHAR},
                                   {MPI_UNSIGNED_SHORT, MPI_SHORT},
                                   {MPI_UNSIGNED, MPI_INT},
                                   {MPI_UNSIGNED_LONG, MPI_LONG},
                                   {MPI_UNSIGNED_LONG_LONG, MPI_LONG_LONG}};
  for (size_t i = 0; i < COUNT_OF(twins); i++)
    if (type == twins[i][0])
      return twins[i][1];
  return type;
}

static void flip_top_bits(unsigned char *values, uint64_t count, uint64_t item_size) {
  uint64_t top_byte = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? item_size - 1 : 0;
  for (uint64_t i = 0; i < count; i++)
    values[i * item_size + top_byte] ^= 0x80;
}

/* MPICH 4.0 takes MIN and MAX of unsigned numbers as if they were signed. So they travel as signed
 * ones with their top bits flipped, which keeps their order under any MPI. */
spate_status team_reduce(struct team *team, void *values, uint64_t count, MPI_Datatype type,
                         MPI_Op operation) {
  TRY(team_agree(team, SPATE_OK));
  MPI_Datatype sent = operation == MPI_MIN || operation == MPI_MAX ? as_signed(type) : type;
  int item_size;
  MPI_Type_size(type, &item_size);
  uint64_t round = team->round_bytes / (uint64_t)item_size;
  for (uint64_t done = 0; team->size > 1 && done < count; done += round) {
    unsigned char *items = (unsigned char *)values + done * (uint64_t)item_size;
    uint64_t length = min_u64(round, count - done);
    uint64_t flipped = sent == type ? 0 : length;
    flip_top_bits(items, flipped, (uint64_t)item_size);
    MPI_Request request;
    int started =
        MPI_Iallreduce(MPI_IN_PLACE, items, (int)length, sent, operation, team->comm, &request);
    TRY(team_wait(team, started, &request));
    flip_top_bits(items, flipped, (uint64_t)item_size);
  }
  return SPATE_OK;
}

static spate_status broadcast(struct team *team, char *data, uint64_t bytes, int root) {
  for (uint64_t done = 0; team->size > 1 && done < bytes; done += team->round_bytes) {
    MPI_Request request;
    int started = MPI_Ibcast(data + done, (int)min_u64(team->round_bytes, bytes - done), MPI_BYTE,
                             root, team->comm, &request);
    TRY(team_wait(team, started, &request));
  }
  return SPATE_OK;
}

spate_status team_broadcast(struct team *team, void *data, uint64_t bytes, int root) {
  TRY(team_agree(team, SPATE_OK));
  return broadcast(team, data, bytes, root);
}

spate_status team_gather_unvoted(struct team *team, void *slots, uint64_t slot_bytes) {
  if (team->size == 1)
    return SPATE_OK;
  if (slot_bytes * (uint64_t)team->size > team->round_bytes) {
    for (int root = 0; root < team->size; root++)
      TRY(broadcast(team, (char *)slots + (uint64_t)root * slot_bytes, slot_bytes, root));
    return SPATE_OK;
  }
  MPI_Request request;
  int started = MPI_Iallgather(MPI_IN_PLACE, 0, MPI_BYTE, slots, (int)slot_bytes, MPI_BYTE,
                               team->comm, &request);
  return team_wait(team, started, &request);
}

spate_status team_gather(struct team *team, void *slots, uint64_t slot_bytes) {
  TRY(team_agree(team, SPATE_OK));
  return team_gather_unvoted(team, slots, slot_bytes);
}

spate_status team_prefix(struct team *team, uint64_t mine, uint64_t *before, uint64_t *total) {
  SCOPED_POOL(scratch);
  uint64_t *shares;
  TRY(HOST_ARRAY(&scratch, shares, (uint64_t)team->size));
  shares[team->rank] = mine;
  TRY(team_gather(team, shares, sizeof *shares));
  *before = 0;
  *total = 0;
  for (int rank = 0; rank < team->size; rank++) {
    *before += rank < team->rank ? shares[rank] : 0;
    *total += shares[rank];
  }
  return SPATE_OK;
}

static spate_status swap_bytes(struct team *team, const char *out, uint64_t out_bytes, int to,
                               char *in, uint64_t in_bytes, int from) {
  uint64_t round = team->round_bytes;
  for (uint64_t done = 0; done < max_u64(out_bytes, in_bytes); done += round) {
    MPI_Request receiving = MPI_REQUEST_NULL;
    MPI_Request sending = MPI_REQUEST_NULL;
    int started = MPI_SUCCESS;
    if (done < in_bytes)
      started = MPI_Irecv(in + done, (int)min_u64(round, in_bytes - done), MPI_BYTE, from, 0,
                          team->comm, &receiving);
    if (done < out_bytes && started == MPI_SUCCESS)
      started = MPI_Isend(out + done, (int)min_u64(round, out_bytes - done), MPI_BYTE, to, 0,
                          team->comm, &sending);
    TRY(team_wait(team, started, &receiving));
    TRY(team_wait(team, started, &sending));
  }
  return SPATE_OK;
}

spate_status team_route(struct team *team, const void *items, size_t item_size, uint64_t *counts,
                        struct pool *pool, void **received, uint64_t *received_count) {
  SCOPED_POOL(scratch);
  int ranks = team->size;
  uint64_t *out_starts;
  uint64_t *in_starts;
  TRY(HOST_ARRAY(&scratch, out_starts, (uint64_t)ranks + 1));
  TRY(HOST_ARRAY(&scratch, in_starts, (uint64_t)ranks + 1));
  for (int rank = 0; rank < ranks; rank++)
    out_starts[rank + 1] = out_starts[rank] + counts[rank] * item_size;

  TRY(team_agree(team, SPATE_OK));
  MPI_Request request;
  int started =
      MPI_Ialltoall(counts, 1, MPI_UINT64_T, in_starts + 1, 1, MPI_UINT64_T, team->comm, &request);
  TRY(team_wait(team, started, &request));
  for (int rank = 0; rank < ranks; rank++) {
    counts[rank] = in_starts[rank + 1];
    in_starts[rank + 1] = in_starts[rank] + counts[rank] * item_size;
  }
  *received_count = in_starts[ranks] / item_size;
  TRY(team_agree(team, pool_allocate(pool, (void *)received, *received_count, item_size,
                                     "data from other ranks")));

  for (int shift = 0; shift < ranks; shift++) {
    int to = (team->rank + shift) % ranks;
    int from = (team->rank + ranks - shift) % ranks;
    uint64_t out_bytes = out_starts[to + 1] - out_starts[to];
    const char *out = out_bytes ? (const char *)items + out_starts[to] : "";
    char *in = (char *)*received + in_starts[from];
    if (shift == 0)
      memcpy(in, out, out_bytes);
    else
      TRY(swap_bytes(team, out, out_bytes, to, in, in_starts[from + 1] - in_starts[from], from));
  }
  return SPATE_OK;
}

spate_status team_collect(struct team *team, const void *items, size_t item_size, struct pool *pool,
                          void **received, uint64_t *count) {
  SCOPED_POOL(scratch);
  uint64_t *counts;
  TRY(HOST_ARRAY(&scratch, counts, (uint64_t)team->size));
  counts[0] = *count;
  return team_route(team, items, item_size, counts, pool, received, count);
}
