/* A search that ranks share goes by supersteps. In a superstep a rank takes in what all have sent,
 * plans the next level, and expands it into its own slot.
 *
 * The planner's state stays on the device, and is the same on every rank, as it follows from the
 * headers alone. With an all-gather, a superstep is one launch, which tells the host at its start
 * what is to be queued behind it. Between peers, one launch takes one superstep after another. */
#pragma once

#include "kernels/bfs/plan.h"
#include "kernels/bfs/slots.h"

/* How the latest level's finds are waiting. */
enum finds {
  FINDS_TAKEN_IN,
  FINDS_AS_BITS,
  FINDS_AS_IDS,
  FINDS_AS_SEGMENTS, /* of a relay */
  FINDS_IN_QUEUE,    /* but not yet counted */
  FINDS_DROPPED,     /* in part, by a list that overflowed */
};

/* What is to follow a launch. */
enum sequel { THEN_GATHER = 1, THEN_RELAY, THEN_SUPERSTEP, THEN_PAUSE, THEN_END, SEQUEL_BITS = 3 };

struct superstep_state {
  struct progress progress;
  struct choice choice;
  uint32_t depth; /* of the vertices being found */
  enum finds finds;
  enum sequel sequel;
  struct shipment shipment;
  uint32_t largest_share; /* of the frontier, on any one rank */
  uint32_t narrow_levels; /* in a row, that a relay could have run */
  uint32_t launches;
  uint32_t exchanges;
  uint64_t slot_bytes; /* of all exchanges */
};

/* In device memory. The headers are zero between supersteps. */
struct superstep_memory {
  struct header header;  /* of the level under way */
  struct header relayed; /* of the frontier at which a relay stopped */
  struct superstep_state states[2];
  uint64_t waited_nanoseconds; /* for peers' supersteps, by the first block */
  uint32_t end_nanoseconds;
  uint32_t gave_up_in; /* the round, from 1, in which a peer was waited for too long */
};

enum { REPORT_RING = 64 };

/* In host memory that the device writes. A report holds the number of its launch in the upper half,
 * so a place in the ring only grows. */
struct superstep_reports {
  uint64_t ring[REPORT_RING];
  uint32_t busy_nanoseconds[2]; /* by side, while profiling */
};

struct shared_search {
  struct search search;
  struct policy policy;
  struct source_list sources;
  struct slots slots;
  uint32_t *visited[2];
  uint32_t *frontier;
  bit_id *queue;
  struct superstep_memory *memory;
  struct superstep_reports *reports;
  bool profiles;
  struct level_record *records; /* NULL in all but the first of a rank's parts */
  uint32_t first_record;        /* the depth that records[0] is for */
  uint32_t record_capacity;

  uint32_t *relay_slots[2]; /* for an all-gather */
  uint32_t relay_blocks;
  uint32_t relay_capacity; /* the most ids that a segment can be made to hold */
  uint32_t relay_frontier;
  uint32_t relay_after; /* this many narrow levels; at least one */
  bit_id long_rows_end; /* no id from here on has more than `hub_degree` arcs */

  uint32_t first_stamp;
  uint64_t wait_nanoseconds; /* for a peer, at most */
};

struct launch_order {
  uint32_t side; /* of the states and relay slots, that it writes; launches alternate */
  bool starts;
  bool reports;
  uint32_t segment_capacity; /* for a relay */
};

enum superstep_task { TASK_NONE, TASK_SEED, TASK_EXPAND, TASK_RECALL };

struct superstep {
  bool lists_frontier; /* FrontierToQueue is part of taking a bitset in */
  bool keeps_frontier;
  enum superstep_task task;
  struct level level;
};

/* All ranks' headers in one. */
struct level_summary {
  struct tally tally;
  uint32_t largest_share;
};

PORTABLE bool comes_in_slots(enum finds finds) {
  return finds == FINDS_AS_BITS || finds == FINDS_AS_IDS;
}

PORTABLE const struct layout *layout_of(const struct shared_search *shared) {
  return &shared->search.shard.layout;
}

PORTABLE void summary_add(struct level_summary *summary, const struct tally *of_rank) {
  tally_merge(&summary->tally, of_rank);
  summary->largest_share = max_u32(summary->largest_share, of_rank->found);
}

PORTABLE struct level_record *record_at(const struct shared_search *shared, uint32_t depth) {
  return &shared->records[depth - shared->first_record];
}

PORTABLE bool is_last_record(const struct shared_search *shared, uint32_t depth) {
  return depth - shared->first_record + 1 == shared->record_capacity;
}

/* Books an exchange to the level that it completed. `keeps_books` is for one thread of the rank. */
PORTABLE void count_exchange(const struct shared_search *shared, struct superstep_state *state,
                             uint64_t bytes, bool keeps_books) {
  state->slot_bytes += bytes;
  if (keeps_books && state->depth > 0)
    atomic_add_u32(&record_at(shared, state->depth - 1)->slot_bytes, (uint32_t)bytes);
}

