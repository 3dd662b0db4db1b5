/* The host's side of a search whose levels end in an all-gather. See kernels/bfs/superstep.h.
 *
 * The host plans nothing, and never waits for a level to end. A superstep reports the size of its
 * slot as it starts, so the all-gather and the next superstep are queued while it runs. Narrow
 * levels are too short for that: they are queued in batches with fixed slots, and the host reads
 * how one batch ended while the next is running.
 *
 * No level needs a vote. All ranks read the same reports, so they queue the same. */
#include <math.h>
#include <string.h>

#include "kernels/bfs/cpu/programs.h"
#include "src/algorithms/bfs/engine/traversal.h"

/* Batches grow as a relay lasts, so that those queued in vain cost a share of its time at most. */
enum { FIRST_BATCH = 2, FULL_BATCH = 16, LEAST_CAPACITY = 64, ROOM_TO_GROW = 3 };
_Static_assert(2 * FULL_BATCH < REPORT_RING, "a report must be read before it is overwritten");

/* Work is counted in the words that a level sends, and this many for the level itself. */
enum { LEVEL_WORK = 512, CPU_WORK_PER_VOTE = 1 << 16, GPU_WORK_PER_VOTE = 1 << 21 };

struct loop {
  struct traversal *traversal;
  struct exchange *exchange;
  uint32_t launches;
  uint32_t gathers;
  uint64_t unvoted_work;
  spate_status failure; /* this rank's first; it goes on, so that its peers are not left waiting */
};

struct report {
  enum sequel sequel;
  uint32_t size;
};

static void note_failure(struct loop *loop, spate_status status) {
  loop->failure = loop->failure == SPATE_OK ? status : loop->failure;
}

static void mark(const struct traversal *traversal, void *which) {
  if (traversal->profiles)
    traversal->device->memory->set_mark(traversal->device, which);
}

/* A level of a relay if the order has a capacity, or else a superstep. */
static void launch(struct loop *loop, struct launch_order order) {
  struct traversal *traversal = loop->traversal;
  struct device *device = traversal->device;
  order.side = loop->launches++ & 1;
  for (struct part *part = traversal->parts; part < parts_end(traversal); part++) {
    struct relay_launch relay = {part->shared_on_device, part->superstep_memory, order};
    mark(traversal, part->marks[order.side][0]);
    if (order.segment_capacity)
      programs_of(device)->run_relay(device, traversal->settings.relay_blocks, &relay);
    else
      programs_of(device)->run_superstep(device, part->plans, &part->shared, &order);
    mark(traversal, part->marks[order.side][1]);
  }
}

/* While profiling: the slowest part's times in a launch that has ended. */
static spate_status time_launch(struct traversal *traversal, uint32_t number) {
  struct device *device = traversal->device;
  uint32_t side = (number - 1) & 1;
  if (!traversal->profiles || number == 0)
    return SPATE_OK;
  if (number > traversal->launch_capacity) {
    TRY(HOST_RESIZE(traversal->pool, traversal->launch_times, 2ULL * number));
    traversal->launch_capacity = 2ULL * number;
  }
  struct launch_time *time = &traversal->launch_times[number - 1];
  *time = (struct launch_time){0};
  for (const struct part *part = traversal->parts; part < parts_end(traversal); part++) {
    void *const *marks = part->marks[side];
    time->seconds =
        fmax(time->seconds, device->memory->seconds_between(device, marks[0], marks[1]));
    time->busy_seconds = fmax(time->busy_seconds, 1e-9 * part->reports->busy_nanoseconds[side]);
  }
  traversal->course.timed_launches = number;
  return SPATE_OK;
}

static spate_status await_report(struct loop *loop, uint32_t number, struct report *report) {
  const uint64_t *place = &loop->traversal->parts->reports->ring[number % REPORT_RING];
  TRY(exchange_wait_for(loop->exchange, place, (uint64_t)number << 32));
  uint32_t word = (uint32_t)atomic_read_u64(place);
  *report = (struct report){(enum sequel)(word % (1U << SEQUEL_BITS)), word >> SEQUEL_BITS};
  note_failure(loop, time_launch(loop->traversal, number - 1));
  return SPATE_OK;
}

/* On the CPU the launch has ended, so the room that it left in its slot need not travel. */
static spate_status gather(struct loop *loop, void *slots, uint64_t bytes) {
  const struct traversal *traversal = loop->traversal;
  loop->gathers++;
  if (traversal->device->is_gpu)
    return exchange_gather(loop->exchange, slots, bytes);
  return team_gather_filled(traversal->searcher->team, slots, bytes,
                            cpu_filled_bytes(&traversal->parts->shared, (loop->launches - 1) & 1));
}

static spate_status queue_levels(struct loop *loop, uint32_t levels, uint32_t capacity) {
  const struct traversal *traversal = loop->traversal;
  uint64_t words = relay_slot_words(traversal->settings.relay_blocks, capacity);
  for (uint32_t left = levels; left > 0; left--) {
    uint32_t *slots = traversal->relay_slots[loop->launches & 1];
    launch(loop, (struct launch_order){.reports = left == 1, .segment_capacity = capacity});
    TRY(gather(loop, slots, words * sizeof *slots));
  }
  return SPATE_OK;
}

