/* The ranks of a job, and how they fail together.
 *
 * Every collective here starts with a vote. A rank that fails just returns its status up the
 * stack; the public call ends in team_finish, whose vote meets the one that its peers hold before
 * their next collective. All then unwind with the same status and message. So two rules suffice:
 * vote (team_agree) before any collective that is not one of these, such as HDF5's, in cleanup
 * too; and end each public collective call with team_finish.
 *
 * An interrupt (interrupt.h) is such a failure, and any vote may raise one.
 *
 * Transfers go in rounds of at most `round_bytes`, and no wait outlasts the time-out. Put
 * a collective that blocks under TEAM_WATCH (watchdog.h). */
#pragma once

#include <string.h>
#include <xxhash.h>

#include "base/interrupt.h"
#include "base/pool.h"
#include "spate/context.h"

#define TEAM_STUCK_ADVICE                                                                          \
  "for a peer that is stuck or gone; if it is only slow, raise the time-out (--timeout)"

/* A vote takes the least of each, as signed numbers, which every MPI orders alike. All hashes are
 * equal if the last two are complements. */
struct ballot {
  uint64_t failed_rank;
  uint64_t hash;
  uint64_t inverted_hash;
};

struct team {
  const struct team_transport *transport;
  MPI_Comm comm;
  int rank;
  int size;
  int first_rank; /* for messages: what this team's rank 0 is in the whole job */
  double timeout_seconds;
  uint64_t round_bytes; /* SPATE_ROUND_BYTES; at most 1 GiB */
  spate_notice_function notice;
  void *notice_user;
  double last_progress;
  bool is_interruptible;       /* on any rank */
  spate_status agreed_failure; /* once set, votes return it without communicating */
  struct ballot ballot;        /* kept here, as MPI may still write it after a time-out */
  const char *expected;        /* what the next vote compares, or NULL */
  uint64_t expected_hash;
  bool broken;               /* a wait failed, so no further collective is safe */
  struct team *whole;        /* for a part of a team: all parts vote together there */
  struct watchdog *watchdog; /* optional */
  const struct picked_columns *picked_columns; /* see io/table/picked_columns.h */
};

spate_status team_open(struct team *team, MPI_Comm comm, const spate_context_options *options);
void team_close(struct team *team);

/* Ranks of one colour form a part. Its collectives vote on the whole team, so all parts must make
 * the same sequence of calls. */
spate_status team_split(struct team *team, int colour, struct team *part);

/* Local. A team of this rank alone, with the same settings. It needs no closing. */
struct team team_alone(const struct team *team);

struct share {
  uint64_t first;
  uint64_t count;
};

/* Local. This rank's part of `total` items that are cut evenly, in rank order. */
static inline struct share team_share(const struct team *team, uint64_t total) {
  uint64_t first = share_start(total, (uint64_t)team->rank, (uint64_t)team->size);
  uint64_t end = share_start(total, (uint64_t)team->rank + 1, (uint64_t)team->size);
  struct share share = {first, end - first};
  return share;
}

/* Local. The rank whose team_share of `total` items holds this one. `total` is below 2^32. */
static inline int team_owner(const struct team *team, uint64_t total, uint64_t item) {
  return (int)(((item + 1) * (uint64_t)team->size - 1) / total);
}

/* Gives every rank the status and message of the lowest rank that failed, if one did. */
spate_status team_agree(struct team *team, spate_status status);

/* Local. The next vote fails on all ranks, as bad input, unless all gave the same hash. `what` is a
 * literal that completes "the ranks were not all given the same ". Calls between votes add up. */
void team_expect_same(struct team *team, const char *what, uint64_t hash);

static inline uint64_t hash_of_text(const char *text) {
  return text ? XXH3_64bits(text, strlen(text)) : 0;
}

static inline uint64_t hash_of_real(double value) {
  return XXH3_64bits(&value, sizeof value);
}

/* One hash of a few numbers, as for team_expect_same. Do not list the fields of an option struct
 * here: same_options.h compares those whole. */
#define HASH_OF(...)                                                                               \
  XXH3_64bits(((const uint64_t[]){__VA_ARGS__}), sizeof((const uint64_t[]){__VA_ARGS__}))

/* The last vote of a public call. The team can be used again after a failure. */
spate_status team_finish(struct team *team, spate_status status);

/* Local. Completes what an MPI call started; `started` is that call's return code. */
spate_status team_wait(struct team *team, int started, MPI_Request *request);

/* Local. Records that the team cannot communicate any more, after error_set. */
spate_status team_break(struct team *team);

/* Local. Breaks the team with the message for a wait that lasted too long. */
spate_status team_time_out(struct team *team);

/* In place. */
spate_status team_reduce(struct team *team, void *values, uint64_t count, MPI_Datatype type,
                         MPI_Op operation);
/* The same without the vote. */
spate_status team_reduce_unvoted(struct team *team, void *values, uint64_t count, MPI_Datatype type,
                                 MPI_Op operation);
/* In place: each value becomes the sum over this rank and the lower ones. */
spate_status team_scan(struct team *team, uint32_t *values, uint32_t count);
spate_status team_broadcast(struct team *team, void *data, uint64_t bytes, int root);

static inline spate_status team_sum(struct team *team, uint64_t *value) {
  return team_reduce(team, value, 1, MPI_UINT64_T, MPI_SUM);
}

static inline spate_status team_max(struct team *team, uint64_t *value) {
  return team_reduce(team, value, 1, MPI_UINT64_T, MPI_MAX);
}

/* In place: rank r has filled slot r of `slots`, and ends up with all of them. */
spate_status team_gather(struct team *team, void *slots, uint64_t slot_bytes);

/* The same without the vote, for loops that carry failures in the slots themselves. */
spate_status team_gather_unvoted(struct team *team, void *slots, uint64_t slot_bytes);

/* The same for a slot of which this rank has filled only the start, which is not empty. What
 * arrives beyond that is undefined. */
spate_status team_gather_filled(struct team *team, void *slots, uint64_t slot_bytes,
                                uint64_t filled_bytes);

/* The sum of `mine` over the lower ranks, and over all. */
spate_status team_prefix(struct team *team, uint64_t mine, uint64_t *before, uint64_t *total);

/* Rank r is sent the items `sent[r]` of `out`, and its own arrive as `taken[r]` of `in`. */
struct parcels {
  const void *out;
  const struct share *sent;
  void *in;
  const struct share *taken;
  uint64_t item_bytes;
};

/* It holds no vote, and waits only for the ranks that it has parcels for or from. */
spate_status team_all_to_all_unvoted(struct team *team, const struct parcels *parcels);

/* Rank r is sent the rth number of `out`, and its own arrives as the rth of `in`. */
spate_status team_swap_counts(struct team *team, const void *out, void *in, size_t count_bytes);

/* Sends `counts[r]` items to each rank r, from `items`, which are grouped by rank. `*received`
 * is allocated from the pool and holds what arrived, in rank order; `counts` then says how many
 * came from each. */
spate_status team_route(struct team *team, const void *items, size_t item_size, uint64_t *counts,
                        struct pool *pool, void **received, uint64_t *received_count);

/* The same, with all items for rank 0. `*count` is first of those sent, and then of those received.
 */
spate_status team_collect(struct team *team, const void *items, size_t item_size, struct pool *pool,
                          void **received, uint64_t *count);

/* Local; only rank 0 is heard. Progress is dropped if the last came under two seconds ago. It
 * also polls for an interrupt, which the next vote reports. */
void team_warn(struct team *team, const char *format, ...) __attribute__((format(printf, 2, 3)));
void team_progress(struct team *team, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
