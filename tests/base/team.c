#include "tests/harness/ranks.h"

CPU_SUITE(team)

/* So that every transfer takes several rounds. */
static struct team *with_small_rounds(spate_context *context) {
  context->team.round_bytes = 64;
  return &context->team;
}

RANK_TEST(team, reduces_broadcasts_and_gathers_in_rounds) {
  enum { COUNT = 37 };
  struct team *team = with_small_rounds(context);
  uint64_t ranks = (uint64_t)team->size;
  uint64_t me = (uint64_t)team->rank;
  uint64_t sums[COUNT];
  uint64_t told[COUNT];
  uint64_t *slots = test_array(ranks * COUNT, sizeof *slots);
  for (uint64_t i = 0; i < COUNT; i++)
    sums[i] = told[i] = slots[me * COUNT + i] = me * COUNT + i;
  CHECK_OK(team_reduce(team, sums, COUNT, MPI_UINT64_T, MPI_SUM));
  CHECK_OK(team_broadcast(team, told, sizeof told, team->size - 1));
  CHECK_OK(team_gather(team, slots, sizeof told));
  for (uint64_t i = 0; i < COUNT; i++) {
    CHECK_EQUAL(sums[i], COUNT * ranks * (ranks - 1) / 2 + ranks * i);
    CHECK_EQUAL(told[i], (ranks - 1) * COUNT + i);
  }
  for (uint64_t i = 0; i < ranks * COUNT; i++)
    CHECK_EQUAL(slots[i], i);

  uint64_t before;
  uint64_t total;
  CHECK_OK(team_prefix(team, me, &before, &total));
  CHECK_EQUAL(before, me * (me - 1) / 2);
  CHECK_EQUAL(total, ranks * (ranks - 1) / 2);
}

/* A slot of 4 values fits a round, and one of 37 does not. */
RANK_TEST(team, gathers_slots_that_each_rank_has_filled_in_part) {
  struct team *team = with_small_rounds(context);
  uint64_t ranks = (uint64_t)team->size;
  uint64_t me = (uint64_t)team->rank;
  for (uint64_t count = 4; count <= 37; count += 33) {
    uint64_t *slots = test_array(ranks * count, sizeof *slots);
    for (uint64_t i = me * count; i < (me + 1) * count; i++)
      slots[i] = i + 1;
    CHECK_OK(team_gather_filled(team, slots, count * sizeof *slots,
                                (me * 11 % count + 1) * sizeof *slots));
    for (uint64_t rank = 0; rank < ranks; rank++)
      for (uint64_t i = rank * count; i <= rank * count + rank * 11 % count; i++)
        CHECK_EQUAL(slots[i], i + 1);
  }
}

/* The ranks hold numbers on both sides of the top bit, each in turn the greatest. */
#define CHECK_UNSIGNED_ORDER(team, number, type)                                                   \
  do {                                                                                             \
    enum { COUNT = 70 };                                                                           \
    const number lowest = (number)((number)-1 / 2);                                                \
    number least[COUNT];                                                                           \
    number most[COUNT];                                                                            \
    for (int i = 0; i < COUNT; i++)                                                                \
      least[i] = most[i] = (number)(lowest + (number)((i + (team)->rank) % (team)->size));         \
    CHECK_OK(team_reduce(team, least, COUNT, type, MPI_MIN));                                      \
    CHECK_OK(team_reduce(team, most, COUNT, type, MPI_MAX));                                       \
    for (int i = 0; i < COUNT; i++)                                                                \
      CHECK(least[i] == lowest && most[i] == lowest + (number)((team)->size - 1));                 \
  } while (0)

RANK_TEST(team, orders_unsigned_numbers_past_their_top_bit) {
  struct team *team = with_small_rounds(context);
  CHECK_UNSIGNED_ORDER(team, uint8_t, MPI_UINT8_T);
  CHECK_UNSIGNED_ORDER(team, uint16_t, MPI_UINT16_T);
  CHECK_UNSIGNED_ORDER(team, uint32_t, MPI_UINT32_T);
  CHECK_UNSIGNED_ORDER(team, uint64_t, MPI_UINT64_T);
  CHECK_UNSIGNED_ORDER(team, unsigned long, MPI_UNSIGNED_LONG);
}

/* Rank 1 neither sends nor receives, and the other shares are uneven. */
static uint64_t share(int from, int to) {
  return from == 1 || to == 1 ? 0 : (uint64_t)((from * 31 + to * 17 + 40) % 50);
}

static uint32_t item(int from, int to, uint64_t index) {
  return (uint32_t)(from << 16 | to << 8) | (uint32_t)index;
}

