/* A superstep of a shared search, and a level of a relay. */
#include <string.h>

#include "base/clock.h"
#include "kernels/bfs/cpu/programs.h"
#include "kernels/bfs/relay.h"

static uint32_t clock_nanoseconds(void) {
  return (uint32_t)(uint64_t)(1e9 * clock_seconds());
}

static struct level_summary summarise(const struct shared_search *shared,
                                      const struct superstep_state *state) {
  const struct layout *layout = layout_of(shared);
  struct level_summary summary = {shared->memory->relayed.tally, state->largest_share};
  if (!comes_in_slots(state->finds))
    return summary;
  summary.largest_share = 0;
  for (uint32_t rank = 0; rank < layout->ranks; rank++)
    summary_add(&summary, &slot_header(&shared->slots, layout, state->shipment, rank)->tally);
  return summary;
}

static void reset(const struct shared_search *shared) {
  uint32_t words = layout_of(shared)->words;
  bit_id source = lone_source(&shared->sources);
#pragma omp parallel for if (words > PARALLEL_WORDS)
  for (uint32_t group = 0; group < words / GROUP_WORDS; group++)
    reset_group(shared, source, group);
}

static void take_in_bits(const struct shared_search *shared, struct shipment shipment,
                         const struct superstep *superstep) {
  const struct layout *layout = layout_of(shared);
  struct word_group *visited = (struct word_group *)shared->visited[0];
#pragma omp parallel for if (layout->words > PARALLEL_WORDS)
  for (uint32_t group = 0; group < layout->words / GROUP_WORDS; group++) {
    struct word_group found = shipped_group(&shared->slots, layout, shipment, group);
    for (uint32_t k = 0; k < GROUP_WORDS; k++)
      visited[group].words[k] |= found.words[k];
    if (superstep->keeps_frontier || superstep->lists_frontier)
      ((struct word_group *)shared->frontier)[group] = found;
  }
}

static void take_in_ids(const struct shared_search *shared, struct shipment shipment) {
  const struct layout *layout = layout_of(shared);
  bit_id *next = shared->queue;
  for (uint32_t rank = 0; rank < layout->ranks; rank++) {
    uint32_t found = slot_header(&shared->slots, layout, shipment, rank)->tally.found;
    const bit_id *ids = slot_contents(&shared->slots, layout, shipment, rank);
    next = mempcpy(next, ids, found * sizeof *ids);
    for (uint32_t i = 0; rank != layout->rank && i < found; i++)
      bitset_add(shared->visited[0], ids[i]);
  }
}

static void mark_unreached(const struct shared_search *shared) {
  const struct search *search = &shared->search;
  const uint32_t *visited = shared->visited[shared->policy.one_hop];
  uint32_t words = search->shard.layout.slice_words;
#pragma omp parallel for if (words > PARALLEL_WORDS)
  for (uint32_t word = 0; word < words; word++)
    for (uint32_t bits = unreached_bits(search, visited, word); bits; bits &= bits - 1)
      search->visits[word * 32 + lowest_bit(bits)] = (struct visit){NO_DEPTH, NO_VERTEX};
}

static void do_task(struct device *device, const struct plan *plans,
                    const struct shared_search *shared, const struct superstep *superstep) {
  const struct search *search = &shared->search;
  const struct level *level = &superstep->level;
  uint32_t words = search->shard.layout.slice_words;
  if (superstep->task == TASK_SEED) {
    memset(level->found_bits, 0, words * sizeof *level->found_bits);
    for (uint32_t i = 0; i < shared->sources.count; i++)
      seed_source(search, level, &shared->sources, i);
  }
  if (superstep->task == TASK_RECALL) {
#pragma omp parallel for if (words > PARALLEL_WORDS)
    for (uint32_t word = 0; word < words; word++)
      level->found_bits[word] = recalled_word(search, level, word);
  }
  uint32_t stages = level->choice.stages | STAGE_BIT(STAGE_INIT) |
                    (superstep->lists_frontier ? STAGE_BIT(STAGE_TO_QUEUE) : 0);
  for (; stages; stages &= stages - 1) {
    enum stage stage = (enum stage)lowest_bit(stages);
    cpu_program_operations.run_stage(device, &plans[program_of(stage)], stage, search, level);
  }
}

static void end_launch(const struct shared_search *shared, const struct launch_order *order,
                       struct superstep_state *state, uint32_t start) {
  state->launches++;
  shared->memory->states[order->side] = *state;
  shared->memory->end_nanoseconds = clock_nanoseconds();
  shared->reports->busy_nanoseconds[order->side] = shared->memory->end_nanoseconds - start;
  if (order->reports)
    report_sequel(shared, state);
}

void cpu_run_superstep(struct device *device, const struct plan *plans,
                       const struct shared_search *shared, const struct launch_order *order) {
  const struct layout *layout = layout_of(shared);
  struct superstep_memory *memory = shared->memory;
  struct superstep_state state = {0};
  struct superstep superstep;
  uint32_t start = clock_nanoseconds();
  if (order->starts) {
    reset(shared);
    plan_first_superstep(shared, &state, shared->records, start, &superstep);
  } else {
    state = memory->states[order->side ^ 1];
    struct level_summary summary = summarise(shared, &state);
    enum finds arrived = what_arrived(&state, &summary);
    struct shipment shipment = state.shipment;
    plan_superstep(shared, &state, &summary, shared->records, start, &superstep);
    memory->relayed.tally = (struct tally){0};
    if (arrived == FINDS_AS_BITS)
      take_in_bits(shared, shipment, &superstep);
    if (arrived == FINDS_AS_IDS)
      take_in_ids(shared, shipment);
  }
  if (superstep.task != TASK_NONE) {
    do_task(device, plans, shared, &superstep);
    *slot_header(&shared->slots, layout, state.shipment, layout->rank) = memory->header;
  }
  if (state.sequel == THEN_END && !shared->policy.only_counts)
    mark_unreached(shared);
  end_launch(shared, order, &state, start);
}

