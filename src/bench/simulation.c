/* The ranks are coroutines and not threads, as MPI and HDF5 may be called from one thread only. */
#include "src/bench/simulation.h"

#include <math.h>
#include <stdlib.h>
#include <ucontext.h>

#include "base/clock.h"
#include "base/transport.h"

enum { STACK_BYTES = 1 << 20 };

/* What a rank brings to a collective. Ranks that bring different ones have lost each other. */
struct offer {
  enum { REDUCTION = 1, BROADCAST, GATHER, ALL_TO_ALL } collective;
  const void *data;
  uint64_t bytes; /* that it sends or receives */
};

struct simulated_rank {
  spate_context context;
  spate_graph graph;
  struct simulation *simulation;
  const struct edge_source *input;
  uint64_t first_entry;
  ucontext_t place;
  struct offer offer; /* none once it has ended */
  double turn_start;
  spate_status status;
};

struct simulation {
  struct simulated_rank *ranks;
  uint32_t count;
  ucontext_t place;
  struct memory_operations memory; /* the device's, but for marks */
  struct effort clock;             /* at the start of the round */
  struct effort longest;           /* of the turns that have ended in it */
  bool has_lost_a_rank;
  const spate_searcher_options *loading;
  rank_job job;
  void *user;
};

static _Thread_local struct simulated_rank *running;

struct effort effort_now(void) {
  if (device_wait(&running->context.device) != SPATE_OK)
    (void)team_break(&running->context.team);
  struct effort now = running->simulation->clock;
  now.seconds += clock_seconds() - running->turn_start;
  return now;
}

static void pass_turn(void) {
  struct interrupt *interrupt = interrupt_swap(NULL, false);
  swapcontext(&running->place, &running->simulation->place);
  interrupt_swap(interrupt, false);
}

/* Returns once all have made their offers. They then take their turns again, in rank order, to read
 * each other's. */
static spate_status meet(struct team *team, struct offer offer) {
  struct simulation *simulation = running->simulation;
  struct effort *longest = &simulation->longest;
  TRY(device_wait(&running->context.device));
  longest->seconds = fmax(longest->seconds, clock_seconds() - running->turn_start);
  longest->bytes = max_u64(longest->bytes, offer.bytes);
  running->offer = offer;
  pass_turn();
  return simulation->has_lost_a_rank ? team_break(team) : SPATE_OK;
}

static const void *offered_by(int rank) {
  return running->simulation->ranks[rank].offer.data;
}

/* Returns once all have read. */
static spate_status part(void) {
  spate_status status = device_wait(&running->context.device);
  pass_turn();
  running->turn_start = clock_seconds();
  return status;
}

static void copy(void *to, const void *from, uint64_t bytes) {
  if (to != from && bytes)
    device_copy(&running->context.device, to, from, bytes);
}

static spate_status reduce(struct team *team, void *values, int count, MPI_Datatype type,
                           MPI_Op operation, bool is_scan) {
  int item_bytes;
  MPI_Type_size(type, &item_bytes);
  uint64_t bytes = (uint64_t)count * (uint64_t)item_bytes;
  TRY(meet(team, (struct offer){REDUCTION, values, 2 * bytes}));
  if (is_scan && team->rank > 0)
    MPI_Reduce_local(offered_by(team->rank - 1), values, count, type, operation);
  else if (team->rank > 0)
    memcpy(values, offered_by(0), bytes);
  for (int rank = 1; !is_scan && team->rank == 0 && rank < team->size; rank++)
    MPI_Reduce_local(offered_by(rank), values, count, type, operation);
  return part();
}

static spate_status broadcast(struct team *team, void *data, uint64_t bytes, int root) {
  TRY(meet(team, (struct offer){BROADCAST, data, bytes}));
  copy(data, offered_by(root), bytes);
  return part();
}

