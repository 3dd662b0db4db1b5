#include "partition/ranks/spread.h"

#include <string.h>

/* Between these bounds a round is a fixed share of the job, which keeps its buffers a small part
 * of the graph and still gives a GPU enough to do. */
enum { LEAST_ROUND_KEYS = 1 << 16, MOST_ROUND_KEYS = 1 << 22, ROUNDS = 32, KEY_BYTES = 64 };

uint64_t router_round_keys(uint64_t round_bytes, uint64_t keys, uint64_t ranks) {
  uint64_t wanted = min_u64(max_u64(keys / ranks / ROUNDS, LEAST_ROUND_KEYS), MOST_ROUND_KEYS);
  return round_up(min_u64(wanted, round_bytes / KEY_BYTES), 128);
}

/* A rank takes in somewhat more than it sends, so that an even scatter needs one step. */
static uint64_t intake_for(uint64_t keys) {
  return keys + keys / 8;
}

uint64_t router_bytes(uint64_t round_keys, uint32_t values, uint32_t tables) {
  uint64_t cell_and_place_bytes = 1 + sizeof(uint32_t);
  return round_keys * cell_and_place_bytes +
         (round_keys + intake_for(round_keys)) * (1 + values + tables) * sizeof(uint32_t);
}

struct router router_for(spate_context *context, struct pool *pool, uint64_t keys) {
  struct team *team = &context->team;
  return (struct router){.team = team,
                         .device = &context->device,
                         .pool = pool,
                         .round_keys =
                             router_round_keys(team->round_bytes, keys, (uint64_t)team->size),
                         .context = context};
}

struct spread spread_evenly(const struct team *team, uint64_t total) {
  struct share own = team_share(team, total);
  return (struct spread){total, own.first, own.count, (uint32_t)team->size};
}

static spate_status reserve_words(struct router *router, struct buffer *buffer, uint64_t count,
                                  uint32_t stride, struct words *words) {
  TRY(buffer_reserve(buffer, router->device, router->pool, count * stride * sizeof(uint32_t),
                     false));
  *words = words_of(buffer->memory, stride, 0);
  return SPATE_OK;
}

static uint32_t count_present(const struct words values[MOST_VALUES]) {
  uint32_t count = 0;
  for (int k = 0; k < MOST_VALUES; k++)
    count += values[k].first != NULL;
  return count;
}

/* One call's work. A fetch has tables, and anything else a receiver. */
struct transfer {
  const struct spread *spread;
  const struct words *tables;
  message_receiver receive;
  void *user;
  struct message round;
  struct words records; /* the round's, grouped by owner */
  struct words replies; /* in the same order */
};

/* Fills in the groups' chunks and cells, and this rank's sizes. */
static spate_status group_by_owner(struct router *router, struct owner_groups *groups,
                                   struct words *records) {
  struct device *device = router->device;
  uint32_t ranks = groups->spread.ranks;
  if (!router->sizes)
    TRY(HOST_ARRAY(router->pool, router->sizes, 2ULL * ranks));
  groups->chunks = divide_up(groups->message.count, keys_per_chunk(ranks));
  uint64_t cells = groups->chunks * ranks + 1;
  TRY(buffer_reserve(&router->cells, device, router->pool, (cells + ranks) * sizeof(uint64_t),
                     false));
  TRY(reserve_words(router, &router->outgoing, groups->message.count,
                    1 + count_present(groups->message.values), records));
  groups->cells = router->cells.memory;
  device_fill(device, groups->cells, 0, cells * sizeof *groups->cells);
  FOR_EACH(device, count_owners, groups->chunks, .groups = *groups);
  TRY(device->sort->scan(device, groups->cells, cells));
  uint32_t *sizes = (uint32_t *)(groups->cells + cells);
  FOR_EACH(device, size_groups, ranks, .groups = *groups, .sizes = sizes);
  FOR_EACH(device, pack_records, groups->chunks, .groups = *groups, .records = *records);
  return device_download(device, router->sizes, sizes, ranks * sizeof *sizes);
}

/* Gives the most keys that any rank takes in, and whether any has more to send. */
static spate_status trade_sizes(struct router *router, uint64_t *busiest, bool *more) {
  struct team *team = router->team;
  uint32_t *taken = router->sizes + team->size;
  uint64_t most[] = {0, *more};
  TRY(team_swap_counts(team, router->sizes, taken, sizeof *taken));
  for (int rank = 0; rank < team->size; rank++)
    most[0] += taken[rank];
  TRY(team_reduce_unvoted(team, most, COUNT_OF(most), MPI_UINT64_T, MPI_MAX));
  *busiest = most[0];
  *more = most[1];
  return SPATE_OK;
}

/* Step `step` of `steps` takes that share of every group. Gives how many keys arrive. */
static uint64_t plan_step(const struct router *router, uint64_t step, uint64_t steps,
                          struct share *out, struct share *in) {
  uint64_t grouped = 0;
  uint64_t arriving = 0;
  for (int rank = 0; rank < router->team->size; rank++) {
    uint64_t sent = router->sizes[rank];
    uint64_t taken = router->sizes[router->team->size + rank];
    uint64_t skipped = share_start(sent, step, steps);
    out[rank] = (struct share){grouped + skipped, share_start(sent, step + 1, steps) - skipped};
    in[rank] = (struct share){arriving, share_start(taken, step + 1, steps) -
                                            share_start(taken, step, steps)};
    grouped += sent;
    arriving += in[rank].count;
  }
  return arriving;
}

