/* The team's collectives, on its transport. */
#include <string.h>

#include "base/transport.h"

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
spate_status team_reduce_unvoted(struct team *team, void *values, uint64_t count, MPI_Datatype type,
                                 MPI_Op operation) {
  MPI_Datatype sent = operation == MPI_MIN || operation == MPI_MAX ? as_signed(type) : type;
  int item_size;
  MPI_Type_size(type, &item_size);
  uint64_t round = team->round_bytes / (uint64_t)item_size;
  for (uint64_t done = 0; team->size > 1 && done < count; done += round) {
    unsigned char *items = (unsigned char *)values + done * (uint64_t)item_size;
    uint64_t length = min_u64(round, count - done);
    uint64_t flipped = sent == type ? 0 : length;
    flip_top_bits(items, flipped, (uint64_t)item_size);
    TRY(team->transport->reduce(team, items, (int)length, sent, operation, false));
    flip_top_bits(items, flipped, (uint64_t)item_size);
  }
  return SPATE_OK;
}

spate_status team_reduce(struct team *team, void *values, uint64_t count, MPI_Datatype type,
                         MPI_Op operation) {
  TRY(team_agree(team, SPATE_OK));
  return team_reduce_unvoted(team, values, count, type, operation);
}

spate_status team_scan(struct team *team, uint32_t *values, uint32_t count) {
  TRY(team_agree(team, SPATE_OK));
  return team->size == 1
             ? SPATE_OK
             : team->transport->reduce(team, values, (int)count, MPI_UINT32_T, MPI_SUM, true);
}

spate_status team_broadcast(struct team *team, void *data, uint64_t bytes, int root) {
  TRY(team_agree(team, SPATE_OK));
  return team->size == 1 ? SPATE_OK : team->transport->broadcast(team, data, bytes, root);
}

spate_status team_gather_filled(struct team *team, void *slots, uint64_t slot_bytes,
                                uint64_t filled_bytes) {
  return team->size == 1 ? SPATE_OK
                         : team->transport->gather(team, slots, slot_bytes, filled_bytes);
}

spate_status team_gather_unvoted(struct team *team, void *slots, uint64_t slot_bytes) {
  return team_gather_filled(team, slots, slot_bytes, slot_bytes);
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

spate_status team_all_to_all_unvoted(struct team *team, const struct parcels *parcels) {
  struct share own = parcels->sent[team->rank];
  uint64_t size = parcels->item_bytes;
  if (own.count)
    memcpy((char *)parcels->in + parcels->taken[team->rank].first * size,
           (const char *)parcels->out + own.first * size, own.count * size);
  return team->size == 1 ? SPATE_OK : team->transport->all_to_all(team, parcels);
}

spate_status team_swap_counts(struct team *team, const void *out, void *in, size_t count_bytes) {
  SCOPED_POOL(scratch);
  struct share *each;
  TRY(HOST_ARRAY(&scratch, each, (uint64_t)team->size));
  for (int rank = 0; rank < team->size; rank++)
    each[rank] = (struct share){(uint64_t)rank, 1};
  TRY(team_agree(team, SPATE_OK));
  return team_all_to_all_unvoted(team, &(struct parcels){out, each, in, each, count_bytes});
}

/* Gives their sum. */
static uint64_t lay_end_to_end(const uint64_t *counts, struct share *runs, int ranks) {
  uint64_t total = 0;
  for (int rank = 0; rank < ranks; total += counts[rank++])
    runs[rank] = (struct share){total, counts[rank]};
  return total;
}

spate_status team_route(struct team *team, const void *items, size_t item_size, uint64_t *counts,
                        struct pool *pool, void **received, uint64_t *received_count) {
  SCOPED_POOL(scratch);
  struct share *sent;
  struct share *taken;
  uint64_t *their_counts;
  TRY(HOST_ARRAY(&scratch, their_counts, (uint64_t)team->size));
  TRY(HOST_ARRAY(&scratch, sent, (uint64_t)team->size));
  TRY(HOST_ARRAY(&scratch, taken, (uint64_t)team->size));
  lay_end_to_end(counts, sent, team->size);
  TRY(team_swap_counts(team, counts, their_counts, sizeof *counts));
  memcpy(counts, their_counts, (size_t)team->size * sizeof *counts);
  *received_count = lay_end_to_end(counts, taken, team->size);
  TRY(team_agree(team, pool_allocate(pool, (void *)received, *received_count, item_size,
                                     "data from other ranks")));
  return team_all_to_all_unvoted(team, &(struct parcels){items, sent, *received, taken, item_size});
}

spate_status team_collect(struct team *team, const void *items, size_t item_size, struct pool *pool,
                          void **received, uint64_t *count) {
  SCOPED_POOL(scratch);
  uint64_t *counts;
  TRY(HOST_ARRAY(&scratch, counts, (uint64_t)team->size));
  counts[0] = *count;
  return team_route(team, items, item_size, counts, pool, received, count);
}