PORTABLE void ship(struct superstep_state *state, enum finds finds, uint32_t slot_words) {
  state->finds = finds;
  state->shipment.side = state->exchanges++ & 1;
  state->shipment.slot_words = slot_words;
}

/* The edges bound the finds of all ranks together. A gathered slot allows for twice an even share
 * of that, or for growth of the fullest slot, as frontiers of meshes gather on a few ranks. */
PORTABLE uint32_t listed_slot_words(const struct shared_search *shared,
                                    const struct superstep_state *state) {
  const struct layout *layout = layout_of(shared);
  uint64_t edges = state->progress.frontier.edges;
  uint64_t likely = max_u64(2 * edges / layout->ranks, 4ULL * state->largest_share);
  if (between_peers(&shared->slots))
    return layout->slice_words;
  return (uint32_t)min_u64(round_up(min_u64(edges, likely) + 1, 32), layout->slice_words);
}

PORTABLE void give_task(const struct shared_search *shared, struct superstep_state *state,
                        struct superstep *superstep, enum superstep_task task,
                        struct choice choice) {
  const struct layout *layout = layout_of(shared);
  uint32_t slot_words = choice.lists_ids ? listed_slot_words(shared, state) : layout->slice_words;
  ship(state, choice.lists_ids ? FINDS_AS_IDS : FINDS_AS_BITS, slot_words);
  state->sequel = THEN_GATHER;
  superstep->task = task;
  /* A one-hop step skips only the avoided, which the second set holds. */
  bool hops = shared->policy.one_hop && state->depth > 0;
  struct level *level = &superstep->level;
  level->choice = choice;
  level->depth = state->depth;
  level->frontier = shared->frontier;
  level->reached = shared->visited[0];
  level->visited = shared->visited[hops];
  level->claimed = shared->visited[hops || choice.pulls];
  level->queue = shared->queue;
  level->queue_len = state->progress.frontier.found;
  level->header = &shared->memory->header;
  level->found_bits = slot_contents(&shared->slots, layout, state->shipment, layout->rank);
  level->found_ids = level->found_bits;
  level->found_capacity = slot_words;
}

PORTABLE bool is_narrow(const struct shared_search *shared, const struct superstep_state *state,
                        struct choice choice) {
  const struct progress *progress = &state->progress;
  return choice.lists_ids && progress->in_queue &&
         progress->frontier.found <= shared->relay_frontier &&
         progress->frontier.longest <= shared->search.hub_degree &&
         2ULL * state->largest_share <= (uint64_t)shared->relay_blocks * shared->relay_capacity;
}

PORTABLE struct choice choose_shared_level(const struct shared_search *shared,
                                           const struct superstep_state *state,
                                           bool takes_in_bits) {
  const struct policy *policy = &shared->policy;
  struct progress progress = state->progress;
  struct choice choice = choose_level(policy, &progress, policy->most_listed_edges);
  /* The bitset is being read anyway, so listing it saves a second pass. */
  if (takes_in_bits && (choice.stages & STAGE_BIT(STAGE_PUSH_BITS)) &&
      progress.frontier.found <= policy->queue_capacity) {
    progress.in_queue = true;
    choice = choose_push(policy, &progress, policy->most_listed_edges);
    choice.stages |= STAGE_BIT(STAGE_TO_QUEUE);
  }
  return choice;
}

PORTABLE void plan_expansion(const struct shared_search *shared, struct superstep_state *state,
                             bool takes_in_bits, struct superstep *superstep) {
  struct choice choice = choose_shared_level(shared, state, takes_in_bits);
  state->choice = choice;
  state->narrow_levels = is_narrow(shared, state, choice) ? state->narrow_levels + 1 : 0;
  if (state->narrow_levels > shared->relay_after) {
    state->narrow_levels = 0;
    state->sequel = THEN_RELAY;
    return;
  }
  if ((choice.stages & STAGE_BIT(STAGE_PULL)) && !choice.guessed)
    state->progress.guessed_depth = state->depth + 1;
  uint32_t reads_bits = STAGE_BIT(STAGE_PUSH_BITS) | STAGE_BIT(STAGE_WORD_COUNTS);
  superstep->keeps_frontier = choice.stages & reads_bits;
  superstep->lists_frontier = takes_in_bits && (choice.stages & STAGE_BIT(STAGE_TO_QUEUE));
  if (superstep->lists_frontier)
    choice.stages &= ~STAGE_BIT(STAGE_TO_QUEUE);
  choice.stages &= ~STAGE_BIT(STAGE_INIT);
  give_task(shared, state, superstep, TASK_EXPAND, choice);
}