static spate_status gather(struct team *team, void *slots, uint64_t slot_bytes,
                           uint64_t filled_bytes) {
  (void)filled_bytes; /* as under NCCL */
  TRY(meet(team, (struct offer){GATHER, slots, slot_bytes * (uint64_t)(team->size - 1)}));
  for (int rank = 1; team->rank == 0 && rank < team->size; rank++) {
    uint64_t first = (uint64_t)rank * slot_bytes;
    copy((char *)slots + first, (const char *)offered_by(rank) + first, slot_bytes);
  }
  copy(slots, offered_by(0), (uint64_t)team->size * slot_bytes);
  return part();
}

static spate_status swap_parcels(struct team *team, const struct parcels *parcels) {
  uint64_t size = parcels->item_bytes;
  uint64_t sent = 0;
  uint64_t taken = 0;
  for (int rank = 0; rank < team->size; rank++) {
    sent += rank == team->rank ? 0 : parcels->sent[rank].count;
    taken += rank == team->rank ? 0 : parcels->taken[rank].count;
  }
  TRY(meet(team, (struct offer){ALL_TO_ALL, parcels, max_u64(sent, taken) * size}));
  for (int rank = 0; rank < team->size; rank++) {
    const struct parcels *theirs = offered_by(rank);
    if (rank != team->rank && parcels->taken[rank].count)
      copy((char *)parcels->in + parcels->taken[rank].first * size,
           (const char *)theirs->out + theirs->sent[team->rank].first * size,
           parcels->taken[rank].count * size);
  }
  return part();
}

static const struct team_transport turns = {reduce, broadcast, gather, swap_parcels};

static void *create_mark(struct device *device) {
  (void)device;
  return calloc(1, sizeof(struct effort));
}

static void release_mark(struct device *device, void *mark) {
  (void)device;
  free(mark);
}

static void set_mark(struct device *device, void *mark) {
  (void)device;
  *(struct effort *)mark = effort_now();
}

static double seconds_between(struct device *device, void *earlier, void *later) {
  (void)device;
  return ((struct effort *)later)->seconds - ((struct effort *)earlier)->seconds;
}

spate_status effort_between(spate_searcher *searcher, const struct effort *earlier,
                            const struct effort *later, struct effort *between) {
  double seconds = later->seconds - earlier->seconds;
  TRY(team_reduce(searcher->team, &seconds, 1, MPI_DOUBLE, MPI_MAX));
  *between =
      (struct effort){seconds, later->rounds - earlier->rounds, later->bytes - earlier->bytes};
  return SPATE_OK;
}

spate_status effort_query(spate_searcher *searcher, double seconds, struct effort *effort) {
  return running ? effort_between(searcher, searcher->marks[0], searcher->marks[1], effort)
                 : effort_between(searcher, &(struct effort){0}, &(struct effort){seconds}, effort);
}

static void run_rank(void) {
  const struct simulation *simulation = running->simulation;
  spate_searcher *searcher;
  interrupt_swap(running->context.interrupt, false);
  running->turn_start = clock_seconds();
  running->status = spate_searcher_create(&running->graph, simulation->loading, &searcher);
  if (running->status == SPATE_OK)
    running->status = team_finish(searcher->team, simulation->job(searcher, simulation->user));
  spate_searcher_free(searcher);
  context_release(&running->context);
  running->offer = (struct offer){0};
}

static spate_status read_share(void *state, uint64_t first, const struct edge_batch *batch) {
  return batch->count ? running->input->read(state, running->first_entry + first, batch) : SPATE_OK;
}

