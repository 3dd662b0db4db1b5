/* QueueForward for the narrow levels of a deep graph that ranks share, where all is latency.
 *
 * Each of a few blocks sends what it found as a segment of its own: a count, and ids. So no block
 * waits for another before it sends, and a level needs no barrier but the exchange itself. From all
 * counts, every block knows the frontier's size and where each entry lies, so the frontier is dealt
 * out evenly at every level, and all stop together. The planner is not asked.
 *
 * With an all-gather, a level is a launch with a slot of fixed size, so the host can queue many.
 * Those that come after the stop only pass the state on. */
#pragma once

#include "kernels/bfs/superstep.h"

/* In a count: the block found the target, or a vertex with a long row. */
#define CALLS_TO_STOP (1U << 31)

/* The search is described in device memory, so that one launch graph serves every search. */
struct relay_launch {
  const struct shared_search *shared;
  struct superstep_memory *memory;
  struct launch_order order;
};

/* All counts of one level. */
struct relay_news {
  uint32_t total;
  uint32_t largest;
  bool called_to_stop;
};

/* The room in all ranks' gathered segments together. A small graph has small frontiers. */
PORTABLE uint32_t gathered_relay_ids(const struct layout *layout) {
  return min_u32(2 * layout->words, RELAY_IDS);
}

/* A gathered slot holds a rank's counts, and then its segments. */
PORTABLE uint32_t relay_slot_words(uint32_t blocks, uint32_t capacity) {
  return (uint32_t)round_up(blocks, 32) + blocks * capacity;
}

/* The shipment's `slot_words` is here the capacity of a segment. */
PORTABLE uint32_t *gathered_count(const struct shared_search *shared, struct shipment shipment,
                                  uint32_t rank, uint32_t block) {
  return shared->relay_slots[shipment.side] +
         rank * relay_slot_words(shared->relay_blocks, shipment.slot_words) + block;
}

PORTABLE bit_id *gathered_ids(const struct shared_search *shared, struct shipment shipment,
                              uint32_t rank, uint32_t block) {
  return gathered_count(shared, shipment, rank, 0) + relay_slot_words(shared->relay_blocks, 0) +
         block * shipment.slot_words;
}

PORTABLE bool must_stop_at(const struct shared_search *shared, bit_id id) {
  return id < shared->long_rows_end || id == shared->search.target;
}

PORTABLE bool relay_dropped(const struct shared_search *shared, struct relay_news news,
                            struct shipment shipment) {
  return news.largest > shipment.slot_words || news.total > shared->search.queue_capacity;
}

/* Whether the frontier at this depth goes back to the planner. */
PORTABLE bool relay_stops(const struct shared_search *shared, struct relay_news news,
                          struct shipment shipment, uint32_t depth) {
  return news.called_to_stop || news.total == 0 || news.total > shared->relay_frontier ||
         relay_dropped(shared, news, shipment) || depth >= shared->policy.max_depth ||
         is_last_record(shared, depth);
}

/* Takes in a level's counts. */
PORTABLE void relay_advance(const struct shared_search *shared, struct superstep_state *state,
                            struct relay_news news, bool keeps_books, uint32_t now) {
  const struct graph_facts *graph = &shared->policy.graph;
  uint32_t ranks = layout_of(shared)->ranks;
  uint64_t bytes =
      between_peers(&shared->slots)
          ? (shared->relay_blocks + news.total / ranks) * sizeof(stamped)
          : relay_slot_words(shared->relay_blocks, state->shipment.slot_words) * sizeof(uint32_t);
  count_exchange(shared, state, bytes, keeps_books);
  state->largest_share = min_u32(news.total, news.largest * shared->relay_blocks);
  if (relay_stops(shared, news, state->shipment, state->depth)) {
    state->finds = relay_dropped(shared, news, state->shipment) ? FINDS_DROPPED : FINDS_IN_QUEUE;
    state->sequel = THEN_SUPERSTEP;
    return;
  }
  struct tally guess = {
      news.total, 0, (uint64_t)((float)news.total * (float)graph->edges / (float)graph->vertices),
      0, 0};
  struct level_record record = {news.total, state->choice.stages, now, 0};
  progress_add(&state->progress, state->depth++, &guess, true);
  if (keeps_books)
    *record_at(shared, state->progress.depth) = record;
}

PORTABLE void relay_ship(struct superstep_state *state, struct shipment shipment) {
  state->finds = FINDS_AS_SEGMENTS;
  state->shipment = shipment;
  state->exchanges++;
}

/* When a relay stops: one entry of its frontier, for the next superstep. */
PORTABLE void hand_over_id(const struct shared_search *shared, struct tally *tally, uint32_t entry,
                           bit_id id) {
  shared->queue[entry] = id;
  tally->found++;
  tally_edges_of(&shared->search, tally, id);
}
