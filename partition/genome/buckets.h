/* Who owns which buckets while genomes are sketched: rank r has a contiguous range of them. */
#pragma once

#include "base/team.h"
#include "kernels/device/device.h"
#include "kernels/sketch/blacklist.h"

/* Words that reached the owner of their buckets. */
struct owned_words {
  uint64_t *words;
  uint64_t count;
  uint64_t *counts; /* from each rank */
};

/* Collective. Sends each word to the owner of its bucket, into an array of the pool. What one rank
 * sent arrives by bucket, and in its own order within a bucket. The optional `places` get each
 * word's place in the order of sending. */
spate_status words_to_owners(struct team *team, const struct sketch_scheme *scheme,
                             const uint64_t *words, uint64_t count, uint64_t *places,
                             struct pool *pool, struct owned_words *owned);

/* The filters for all buckets, and the keys of this rank's. All zeros for no blacklist. */
struct blacklist_shard {
  struct blacklist on_host;
  struct blacklist on_device;
  uint64_t key_count; /* here */
  bool has_peers;     /* other ranks hold keys, so there can be suspects */
};

/* Collective. Rank 0 passes the keys, ascending, and all ranks their number. */
spate_status blacklist_shard_build(struct team *team, const struct sketch_scheme *scheme,
                                   const uint64_t *keys, uint64_t count, struct pool *pool,
                                   struct blacklist_shard *shard);

/* Local. */
spate_status blacklist_shard_upload(struct blacklist_shard *shard,
                                    const struct sketch_scheme *scheme, struct device *device,
                                    struct pool *pool);

/* Collective. One round: asks the owners whether each word is banned, and answers the others. */
spate_status blacklist_shard_ask(struct team *team, const struct sketch_scheme *scheme,
                                 const struct blacklist_shard *shard, const uint64_t *words,
                                 uint64_t count, bool *banned);