static spate_status run_step(struct router *router, const struct transfer *transfer, uint64_t step,
                             uint64_t steps, uint64_t busiest) {
  SCOPED_POOL(scratch);
  struct share *out;
  TRY(HOST_ARRAY(&scratch, out, 2 * (uint64_t)router->team->size));
  struct share *in = out + router->team->size;
  struct message arrived = {.count = plan_step(router, step, steps, out, in)};
  uint32_t width = transfer->records.stride;
  TRY(reserve_words(router, &router->incoming, arrived.count, width, &arrived.keys));
  TRY(all_to_all(router->context, transfer->records.first, out, arrived.keys.first, in, width,
                 busiest));
  if (!transfer->tables) {
    for (uint32_t k = 0, offset = 1; k < MOST_VALUES; k++)
      if (transfer->round.values[k].first)
        arrived.values[k] = words_of(arrived.keys.first, width, offset++);
    return transfer->receive(transfer->user, &arrived);
  }
  struct words answers;
  TRY(reserve_words(router, &router->answers, arrived.count, transfer->replies.stride, &answers));
  struct own_items own = {*transfer->spread, arrived};
  for (uint32_t k = 0; k < answers.stride; k++) {
    own.tables[k] = transfer->tables[k];
    own.message.values[k] = words_of(answers.first, answers.stride, k);
  }
  FOR_EACH(router->device, load_items, arrived.count, .own = own);
  return all_to_all(router->context, answers.first, in, transfer->replies.first, out,
                    answers.stride, busiest);
}

static spate_status run_round(struct router *router, struct transfer *transfer, bool *more) {
  struct words places;
  uint64_t busiest;
  TRY(reserve_words(router, &router->places, transfer->round.count, 1, &places));
  struct owner_groups groups = {*transfer->spread, transfer->round, .places = places.first};
  if (transfer->tables) {
    memset(groups.message.values, 0, sizeof groups.message.values);
    TRY(reserve_words(router, &router->replies, transfer->round.count,
                      count_present(transfer->tables), &transfer->replies));
  }
  TRY(group_by_owner(router, &groups, &transfer->records));
  TRY(trade_sizes(router, &busiest, more));
  uint64_t steps = divide_up(busiest, intake_for(router->round_keys));
  for (uint64_t step = 0; step < steps; step++)
    TRY(run_step(router, transfer, step, steps, busiest));
  if (transfer->tables)
    FOR_EACH(router->device, unpack_replies, transfer->round.count, .places = router->places.memory,
             .replies = transfer->replies, .into = transfer->round);
  return SPATE_OK;
}

static spate_status run_transfer(struct router *router, struct transfer transfer,
                                 struct message message) {
  uint64_t done = 0;
  for (bool more = true; more;) {
    transfer.round = message_part(message, done, router->round_keys);
    done += transfer.round.count;
    more = done < message.count;
    TRY(run_round(router, &transfer, &more));
  }
  return SPATE_OK;
}

spate_status spread_send(struct router *router, const struct spread *spread, struct message message,
                         message_receiver receive, void *user) {
  if (router->team->size > 1)
    return run_transfer(router, (struct transfer){spread, .receive = receive, .user = user},
                        message);
  TRY(interrupt_poll()); /* in place of the vote of several ranks */
  return receive(user, &message);
}

static struct own_items items_in(const struct spread *spread, struct message message,
                                 const struct words tables[MOST_VALUES]) {
  struct own_items own = {*spread, message};
  memcpy(own.tables, tables, sizeof own.tables);
  return own;
}

spate_status spread_fetch(struct router *router, const struct spread *spread,
                          struct message message, const struct words tables[MOST_VALUES]) {
  if (router->team->size > 1)
    return run_transfer(router, (struct transfer){spread, tables}, message);
  TRY(interrupt_poll());
  FOR_EACH(router->device, load_items, message.count, .own = items_in(spread, message, tables));
  return SPATE_OK;
}

struct storing {
  struct device *device;
  const struct spread *spread;
  const struct words *tables;
};

static spate_status store_message(void *user, const struct message *message) {
  const struct storing *storing = user;
  FOR_EACH(storing->device, store_items, message->count,
           .own = items_in(storing->spread, *message, storing->tables));
  return SPATE_OK;
}

spate_status spread_store(struct router *router, const struct spread *spread,
                          struct message message, const struct words tables[MOST_VALUES]) {
  return spread_send(router, spread, message, store_message,
                     &(struct storing){router->device, spread, tables});
}

spate_status spread_plan(struct router *router, const struct spread *spread, const uint32_t *keys,
                         uint64_t count, uint32_t *places, struct pool *pool,
                         struct planned_round *round) {
  struct device *device = router->device;
  struct owner_groups groups = {*spread, {count, plain_words(keys)}};
  struct words records;
  uint64_t busiest;
  groups.places = places;
  TRY(HOST_ARRAY(pool, round->answers, 2ULL * spread->ranks));
  round->replies = round->answers + spread->ranks;
  TRY(group_by_owner(router, &groups, &records));
  TRY(trade_sizes(router, &busiest, &(bool){false}));
  round->answer_count = plan_step(router, 0, 1, round->replies, round->answers);
  const struct share *last = &round->replies[spread->ranks - 1];
  round->reply_count = last->first + last->count;
  TRY(DEVICE_ARRAY(device, pool, round->indices, round->answer_count));
  TRY(all_to_all(router->context, records.first, round->replies, round->indices, round->answers, 1,
                 busiest));
  FOR_EACH(device, index_keys, round->answer_count, .spread = *spread, .keys = round->indices);
  return SPATE_OK;
}

spate_status spread_share(spate_context *context, const struct spread *spread,
                          const uint32_t *table, uint32_t key, uint32_t *item) {
  int owner = (int)spread_owner(spread, key);
  if (owner == context->team.rank)
    TRY(device_download(&context->device, item, table + spread_index(spread, key), sizeof *item));
  return team_broadcast(&context->team, item, sizeof *item, owner);
}
