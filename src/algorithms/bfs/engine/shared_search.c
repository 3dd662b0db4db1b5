/* What both exchanges need for a search that ranks share: its memory, description and outcome. */
#include "src/algorithms/bfs/engine/traversal.h"

enum { LEAST_SEGMENT = 32 };

static uint32_t parts_at_once(const struct traversal *traversal) {
  return traversal->searcher->between_peers ? traversal->sharded->count : 1;
}

/* All ranks must cut their relay slots alike, whatever their devices. */
static spate_status size_relay(struct traversal *traversal) {
  struct search_settings *settings = &traversal->settings;
  const struct numbering *numbering = &traversal->sharded->numbering;
  uint32_t *blocks = &settings->relay_blocks;
  *blocks = min_u32(*blocks, MOST_SEGMENTS / numbering->layout.ranks);
  if (traversal->device->is_gpu)
    *blocks = min_u32(*blocks, traversal->device->processors / parts_at_once(traversal));
  TRY(team_reduce(traversal->searcher->team, blocks, 1, MPI_UINT32_T, MPI_MIN));
  uint32_t ids =
      traversal->searcher->between_peers ? RELAY_IDS : gathered_relay_ids(&numbering->layout);
  uint32_t fitting =
      min_u32(ids / numbering->layout.ranks, settings->relay_frontier) / max_u32(*blocks, 1);
  settings->relay_capacity =
      min_u32(settings->relay_capacity, max_u32(fitting / LEAST_SEGMENT, 1) * LEAST_SEGMENT);
  return SPATE_OK;
}

/* A rank has taken one level's slots in before it fills the next. Parts that run in turn have not,
 * so they need a second buffer. */
static spate_status equip_gather(struct traversal *traversal) {
  struct device *device = traversal->device;
  const struct search_settings *settings = &traversal->settings;
  const struct layout *layout = &traversal->sharded->numbering.layout;
  uint64_t relay_words = relay_slot_words(settings->relay_blocks, settings->relay_capacity);
  for (int side = 0; side < 2; side++) {
    char **slots = &traversal->slots.gathered[side];
    *slots = traversal->slots.gathered[0];
    if (side == 0 || traversal->sharded->count > 1)
      TRY(DEVICE_ZEROS(device, traversal->pool, *slots,
                       layout->ranks * slot_bytes(layout->slice_words)));
    TRY(DEVICE_ZEROS(device, traversal->pool, traversal->relay_slots[side],
                     layout->ranks * relay_words));
  }
  return plan_cache_admit(traversal->searcher->context->plan_cache, traversal->pool);
}

spate_status equip_shared_search(struct traversal *traversal) {
  struct device *device = traversal->device;
  struct pool *pool = traversal->pool;
  if (traversal->resident_state) /* it takes only one-hop steps here */
    traversal->settings.relay_blocks = 0;
  TRY(size_relay(traversal));
  for (struct part *part = traversal->parts; part < parts_end(traversal); part++) {
    TRY(DEVICE_ZEROS(device, pool, part->superstep_memory, 1));
    TRY(DEVICE_ARRAY(device, pool, part->shared_on_device, 1));
    TRY(STAGING_ARRAY(device, pool, part->reports, 1));
  }
  return traversal->searcher->between_peers ? equip_peers(traversal) : equip_gather(traversal);
}

static struct shared_search describe(const struct traversal *traversal, const struct part *part,
                                     const struct policy *policy) {
  const struct search_settings *settings = &traversal->settings;
  uint32_t row = max_u32(min_u32(policy->graph.longest_out, settings->hub_degree), 1);
  uint32_t relay_frontier =
      min_u32(settings->relay_frontier, largest_unplanned_frontier(policy, row));
  struct shared_search shared = {
      .search = part->search,
      .policy = *policy,
      .sources = traversal->goal.sources,
      .slots = traversal->slots,
      .visited = {part->visited[0], part->visited[1]},
      .frontier = part->frontiers[0],
      .queue = part->queues[0],
      .memory = part->superstep_memory,
      .reports = part->reports,
      .profiles = traversal->profiles,
      .records = part == traversal->parts ? traversal->records : NULL,
      .record_capacity = settings->record_capacity,
      .relay_slots = {traversal->relay_slots[0], traversal->relay_slots[1]},
      .relay_blocks = settings->relay_blocks,
      .relay_capacity = settings->relay_capacity,
      .relay_frontier = settings->relay_blocks ? relay_frontier : 0,
      .relay_after = settings->relay_after,
      .long_rows_end = long_rows_end(traversal),
  };
  /* Past this, the lists would be larger than the bitset. */
  shared.policy.most_listed_edges = min_u32(policy->most_listed_edges, policy->graph.words / 2);
  return shared;
}

spate_status prepare_shared_search(struct traversal *traversal, const struct policy *policy) {
  for (struct part *part = traversal->parts; part < parts_end(traversal); part++) {
    part->shared = describe(traversal, part, policy);
    struct plan_subject subject = part_subject(traversal, part);
    subject.sharing_parts = parts_at_once(traversal);
    for (uint32_t programs = programs_of(traversal->device)->superstep_programs; programs;
         programs &= programs - 1) {
      enum program program = (enum program)lowest_bit(programs);
      const struct plan *plan;
      TRY(plan_cache_get(traversal->searcher->context->plan_cache, program, &subject, &plan));
      part->plans[program] = *plan;
    }
  }
  return SPATE_OK;
}

spate_status read_shared_state(struct traversal *traversal, uint32_t side,
                               struct superstep_state *state) {
  struct launch_report *report = traversal->report;
  device_copy(traversal->device, &report->supersteps, traversal->parts->superstep_memory,
              sizeof report->supersteps);
  device_copy(traversal->device, report->records, traversal->records, sizeof report->records);
  TRY(exchange_wait(traversal->searcher->exchange));
  *state = report->supersteps.states[side];
  return SPATE_OK;
}

spate_status vote_to_continue(struct traversal *traversal, spate_status own) {
  spate_status status = team_agree(traversal->searcher->team, own);
  if (status == SPATE_OK || status == SPATE_ERROR_COMMUNICATION)
    return status;
  /* The next search must meet no tally, and no late report, of this one. */
  for (struct part *part = traversal->parts; part < parts_end(traversal); part++)
    device_fill(traversal->device, part->superstep_memory, 0, sizeof *part->superstep_memory);
  TRY(exchange_wait(traversal->searcher->exchange));
  return status;
}

spate_status take_shared_records(struct traversal *traversal, const struct superstep_state *state) {
  struct course *course = &traversal->course;
  uint32_t first_record = traversal->parts->shared.first_record;
  for (struct part *part = traversal->parts; part < parts_end(traversal); part++)
    part->shared.first_record = state->progress.depth;
  course->progress = state->progress;
  course->final_visited = traversal->goal.one_hop;
  course->totals.exchanged_bytes = state->slot_bytes * exchanged_slots(traversal);
  return take_records(traversal, first_record, state->sequel == THEN_END,
                      traversal->report->supersteps.end_nanoseconds);
}
