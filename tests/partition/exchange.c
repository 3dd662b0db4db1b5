#include "partition/ranks/nccl.h"
#include "tests/harness/ranks.h"

RANK_SUITE(exchange)

/* With small rounds, the largest takes many and ends in a short one. */
static const uint64_t SLOT_COUNTS[] = {0, 1, 203};

static struct exchange *with_small_rounds(spate_context *context) {
  struct exchange *exchange;
  CHECK_OK(context_exchange(context, &exchange));
  context->team.round_bytes = 256;
  return exchange;
}

/* Wider than 32 bits, and different for every rank and place. */
static uint64_t value(uint64_t rank, uint64_t index) {
  return (rank * 7919 + index * 104729) % 1000003 * 0x100000001;
}

static uint64_t sum_over_ranks(const struct team *team, uint64_t index) {
  uint64_t sum = 0;
  for (uint64_t rank = 0; rank < (uint64_t)team->size; rank++)
    sum += value(rank, index);
  return sum;
}

static uint64_t *upload_values(spate_context *context, struct pool *pool, uint64_t count) {
  uint64_t *host = test_array(count, sizeof *host);
  for (uint64_t i = 0; i < count; i++)
    host[i] = value((uint64_t)context->team.rank, i);
  return device_copy_of(context, pool, host, count * sizeof *host);
}

static void *download(spate_context *context, struct exchange *exchange, const uint64_t *values,
                      uint64_t count) {
  CHECK_OK(exchange_wait(exchange));
  return host_copy_of(context, values, count * sizeof *values);
}

RANK_TEST(exchange, gathers_and_scatters_slots_in_place) {
  SCOPED_POOL(pool);
  struct exchange *exchange = with_small_rounds(context);
  uint64_t me = (uint64_t)context->team.rank;
  for (size_t size = 0; size < COUNT_OF(SLOT_COUNTS); size++) {
    uint64_t slot = SLOT_COUNTS[size];
    uint64_t count = slot * (uint64_t)context->team.size;
    uint64_t *slots = upload_values(context, &pool, count);
    CHECK_OK(exchange_gather(exchange, slots, slot * sizeof *slots));
    const uint64_t *gathered = download(context, exchange, slots, count);
    for (uint64_t i = 0; i < count; i++)
      CHECK_EQUAL(gathered[i], value(i / slot, i));

    slots = upload_values(context, &pool, count);
    CHECK_OK(exchange_sum_scatter(exchange, slots, slot));
    const uint64_t *sums = download(context, exchange, slots, count);
    for (uint64_t i = me * slot; i < (me + 1) * slot; i++)
      CHECK_EQUAL(sums[i], sum_over_ranks(&context->team, i));
  }
}

/* Some pairs have nothing for each other, and others take several rounds. */
static uint64_t parcel_items(uint64_t from, uint64_t to) {
  return (from * 5 + to * 3 + 1) % 4 * 67;
}

RANK_TEST(exchange, sends_each_rank_its_parcel) {
  SCOPED_POOL(pool);
  struct exchange *exchange = with_small_rounds(context);
  uint64_t ranks = (uint64_t)context->team.size;
  uint64_t me = (uint64_t)context->team.rank;
  enum { STRIDE = 256 };
  struct share *sent = test_array(ranks, sizeof *sent);
  struct share *taken = test_array(ranks, sizeof *taken);
  for (uint64_t rank = 0; rank < ranks; rank++) {
    sent[rank] = (struct share){rank * STRIDE, parcel_items(me, rank)};
    taken[rank] = (struct share){rank * STRIDE + 1, parcel_items(rank, me)};
  }
  uint64_t *out = upload_values(context, &pool, ranks * STRIDE);
  uint64_t *in = upload_values(context, &pool, ranks * STRIDE);
  CHECK_OK(exchange_all_to_all(exchange, &(struct parcels){out, sent, in, taken, sizeof *in}));
  const uint64_t *arrived = download(context, exchange, in, ranks * STRIDE);
  for (uint64_t i = 0; i < ranks * STRIDE; i++) {
    uint64_t place = i % STRIDE - 1;
    CHECK_EQUAL(arrived[i], place < taken[i / STRIDE].count ? value(i / STRIDE, me * STRIDE + place)
                                                            : value(me, i));
  }
}

RANK_TEST(exchange, reduces_in_place) {
  SCOPED_POOL(pool);
  struct exchange *exchange = with_small_rounds(context);
  for (size_t size = 0; size < COUNT_OF(SLOT_COUNTS); size++) {
    uint64_t count = SLOT_COUNTS[size];
    uint64_t *values = upload_values(context, &pool, count);
    CHECK_OK(exchange_sum(exchange, values, count));
    const uint64_t *sums = download(context, exchange, values, count);
    for (uint64_t i = 0; i < count; i++)
      CHECK_EQUAL(sums[i], sum_over_ranks(&context->team, i));
  }
}

/* The sender reaches the gather only once rank 0, which waits for it, has matched its message. */
RANK_TEST(exchange, lets_mpi_progress_while_it_waits) {
  SCOPED_POOL(pool);
  struct exchange *exchange = with_small_rounds(context);
  const struct team *team = &context->team;
  uint64_t *slots = upload_values(context, &pool, (uint64_t)team->size);
  CHECK_OK(exchange_gather(exchange, slots, sizeof *slots));
  CHECK_OK(exchange_wait(exchange));
  int message = team->rank;
  MPI_Request request = MPI_REQUEST_NULL;
  if (team->rank == 0 && team->size > 1)
    MPI_Irecv(&message, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
  if (team->rank == 1) {
    usleep(50000);
    MPI_Ssend(&message, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  CHECK_OK(exchange_gather(exchange, slots, sizeof *slots));
  CHECK_OK(exchange_wait(exchange));
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK_EQUAL(message, team->rank == 0 ? team->size > 1 : team->rank);
}

RANK_TEST(exchange, connects_each_collective_once) {
  struct exchange *exchange;
  CHECK_OK(context_exchange(context, &exchange));
  uint64_t in_use = context->device.bytes_in_use;
  for (int is_again = 0; is_again < 2; is_again++) {
    for (enum collective each = 0; each <= COLLECTIVE_ALL_TO_ALL; each++) {
      uint64_t before = nccl_collectives_queued();
      CHECK_OK(nccl_connect(exchange, each));
      CHECK_EQUAL(nccl_collectives_queued() > before,
                  exchange->nccl && context->team.size > 1 && !is_again);
    }
  }
  CHECK_EQUAL(context->device.bytes_in_use, in_use);
}

Test(exchange, gpu_nccl_calls_may_return_before_they_are_done) {
  setenv("NCCL_COMM_BLOCKING", "0", 1);
  launch_suite(ON_NCCL(2), "spread/takes_nccl_for_much_data");
  cr_assert(flag_at(spate_json(ON_NCCL(2), "bench bfs kron:14 --roots 2"), "validated"));
}

/* NCCL logs each connection that it makes; number 1 of a channel is that of sends and receives. */
Test(exchange, gpu_nccl_takes_its_memory_before_a_graph_is_measured) {
  setenv("NCCL_DEBUG", "INFO", 1);
  setenv("NCCL_DEBUG_FILE", "nccl-%p.log", 1);
  setenv("SPATE_MEMORY_BYTES", "1000000", 1);
  assert_failed(run_spate(ON_NCCL(2), "bfs kron:16 --source 1"), 1, "does not fit");
  shell_ok("grep -E 'Channel [0-9]+/1 : 0.* -> 1' nccl-*.log");
}