/* One level of a relay. Entries are dealt to the segments in turn. */
struct relay_level {
  const struct shared_search *shared;
  struct shipment shipment;
  uint32_t depth;
  bool expands;
  uint32_t entries;
};

static void relay_entry(struct relay_level *level, bit_id parent) {
  const struct shared_search *shared = level->shared;
  const struct search *search = &shared->search;
  const struct layout *layout = layout_of(shared);
  uint32_t entry = level->entries++;
  if (!level->expands) {
    hand_over_id(shared, &shared->memory->relayed.tally, entry, parent);
    return;
  }
  uint32_t block = entry % shared->relay_blocks;
  uint32_t *count = gathered_count(shared, level->shipment, layout->rank, block);
  bit_id *ids = gathered_ids(shared, level->shipment, layout->rank, block);
  struct arc_range row = expanded_row(&search->shard.by_source, &search->filter, parent);
  for (uint64_t arc = row.begin; arc < row.begin + row.length; arc++) {
    bit_id id = allowed_id(&search->shard.by_source, arc, search->filter.allow_mask);
    if (id == NO_VERTEX || bitset_has(shared->visited[0], id))
      continue;
    bitset_add(shared->visited[0], id);
    search->visits[own_local(layout, id)] = (struct visit){level->depth, parent};
    uint32_t place = (*count)++ & ~CALLS_TO_STOP;
    if (place < level->shipment.slot_words)
      ids[place] = id;
    *count |= must_stop_at(shared, id) ? CALLS_TO_STOP : 0;
  }
}

static struct relay_news read_counts(const struct shared_search *shared, struct shipment arrived) {
  struct relay_news news = {0};
  for (uint32_t rank = 0; rank < layout_of(shared)->ranks; rank++) {
    for (uint32_t block = 0; block < shared->relay_blocks; block++) {
      uint32_t count = *gathered_count(shared, arrived, rank, block);
      news.total += count & ~CALLS_TO_STOP;
      news.largest = max_u32(news.largest, count & ~CALLS_TO_STOP);
      news.called_to_stop |= count >= CALLS_TO_STOP;
    }
  }
  return news;
}

static void relay_segments(struct relay_level *level, struct shipment arrived) {
  const struct shared_search *shared = level->shared;
  for (uint32_t rank = 0; rank < layout_of(shared)->ranks; rank++) {
    for (uint32_t block = 0; block < shared->relay_blocks; block++) {
      const bit_id *ids = gathered_ids(shared, arrived, rank, block);
      uint32_t count = *gathered_count(shared, arrived, rank, block) & ~CALLS_TO_STOP;
      for (uint32_t i = 0; i < count; i++) {
        bitset_add(shared->visited[0], ids[i]);
        relay_entry(level, ids[i]);
      }
    }
  }
}

void cpu_run_relay(struct device *device, uint32_t blocks, const struct relay_launch *launch) {
  (void)device;
  const struct shared_search *shared = launch->shared;
  const struct launch_order *order = &launch->order;
  uint32_t start = clock_nanoseconds();
  struct superstep_state state = shared->memory->states[order->side ^ 1];
  struct shipment arrived = state.shipment;
  bool has_segments = state.finds == FINDS_AS_SEGMENTS;
  if (has_segments)
    relay_advance(shared, &state, read_counts(shared, arrived), shared->records, start);
  struct relay_level level = {
      shared, {order->side, order->segment_capacity}, state.depth, state.sequel == THEN_RELAY};
  memset(gathered_count(shared, level.shipment, layout_of(shared)->rank, 0), 0,
         blocks * sizeof(uint32_t));
  if (has_segments && state.finds != FINDS_DROPPED)
    relay_segments(&level, arrived);
  else if (level.expands)
    for (uint32_t i = 0; i < state.progress.frontier.found; i++)
      relay_entry(&level, shared->queue[i]);
  if (level.expands)
    relay_ship(&state, level.shipment);
  end_launch(shared, order, &state, start);
}

uint64_t cpu_filled_bytes(const struct shared_search *shared, uint32_t side) {
  const struct superstep_state *state = &shared->memory->states[side];
  struct shipment shipment = state->shipment;
  uint32_t last = shared->relay_blocks - 1;
  if (state->sequel == THEN_GATHER) {
    uint32_t words = state->finds == FINDS_AS_IDS ? shared->memory->header.tally.found : UINT32_MAX;
    return slot_bytes(min_u32(words, shipment.slot_words));
  }
  if (state->sequel != THEN_RELAY) /* it has stopped, so nothing will be read */
    return sizeof(uint32_t);
  uint32_t count =
      *gathered_count(shared, shipment, layout_of(shared)->rank, last) & ~CALLS_TO_STOP;
  return sizeof(uint32_t) * (relay_slot_words(shared->relay_blocks, 0) +
                             last * shipment.slot_words + min_u32(count, shipment.slot_words));
}