PORTABLE enum finds what_arrived(const struct superstep_state *state,
                                 const struct level_summary *summary) {
  bool overflowed =
      state->finds == FINDS_AS_IDS && summary->largest_share > state->shipment.slot_words;
  return overflowed ? FINDS_DROPPED : state->finds;
}

/* Decides all of a superstep from the summary of the finds that are waiting. */
PORTABLE void plan_superstep(const struct shared_search *shared, struct superstep_state *state,
                             const struct level_summary *summary, bool keeps_books, uint32_t now,
                             struct superstep *superstep) {
  const struct choice recount = {STAGE_BIT(STAGE_POPCOUNT), 0, false, false, false};
  struct progress *progress = &state->progress;
  enum finds arrived = what_arrived(state, summary);
  superstep->lists_frontier = superstep->keeps_frontier = false;
  superstep->task = TASK_NONE;
  if (comes_in_slots(state->finds)) {
    bool reads_ids = state->finds == FINDS_AS_IDS && between_peers(&shared->slots);
    uint32_t words =
        reads_ids ? summary->tally.found / layout_of(shared)->ranks : state->shipment.slot_words;
    count_exchange(shared, state, slot_bytes(words), keeps_books);
  }
  if (arrived == FINDS_DROPPED) {
    give_task(shared, state, superstep, TASK_RECALL, recount);
    if (keeps_books)
      record_at(shared, progress->depth)->stages = state->choice.stages | recount.stages;
    return;
  }
  if (state->finds != FINDS_TAKEN_IN) {
    progress_add(progress, state->depth++, &summary->tally, state->finds != FINDS_AS_BITS);
    state->largest_share = summary->largest_share;
    state->finds = FINDS_TAKEN_IN;
  }
  state->choice.stages = 0;
  if (search_is_over(&shared->policy, progress))
    state->sequel = THEN_END;
  else if (is_last_record(shared, progress->depth))
    state->sequel = THEN_PAUSE;
  else
    plan_expansion(shared, state, arrived == FINDS_AS_BITS, superstep);
  superstep->keeps_frontier |= state->sequel == THEN_PAUSE;
  struct level_record record = {progress->frontier.found, state->choice.stages, now, 0};
  if (keeps_books && progress->reached && progress->depth + 1 == state->depth)
    *record_at(shared, progress->depth) = record;
}

/* The first superstep, from a state of zeros. Every rank knows a lone source, so that takes no
 * exchange.
 */
PORTABLE void plan_first_superstep(const struct shared_search *shared,
                                   struct superstep_state *state, bool keeps_books, uint32_t now,
                                   struct superstep *superstep) {
  const struct choice count = {STAGE_BIT(STAGE_POPCOUNT), 0, false, false, false};
  if (shared->sources.count > 1) {
    superstep->lists_frontier = false;
    give_task(shared, state, superstep, TASK_SEED, count);
    return;
  }
  struct level_summary summary = {
      take_lone_source(&shared->search, lone_source(&shared->sources), shared->queue), 0};
  state->finds = FINDS_IN_QUEUE;
  plan_superstep(shared, state, &summary, keeps_books, now, superstep);
}

PORTABLE void reset_group(const struct shared_search *shared, bit_id source, uint32_t group) {
  for (uint32_t set = 0; set <= (uint32_t)shared->policy.one_hop; set++) {
    struct word_group visited;
    for (uint32_t k = 0; k < GROUP_WORDS; k++)
      visited.words[k] =
          visited_at_start(&shared->search, group * GROUP_WORDS + k, set ? NO_VERTEX : source);
    ((struct word_group *)shared->visited[set])[group] = visited;
  }
}

/* Items are the places of every rank's list, up to the longest's length. */
PORTABLE void take_in_id(const struct shared_search *shared, struct shipment shipment,
                         uint32_t longest, uint32_t item) {
  const struct layout *layout = layout_of(shared);
  uint32_t rank = item / longest;
  uint32_t place = item % longest;
  if (place >= slot_header(&shared->slots, layout, shipment, rank)->tally.found)
    return;
  bit_id id = slot_contents(&shared->slots, layout, shipment, rank)[place];
  for (uint32_t earlier = 0; earlier < rank; earlier++)
    place += slot_header(&shared->slots, layout, shipment, earlier)->tally.found;
  shared->queue[place] = id;
  note_visited(layout, shared->visited[0], rank, id);
}

/* The size is of the slots to gather, or the largest share before a relay. */
PORTABLE void report_sequel(const struct shared_search *shared,
                            const struct superstep_state *state) {
  uint32_t size = state->sequel == THEN_GATHER ? state->shipment.slot_words : state->largest_share;
  *(volatile uint64_t *)&shared->reports->ring[state->launches % REPORT_RING] =
      (uint64_t)state->launches << 32 | size << SEQUEL_BITS | state->sequel;
}