/* Rank 0 reads all of a file, which may be readable only in order. */
static void place_rank(struct simulation *simulation, const spate_graph *graph, uint32_t number) {
  struct simulated_rank *rank = &simulation->ranks[number];
  spate_context *context = &rank->context;
  *rank =
      (struct simulated_rank){context_like(graph->context), graph_like(graph, context), simulation};
  context->team.transport = &turns;
  context->team.comm = MPI_COMM_NULL;
  context->info.rank = context->team.rank = (int)number;
  context->info.ranks = context->team.size = context->node_ranks = (int)simulation->count;
  context->info.exchange = context->carrier =
      simulation->count > 1 ? SPATE_EXCHANGE_MPI : SPATE_EXCHANGE_NONE;
  context->device.memory = &simulation->memory;
  context->device.sharers *= (int)simulation->count;
  context->device.bytes_in_use = context->device.peak_bytes = 0;
  rank->graph.ids = graph->ids; /* a lone rank has all */
  rank->graph.generated = graph->generated;
  rank->graph.weight_advice = graph->weight_advice;
  struct edge_source *edges = &rank->graph.edges;
  *edges = graph->edges;
  edges->upload = NULL;
  edges->rows = NULL;
  edges->read = read_share;
  struct share own = {0, number == 0 ? edges->local_count : 0};
  own = edges->is_computed ? team_share(&context->team, edges->local_count) : own;
  edges->local_count = own.count;
  rank->input = &graph->edges;
  rank->first_entry = own.first;
}

static void give_turns(struct simulation *simulation, bool starts) {
  for (running = simulation->ranks; running < simulation->ranks + simulation->count; running++)
    if (starts || running->offer.collective)
      swapcontext(&simulation->place, &running->place);
}

/* Gives whether any rank is still to end. */
static bool end_round(struct simulation *simulation) {
  bool goes_on = false;
  for (uint32_t i = 0; i < simulation->count; i++) {
    goes_on |= simulation->ranks[i].offer.collective != 0;
    simulation->has_lost_a_rank |=
        simulation->ranks[i].offer.collective != simulation->ranks->offer.collective;
  }
  simulation->clock.seconds += simulation->longest.seconds;
  simulation->clock.bytes += simulation->longest.bytes;
  simulation->clock.rounds++;
  simulation->longest = (struct effort){0};
  return goes_on;
}

static spate_status start_rank(struct simulated_rank *rank, struct pool *pool) {
  char *stack;
  TRY(HOST_ARRAY(pool, stack, STACK_BYTES));
  getcontext(&rank->place);
  rank->place.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
  rank->place.uc_link = &rank->simulation->place;
  makecontext(&rank->place, run_rank, 0);
  return SPATE_OK;
}

spate_status simulate_ranks(spate_graph *graph, const spate_searcher_options *loading,
                            uint32_t ranks, rank_job job, void *user) {
  TRY(spate_context_take_gpu(graph->context));
  ENTER_CONTEXT(graph->context);
  SCOPED_POOL(scratch);
  struct simulation simulation = {.count = ranks,
                                  .memory = *graph->context->device.memory,
                                  .loading = loading,
                                  .job = job,
                                  .user = user};
  simulation.memory.create_mark = create_mark;
  simulation.memory.release_mark = release_mark;
  simulation.memory.set_mark = set_mark;
  simulation.memory.seconds_between = seconds_between;
  TRY(HOST_ARRAY(&scratch, simulation.ranks, ranks));
  for (uint32_t i = 0; i < ranks; i++) {
    place_rank(&simulation, graph, i);
    TRY(start_rank(&simulation.ranks[i], &scratch));
  }
  for (give_turns(&simulation, true); end_round(&simulation); give_turns(&simulation, false))
    give_turns(&simulation, false);
  running = NULL;
  uint64_t *peak_bytes = &graph->context->device.peak_bytes;
  for (uint32_t i = 0; i < ranks; i++)
    *peak_bytes = max_u64(*peak_bytes, simulation.ranks[i].context.device.peak_bytes);
  /* Ranks that lost a peer know only that. */
  spate_status status = SPATE_OK;
  for (uint32_t i = 0; i < ranks && (status == SPATE_OK || status == SPATE_ERROR_COMMUNICATION);
       i++)
    status = simulation.ranks[i].status ? simulation.ranks[i].status : status;
  return status;
}
