/* A rank holds the arcs that end in its vertices. So a label goes forwards by an all-gather, after
 * which each rank follows its own arcs, and backwards by a message to the owner of each source. */
#include "src/algorithms/strong/label_exchange.h"

#include "partition/ranks/device_arrays.h"

spate_status label_exchange_equip(struct trees *trees, const struct flood *flood, uint32_t *told,
                                  struct pool *pool, struct label_exchange *exchange) {
  struct device *device = trees->device;
  *exchange = (struct label_exchange){trees, {*flood}};
  exchange->told = told;
  uint64_t room =
      max_u64(id_round_keys(trees->searcher), flood->layout.ranks); /* an update from each */
  TRY(DEVICE_ARRAY(device, pool, exchange->changes.updates, room));
  TRY(DEVICE_ARRAY(device, pool, exchange->changes.arcs_before, room + 1));
  TRY(DEVICE_ARRAY(device, pool, exchange->ids, room));
  return DEVICE_ARRAY(device, pool, exchange->tags, room);
}

static spate_status receive_offers(void *user, const struct message *message) {
  const struct label_exchange *exchange = user;
  FOR_EACH(exchange->trees->device, take_offers, message->count, .flood = exchange->changes.flood,
           .way = exchange->changes.way, .message = *message);
  return SPATE_OK;
}

static spate_status follow_updates(struct label_exchange *exchange) {
  struct device *device = exchange->trees->device;
  const struct update_list *changes = &exchange->changes;
  uint64_t room = exchange->trees->router.round_keys;
  uint64_t arcs;
  FOR_EACH(device, measure_updates, changes->count + 1, .changes = *changes);
  TRY(device_scan(device, changes->arcs_before, changes->count, &arcs));
  uint64_t most = arcs;
  if (changes->way == BACKWARDS)
    TRY(team_max(exchange->trees->router.team, &most));
  for (uint64_t first = 0; first < most; first += room) {
    struct message offers = {min_u64(arcs - min_u64(first, arcs), room),
                             plain_words(exchange->ids),
                             {HALVES(exchange->tags)}};
    FOR_EACH(device, address_updates, divide_up(offers.count, ENTRIES_PER_RUN), .changes = *changes,
             .first = first, .count = offers.count, .ids = exchange->ids, .tags = exchange->tags,
             .told = exchange->told);
    if (changes->way == FORWARDS)
      TRY(receive_offers(exchange, &offers));
    else
      TRY(spread_send(&exchange->trees->router, exchange->trees->by_id, offers, receive_offers,
                      exchange));
  }
  return SPATE_OK;
}

/* `most` is the longest list of any rank. */
static spate_status deliver_way(struct label_exchange *exchange, uint32_t way, uint64_t most) {
  struct team *team = exchange->trees->router.team;
  struct update_list *changes = &exchange->changes;
  uint64_t slots = way == FORWARDS ? (uint64_t)team->size : 1;
  uint64_t room = max_u64(exchange->trees->router.round_keys / slots, 1);
  changes->way = way;
  for (uint64_t first = 0; first < most; first += room) {
    uint64_t count = min_u64(most - first, room);
    changes->count = slots * count;
    struct update_list own = *changes;
    own.updates += way == FORWARDS ? (uint64_t)team->rank * count : 0;
    FOR_EACH(exchange->trees->device, write_updates, count, .changes = own, .first = first);
    if (way == FORWARDS) {
      TRY(team_agree(team, SPATE_OK));
      TRY(exchange_gather(exchange->trees->searcher->exchange, changes->updates,
                          count * sizeof *changes->updates));
      TRY(exchange_wait(exchange->trees->searcher->exchange));
    }
    TRY(follow_updates(exchange));
  }
  return SPATE_OK;
}

spate_status label_exchange_deliver(struct label_exchange *exchange, bool starts_flood) {
  struct device *device = exchange->trees->device;
  const struct flood *flood = &exchange->changes.flood;
  uint32_t most[WAYS];
  if (starts_flood)
    device_fill(device, exchange->told, 0, flood->layout.words * sizeof *exchange->told);
  device_fill(device, flood->counts->unsent, 0, sizeof most);
  FOR_EACH(device, list_unsent, flood->layout.owned, .flood = *flood);
  TRY(device_download(device, most, flood->counts->unsent, sizeof most));
  TRY(team_reduce(exchange->trees->router.team, most, WAYS, MPI_UINT32_T, MPI_MAX));
  TRY(deliver_way(exchange, FORWARDS, most[FORWARDS]));
  return deliver_way(exchange, BACKWARDS, most[BACKWARDS]);
}

spate_status label_exchange_jump(struct label_exchange *exchange, uint32_t way) {
  struct trees *trees = exchange->trees;
  struct device *device = trees->device;
  const struct flood *flood = &exchange->changes.flood;
  uint32_t *members = flood->queues[1][way];
  struct remote_jump jump = {*flood, way, trees->set, members};
  uint32_t count;
  trees_clear_set(trees);
  FOR_EACH(device, ask_jump, flood->layout.owned, .jump = jump);
  TRY(trees_list_set(trees, 0, members, &count));
  TRY(spread_fetch(&trees->router, trees->by_id,
                   (struct message){count, plain_words(members), {plain_words(members)}},
                   TABLES(words_of(flood->tags[way], 2, 1))));
  FOR_EACH(device, finish_jump, flood->layout.owned, .jump = jump);
  return SPATE_OK;
}
