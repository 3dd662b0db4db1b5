/* MPI counts in int, so each transfer is cut into rounds. */
#include "base/transport.h"

/* Messages to this many peers are under way at once. Among so few ranks they also make a gather,
 * in a fraction of the time that MPI takes to plan a small one. */
enum { PEERS_AT_ONCE = 16 };

static spate_status reduce(struct team *team, void *values, int count, MPI_Datatype type,
                           MPI_Op operation, bool is_scan) {
  MPI_Request request;
  int started = (is_scan ? MPI_Iscan : MPI_Iallreduce)(MPI_IN_PLACE, values, count, type, operation,
                                                       team->comm, &request);
  return (values == &team->ballot ? team_wait_idly : team_wait)(team, started, &request);
}

static spate_status broadcast(struct team *team, void *data, uint64_t bytes, int root) {
  for (uint64_t done = 0; done < bytes; done += team->round_bytes) {
    MPI_Request request;
    int started = MPI_Ibcast((char *)data + done, (int)min_u64(team->round_bytes, bytes - done),
                             MPI_BYTE, root, team->comm, &request);
    TRY(team_wait(team, started, &request));
  }
  return SPATE_OK;
}

/* The bytes of a run that go in the round which starts `done` bytes into it. */
static struct share round_of(const struct team *team, const struct parcels *parcels,
                             struct share run, uint64_t done) {
  uint64_t bytes = run.count * parcels->item_bytes;
  return (struct share){run.first * parcels->item_bytes + done,
                        min_u64(team->round_bytes, bytes - min_u64(bytes, done))};
}

/* One round with the peers that are `first_shift` and more ranks away. Says if it had anything. */
static spate_status swap(struct team *team, const struct parcels *parcels, int first_shift,
                         uint64_t done, bool *has_moved) {
  MPI_Request requests[2 * PEERS_AT_ONCE];
  int count = 0;
  int started = MPI_SUCCESS;
  for (int shift = first_shift; shift < team->size && shift < first_shift + PEERS_AT_ONCE;
       shift++) {
    int to = (team->rank + shift) % team->size;
    int from = (team->rank + team->size - shift) % team->size;
    struct share out = round_of(team, parcels, parcels->sent[to], done);
    struct share in = round_of(team, parcels, parcels->taken[from], done);
    if (out.count && started == MPI_SUCCESS)
      started = MPI_Isend((const char *)parcels->out + out.first, (int)out.count, MPI_BYTE, to, 0,
                          team->comm, &requests[count++]);
    if (in.count && started == MPI_SUCCESS)
      started = MPI_Irecv((char *)parcels->in + in.first, (int)in.count, MPI_BYTE, from, 0,
                          team->comm, &requests[count++]);
  }
  for (int i = 0; i < count; i++)
    TRY(team_wait(team, started, &requests[i]));
  *has_moved = count > 0;
  return SPATE_OK;
}

static spate_status all_to_all(struct team *team, const struct parcels *parcels) {
  for (int shift = 1; shift < team->size; shift += PEERS_AT_ONCE) {
    bool has_moved = true;
    for (uint64_t done = 0; has_moved; done += team->round_bytes)
      TRY(swap(team, parcels, shift, done, &has_moved));
  }
  return SPATE_OK;
}

static spate_status gather(struct team *team, void *slots, uint64_t slot_bytes,
                           uint64_t filled_bytes) {
  if (team->size <= PEERS_AT_ONCE) {
    struct share sent[PEERS_AT_ONCE];
    struct share taken[PEERS_AT_ONCE];
    /* A message may be shorter than its receiver allows for, but both must count the same rounds.
     */
    uint64_t sent_bytes = slot_bytes <= team->round_bytes ? filled_bytes : slot_bytes;
    for (int rank = 0; rank < team->size; rank++) {
      sent[rank] = (struct share){(uint64_t)team->rank * slot_bytes, sent_bytes};
      taken[rank] = (struct share){(uint64_t)rank * slot_bytes, slot_bytes};
    }
    return all_to_all(team, &(struct parcels){slots, sent, slots, taken, 1});
  }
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

const struct team_transport mpi_transport = {reduce, broadcast, gather, all_to_all};
