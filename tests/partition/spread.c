/* Keys find their owners, however they and the items are laid out. */
#include "partition/ranks/spread.h"
#include "partition/ranks/nccl.h"
#include "tests/algorithms/oracle.h"

ROUTED_SUITE(spread)

/* Item i holds 7 i + 1. With `hands`, the items are the words of keys 0, hands, 2 hands, ... and
 * then those of 1, hands + 1, ... */
static void check_fetch(spate_context *context, uint32_t total, uint32_t hands, uint32_t count,
                        uint32_t distinct) {
  SCOPED_POOL(pool);
  struct router router = router_for(context, &pool, 0);
  struct spread spread = spread_evenly(&context->team, total);
  spread.hands = hands;
  uint32_t *items = test_array(spread.count + 1, sizeof *items);
  uint32_t *item_of = test_array(total + 1, sizeof *item_of);
  for (uint32_t i = 0; i < spread.count; i++)
    items[i] = 7 * (uint32_t)(spread.first + i) + 1;
  for (uint32_t hand = 0, item = 0; hand < hands; hand++)
    for (uint32_t key = 0; key < total; key++)
      if (key / 32 % hands == hand)
        item_of[key] = item++;
  struct dice dice = {(uint64_t)context->team.rank + 1};
  uint32_t *keys = test_array(count + 1, sizeof *keys);
  for (uint32_t i = 0; i < count; i++)
    keys[i] = roll(&dice, 50) ? roll(&dice, distinct) : NO_ITEM;
  uint32_t *on_device = device_copy_of(context, &pool, keys, count * sizeof *keys);
  items = device_copy_of(context, &pool, items, spread.count * sizeof *items);
  CHECK_OK(spread_look_up(&router, &spread, items, on_device, count, on_device));
  const uint32_t *found = host_copy_of(context, on_device, count * sizeof *found);
  for (uint32_t i = 0; i < count; i++)
    CHECK_EQUAL(found[i], keys[i] < total ? 7 * item_of[keys[i]] + 1 : NO_ITEM);
  uint64_t intake = router.incoming.bytes / sizeof(uint32_t);
  CHECK(intake <= router.round_keys * 5 / 4 + (uint64_t)context->team.size);
}

RANK_TEST(spread, fetches_by_any_layout_in_bounded_rounds) {
  uint32_t ranks = (uint32_t)context->team.size;
  uint32_t rank = (uint32_t)context->team.rank;
  check_fetch(context, 2, 1, 10, 4);
  context->team.round_bytes = 1 << 15;
  check_fetch(context, 1001, 1, 700 * rank + 5, 1001);
  check_fetch(context, 96 * ranks, ranks, rank ? 0 : 2000, 96 * ranks);
  check_fetch(context, 1001, 1, 1500, 1);
}

RANK_TEST(spread, takes_nccl_for_much_data) {
  uint64_t before = nccl_collectives_queued();
  struct exchange *exchange;
  CHECK_OK(context_exchange(context, &exchange));
  check_fetch(context, 50000, 1, 60000, 50000);
  CHECK_EQUAL(nccl_collectives_queued() > before, exchange->nccl && context->team.size > 1);
}

RANK_TEST(spread, stores_each_value_at_its_owner) {
  enum { EACH = 900 };
  SCOPED_POOL(pool);
  context->team.round_bytes = 1 << 14;
  struct router router = router_for(context, &pool, 0);
  uint32_t ranks = (uint32_t)context->team.size;
  struct spread spread = spread_evenly(&context->team, EACH * ranks);
  uint32_t records[EACH][3];
  for (uint32_t i = 0; i < EACH; i++) {
    records[i][0] = i * ranks + (uint32_t)context->team.rank;
    records[i][1] = ~records[i][0];
    records[i][2] = 3 * records[i][0];
  }
  uint32_t *sent = device_copy_of(context, &pool, records, sizeof records);
  uint32_t *kept = device_copy_of(context, &pool, records, 2 * EACH * sizeof *kept);
  struct message message = {
      EACH, words_of(sent, 3, 0), {words_of(sent, 3, 1), words_of(sent, 3, 2)}};
  CHECK_OK(
      spread_store(&router, &spread, message, TABLES(words_of(kept, 2, 1), words_of(kept, 2, 0))));
  uint32_t pairs[EACH][2];
  CHECK_OK(device_download(&context->device, pairs, kept, sizeof pairs));
  for (uint32_t i = 0; i < EACH; i++) {
    CHECK_EQUAL(pairs[i][0], 3 * (spread.first + i));
    CHECK_EQUAL(pairs[i][1], ~(uint32_t)(spread.first + i));
  }
}