struct batch {
  struct loop loop; /* a copy, as what is captured is not yet run */
  uint32_t capacity;
};

static spate_status queue_full_batch(void *user) {
  struct batch *batch = user;
  return queue_levels(&batch->loop, FULL_BATCH, batch->capacity);
}

/* A segment gets room for the frontier to grow until the host's next choice takes effect. */
static uint32_t capacity_for(const struct search_settings *settings, uint32_t largest_share) {
  uint32_t wanted =
      max_u32(ROOM_TO_GROW * (largest_share / settings->relay_blocks + 1), LEAST_CAPACITY);
  return min_u32(1U << bit_width(wanted - 1), settings->relay_capacity);
}

static spate_status queue_batch(struct loop *loop, uint32_t levels, uint32_t largest_share) {
  struct traversal *traversal = loop->traversal;
  uint32_t capacity = capacity_for(&traversal->settings, largest_share);
  if (levels < FULL_BATCH || !loop->exchange->takes_graphs)
    return queue_levels(loop, levels, capacity);
  struct batch batch = {*loop, capacity};
  loop->launches += levels;
  loop->gathers += levels;
  return plan_cache_run_graph(traversal->searcher->context->plan_cache, loop->exchange,
                              (struct graph_key){traversal->pool, capacity}, queue_full_batch,
                              &batch);
}

/* Ranks that may be interrupted vote now and then, by a measure that all of them share. */
static spate_status poll_interrupts(struct loop *loop, uint64_t work) {
  struct team *team = loop->traversal->searcher->team;
  uint64_t between_votes = loop->traversal->device->is_gpu ? GPU_WORK_PER_VOTE : CPU_WORK_PER_VOTE;
  loop->unvoted_work += work;
  if (!team->is_interruptible || (team->size > 1 && loop->unvoted_work < between_votes))
    return SPATE_OK;
  loop->unvoted_work = 0;
  return vote_to_continue(loop->traversal, loop->failure);
}

/* Returns when the relay has stopped. */
static spate_status run_relay(struct loop *loop, struct report report) {
  struct traversal *traversal = loop->traversal;
  for (struct part *part = traversal->parts; part < parts_end(traversal); part++)
    device_copy(traversal->device, part->shared_on_device, &part->shared, sizeof part->shared);
  while (traversal->profiles && report.sequel == THEN_RELAY) {
    TRY(queue_batch(loop, 1, report.size));
    TRY(await_report(loop, loop->launches, &report));
  }
  if (report.sequel != THEN_RELAY)
    return SPATE_OK;
  /* A graph's sides are fixed, so later batches must start at an even launch. */
  TRY(queue_batch(loop, FIRST_BATCH + (loop->launches & 1), report.size));
  for (uint32_t levels = FIRST_BATCH; report.sequel == THEN_RELAY;
       levels = min_u32(2 * levels, FULL_BATCH)) {
    uint32_t running = loop->launches;
    TRY(queue_batch(loop, levels, report.size));
    TRY(await_report(loop, running, &report));
    TRY(poll_interrupts(loop, (uint64_t)levels * LEVEL_WORK));
  }
  return SPATE_OK;
}

static spate_status take_outcome(struct loop *loop) {
  struct superstep_state state;
  searcher_mark(loop->traversal->searcher, 1);
  TRY(read_shared_state(loop->traversal, (loop->launches - 1) & 1, &state));
  note_failure(loop, take_shared_records(loop->traversal, &state));
  return SPATE_OK;
}

spate_status run_level_loop(struct traversal *traversal, const struct policy *policy) {
  struct loop loop = {traversal, traversal->searcher->exchange};
  memset(traversal->parts->reports->ring, 0, sizeof traversal->parts->reports->ring);
  TRY(team_agree(traversal->searcher->team, prepare_shared_search(traversal, policy)));
  searcher_mark(traversal->searcher, 0);
  for (struct report report = {0}; report.sequel != THEN_END;) {
    launch(&loop, (struct launch_order){.starts = loop.launches == 0, .reports = true});
    TRY(await_report(&loop, loop.launches, &report));
    if (report.sequel == THEN_GATHER)
      TRY(gather(&loop, traversal->slots.gathered[0], slot_bytes(report.size)));
    else if (report.sequel == THEN_RELAY)
      TRY(run_relay(&loop, report));
    else
      TRY(take_outcome(&loop));
    if (report.sequel != THEN_END)
      TRY(poll_interrupts(&loop, LEVEL_WORK + (uint64_t)report.size));
  }
  note_failure(&loop, time_launch(traversal, loop.launches));
  traversal->course.exchanges = exchanged_slots(traversal) ? loop.gathers : 0;
  traversal->course.totals.seconds = searcher_seconds(traversal->searcher);
  return loop.failure;
}
