/* Reading and writing arrays that are spread over the ranks (kernels/device/spread.h).
 *
 * Each call is collective, and each rank may bring any number of keys, in device memory. They go to
 * their owners in rounds, so that no rank holds more than a round's worth, even if all keys are its
 * own. On one rank nothing moves, and a call is one kernel. */
#pragma once

#include "kernels/device/spread.h"
#include "partition/ranks/all_to_all.h"

/* Holds the rounds' buffers, which grow as needed, for as long as its pool lasts. */
struct router {
  struct team *team;
  struct device *device;
  struct pool *pool;
  uint64_t round_keys;
  spate_context *context;
  uint32_t *sizes; /* to each rank, and then from each */
  struct buffer cells, places, outgoing, incoming, answers, replies;
};

/* Local. `keys` is about how many the largest call or sweep has over all ranks, alike on each. */
struct router router_for(spate_context *context, struct pool *pool, uint64_t keys);

/* Give router_for this many times the keys of a job that may follow every search, such as an
 * export. Its rounds are then longer, as each costs a GPU 80 us whatever its size. */
enum { HURRIED = 4 };

/* The keys of a round, for that many keys on that many ranks. */
uint64_t router_round_keys(uint64_t round_bytes, uint64_t keys, uint64_t ranks);

/* The most device memory that rounds of this many keys take on several ranks, if a call sends at
 * most `values` with each key, and a fetch reads at most `tables`. */
uint64_t router_bytes(uint64_t round_keys, uint32_t values, uint32_t tables);

/* Local. `total` items in team_share's runs. */
struct spread spread_evenly(const struct team *team, uint64_t total);

/* Is given keys that this rank owns, mixed with some that name nothing, and their values. It may
 * be called any number of times, and must not route. */
typedef spate_status (*message_receiver)(void *user, const struct message *message);

spate_status spread_send(struct router *router, const struct spread *spread, struct message message,
                         message_receiver receive, void *user);

/* Sets the message's first values to the keys' items in the tables, or NO_ITEM. One value may take
 * the place of the keys. `tables` ends with one that is left out. */
spate_status spread_fetch(struct router *router, const struct spread *spread,
                          struct message message, const struct words tables[MOST_VALUES]);

/* The reverse. Of several values for one item, any stays. */
spate_status spread_store(struct router *router, const struct spread *spread,
                          struct message message, const struct words tables[MOST_VALUES]);

/* The first half of a fetch, for keys that will be the same again and again. */
struct planned_round {
  uint32_t *indices;     /* of the own items that were asked for, on the device */
  struct share *answers; /* those of each rank, for all_to_all */
  struct share *replies; /* where each rank's answers are to arrive */
  uint64_t answer_count;
  uint64_t reply_count;
};

/* Takes all keys in one round, which belongs to the pool. `places` gets the place of each key's
 * reply, or NO_ITEM. */
spate_status spread_plan(struct router *router, const struct spread *spread, const uint32_t *keys,
                         uint64_t count, uint32_t *places, struct pool *pool,
                         struct planned_round *round);

/* With the same key on all ranks: gives each that one item, on the host. */
spate_status spread_share(spate_context *context, const struct spread *spread,
                          const uint32_t *table, uint32_t key, uint32_t *item);

#define TABLES(...) ((const struct words[MOST_VALUES]){__VA_ARGS__})

/* The two values, or tables, that an array of 64-bit numbers makes. */
#define HALVES(array) words_of(array, 2, 0), words_of(array, 2, 1)

static inline struct words plain_words(const uint32_t *array) {
  return words_of(array, 1, 0);
}

/* found[i] = table[keys[i]] */
static inline spate_status spread_look_up(struct router *router, const struct spread *spread,
                                          const uint32_t *table, const uint32_t *keys,
                                          uint64_t count, const uint32_t *found) {
  return spread_fetch(router, spread,
                      (struct message){count, plain_words(keys), {plain_words(found)}},
                      TABLES(plain_words(table)));
}