RANK_TEST(team, routes_uneven_and_empty_shares) {
  SCOPED_POOL(pool);
  struct team *team = with_small_rounds(context);
  uint64_t *counts = test_array((size_t)team->size, sizeof *counts);
  uint32_t *items = test_array((size_t)team->size * 50, sizeof *items);
  size_t count = 0;
  for (int to = 0; to < team->size; to++)
    for (; counts[to] < share(team->rank, to); counts[to]++)
      items[count++] = item(team->rank, to, counts[to]);

  uint32_t *received;
  uint64_t received_count;
  CHECK_OK(team_route(team, count ? items : NULL, sizeof *items, counts, &pool, (void **)&received,
                      &received_count));
  count = 0;
  for (int from = 0; from < team->size; from++) {
    CHECK_EQUAL(counts[from], share(from, team->rank));
    for (uint64_t i = 0; i < counts[from]; i++)
      CHECK_EQUAL(received[count++], item(from, team->rank, i));
  }
  CHECK_EQUAL(received_count, count);
}

static spate_status fail_from_rank(struct team *team, struct team *part, int lowest) {
  uint64_t value = 1;
  TRY(team_sum(part, &value));
  if (team->rank >= lowest)
    return FAIL(SPATE_ERROR_IO, "fault of rank %d", team->rank);
  TRY(team_sum(part, &value));
  return team_sum(team, &value);
}

RANK_TEST(team, all_learn_of_the_lowest_failure_and_can_go_on) {
  struct team *team = &context->team;
  struct team part;
  CHECK_OK(team_split(team, team->rank % 2, &part));
  for (int lowest = 0; lowest < team->size; lowest++) {
    CHECK_FAILS(team_finish(team, fail_from_rank(team, &part, lowest)), SPATE_ERROR_IO,
                text_of("fault of rank %d", lowest));
    CHECK(team->size == 1 || strstr(spate_error_message(), text_of("rank %d on ", lowest)));
    uint64_t members = 1;
    CHECK_OK(team_sum(&part, &members));
    CHECK_EQUAL(members, (team->size + 1 - team->rank % 2) / 2);
  }
  team_close(&part);
}

RANK_TEST(team, the_next_vote_notices_a_rank_that_expects_otherwise) {
  struct team *team = &context->team;
  for (int odd = 0; team->size > 1 && odd < team->size; odd++) {
    uint64_t one = 1;
    team_expect_same(team, "colour", team->rank == odd ? 1ULL << 63 : 0);
    team_expect_same(team, "paint", 7);
    CHECK_REFUSED(team_finish(team, team_sum(team, &one)),
                  "the ranks were not all given the same paint");
    if (team->rank == odd)
      team_expect_same(team, "paint", 0);
    CHECK_REFUSED(team_finish(team, SPATE_OK), "not all given the same");
  }
  team_expect_same(team, "paint", HASH_OF(1, 2));
  CHECK_OK(team_finish(team, SPATE_OK));

  team_expect_same(team, "paint", (uint64_t)team->rank);
  spate_status status = team->rank == team->size - 1 ? FAIL(SPATE_ERROR_IO, "spilt") : SPATE_OK;
  CHECK_FAILS(team_finish(team, status), SPATE_ERROR_IO, "spilt");
  CHECK_OK(team_finish(team, SPATE_OK));
}

RANK_TEST(team, every_allocation_of_a_route_may_fail_on_one_rank) {
  struct team *team = &context->team;
  for (int visit = 1; visit <= 5; visit++) {
    SCOPED_POOL(pool);
    fail_allocation(context, visit);
    uint64_t *counts = test_array((size_t)team->size, sizeof *counts);
    void *received;
    uint64_t count;
    CHECK_FAILS(team_finish(team, team_route(team, NULL, 1, counts, &pool, &received, &count)),
                SPATE_ERROR_MEMORY, "out of host memory");
  }
}

RANK_TEST(team, the_round_bound_is_the_least_that_any_rank_was_given) {
  spate_context_options options = SPATE_CONTEXT_OPTIONS_INIT;
  struct team team;
  setenv("SPATE_ROUND_BYTES", text_of("%d", 1000 - context->team.rank), 1);
  CHECK_OK(team_open(&team, MPI_COMM_WORLD, &options));
  CHECK_EQUAL(team.round_bytes, 1001 - team.size);
  team_close(&team);

  setenv("SPATE_ROUND_BYTES", context->team.rank == team.size - 1 ? "1k" : "1000", 1);
  spate_context *other;
  CHECK_REFUSED(spate_context_create(MPI_COMM_WORLD, NULL, &other), "'1k'");
}
