/* One level of a search: what its programs read and write, on either back end.
 *
 * A push claims each target by an atomic on the visited set. A pull looks for an in-neighbour in
 * the visited set itself: a visited neighbour of an unvisited vertex can only be in the frontier.
 * So a pull needs no frontier bitset, but must write to a second visited set. */
#pragma once

#include "base/atomic.h"
#include "kernels/shard/filter.h"
#include "kernels/shard/row_pieces.h"

/* The values are the tags of the plan hash. */
enum program {
  PROGRAM_POPCOUNT = 1,
  PROGRAM_CLEAR_FRONTIER_OUT = 2,
  PROGRAM_SPARSE_DENSE = 3,
  PROGRAM_QUEUE_LEN_INIT = 4,
  PROGRAM_FRONTIER_TO_QUEUE = 5,
  PROGRAM_QUEUE_FORWARD = 6,
  PROGRAM_FOUR_RUSSIANS_DENSE = 7,
  PROGRAM_FRONTIER_WORD_COUNTS = 8,
  PROGRAM_FRONTIER_WORD_PREFIX_QUEUE = 9,
  PROGRAM_FRONTIER_WORD_BLOCK_OFFSETS = 10,
  PROGRAM_FRONTIER_WORD_BLOCK_OFFSETS_QUEUE = 11,
  PROGRAM_QUEUE_FORWARD_STRIDED = 12,
  PROGRAM_QUEUE_SPLIT_LOW = 13,
  PROGRAM_RESIDENT = 14,
  PROGRAM_BURST = 15,
  PROGRAM_WINDOWS = 16,
};

/* A stage is a program in one of its roles. A level runs a subset, in this order. */
#define STAGES(X)                                                                                  \
  X(STAGE_INIT, PROGRAM_QUEUE_LEN_INIT, queue_len_init)                                            \
  X(STAGE_CLEAR, PROGRAM_CLEAR_FRONTIER_OUT, clear_frontier_out)                                   \
  X(STAGE_TO_QUEUE, PROGRAM_FRONTIER_TO_QUEUE, frontier_to_queue)                                  \
  X(STAGE_WORD_COUNTS, PROGRAM_FRONTIER_WORD_COUNTS, frontier_word_counts)                         \
  X(STAGE_BLOCK_OFFSETS, PROGRAM_FRONTIER_WORD_BLOCK_OFFSETS, frontier_word_block_offsets)         \
  X(STAGE_PREFIX_QUEUE, PROGRAM_FRONTIER_WORD_PREFIX_QUEUE, frontier_word_prefix_queue)            \
  X(STAGE_OFFSETS_QUEUE, PROGRAM_FRONTIER_WORD_BLOCK_OFFSETS_QUEUE, frontier_word_offsets_queue)   \
  X(STAGE_FOUR_RUSSIANS, PROGRAM_FOUR_RUSSIANS_DENSE, four_russians_dense)                         \
  X(STAGE_PULL_MATRIX, PROGRAM_SPARSE_DENSE, pull_matrix)                                          \
  X(STAGE_PULL, PROGRAM_SPARSE_DENSE, pull_rows)                                                   \
  X(STAGE_PULL_HUBS, PROGRAM_QUEUE_FORWARD_STRIDED, pull_hubs)                                     \
  X(STAGE_PUSH_BITS, PROGRAM_SPARSE_DENSE, push_bits)                                              \
  X(STAGE_FORWARD, PROGRAM_QUEUE_FORWARD, queue_forward)                                           \
  X(STAGE_STRIDED, PROGRAM_QUEUE_FORWARD_STRIDED, queue_forward_strided)                           \
  X(STAGE_SPLIT_LOW, PROGRAM_QUEUE_SPLIT_LOW, queue_split_low)                                     \
  X(STAGE_PUSH_HUBS, PROGRAM_QUEUE_FORWARD_STRIDED, push_hubs)                                     \
  X(STAGE_POPCOUNT, PROGRAM_POPCOUNT, popcount)

#define STAGE_NAME(stage, program, function) stage,
enum stage { STAGES(STAGE_NAME) STAGE_COUNT };
#undef STAGE_NAME

#define STAGE_BIT(stage) (1U << (stage))

/* The resident kernel has two more ways to push, which a level's record shows as stages. */
enum {
  BURST_BIT = STAGE_BIT(STAGE_COUNT),
  WINDOWS_BIT = STAGE_BIT(STAGE_COUNT + 1),
  BURST_STAGES = STAGE_BIT(STAGE_INIT) | STAGE_BIT(STAGE_FORWARD) | BURST_BIT,
};

static inline enum program program_of(enum stage stage) {
#define STAGE_PROGRAM(stage, program, function) program,
  static const enum program programs[] = {STAGES(STAGE_PROGRAM) PROGRAM_BURST, PROGRAM_WINDOWS};
#undef STAGE_PROGRAM
  return programs[stage];
}

enum { SCAN_BLOCK_WORDS = 1024 };

#define NO_DEPTH UINT32_MAX

/* How a vertex was reached. */
struct __attribute__((aligned(8))) visit {
  uint32_t depth;
  bit_id parent;
};

/* The vertices that a level found, and bounds on their out-degrees. */
struct tally {
  uint32_t found;
  uint32_t longest;
  uint64_t edges;
  uint64_t hub_edges; /* of the ids below `hub_ids` */
  uint32_t has_target;
};

/* Opens a rank's slot in the exchange. A slot of ids has overflowed if `found` is beyond it. */
struct __attribute__((aligned(128))) header {
  struct tally tally;
  uint32_t queue_len;
  uint32_t high_len;

  /* A burst runs many levels under one header. These cover all but its last. */
  uint32_t burst_levels;
  uint32_t burst_found;
  uint64_t burst_depth_sum;
  uint64_t burst_barriers[2];
};

/* What holds for a whole search. */
struct search {
  struct shard_view shard;
  struct filter filter;
  struct visit *visits; /* per local index */
  bit_id target;        /* the id that ends the search, or NO_VERTEX */
  bit_id hub_ids;
  bit_id heads_from;   /* a push tries the heads of the ids from here on before their rows */
  uint32_t hub_degree; /* longer rows go to the hub queue, in pieces of this length */
  uint32_t longest_pulled_row; /* a pull leaves a longer rest of a row to the hub queue */
  uint32_t queue_capacity;
  uint32_t hub_capacity;
  struct row_piece *hub_queue;
  uint16_t *word_counts; /* the frontier up to each word, within its scan block */
  uint32_t *block_totals;
};

/* The planner's choice for one level. */
struct choice {
  uint32_t stages;
  bit_id hub_limit; /* a pull looks only at ids below this, and a push only at the others */
  bool pulls;
  bool lists_ids; /* the result is a list, not a bitset */
  bool guessed;   /* each open vertex's visit already holds this depth and its first id */
};

struct level {
  struct choice choice;
  uint32_t depth; /* of the vertices that it finds */

  /* Bitsets over the whole graph. */
  const uint32_t *frontier;
  const uint32_t *reached; /* what a pull looks for */
  const uint32_t *visited; /* what it skips: the same, except in a plain one-hop step */
  uint32_t *claimed;       /* a push marks this in place; a pull writes `visited` and its finds */

  bit_id *queue;
  uint32_t queue_len;

  struct header *header;
  uint32_t *found_bits; /* this rank's slice, unless the level lists ids */
  bit_id *found_ids;
  uint32_t found_capacity;
};

/* Most searches are, and the resident kernel has a second form that counts on it. */
PORTABLE bool search_is_plain(const struct search *search) {
  const struct shard_view *shard = &search->shard;
  return !search->filter.stopped && !shard->by_source.kinds && !shard->by_destination.kinds &&
         shard->by_source.narrow_offsets && shard->by_destination.narrow_offsets;
}

PORTABLE bool level_runs(const struct level *level, enum stage stage) {
  return level->choice.stages & STAGE_BIT(stage);
}

/* The lowest id that a push expands, and the id below which a pull looks. */
PORTABLE bit_id push_floor(const struct level *level) {
  return level->choice.hub_limit;
}

PORTABLE bit_id pull_ceiling(const struct level *level) {
  return level->choice.hub_limit ? level->choice.hub_limit : NO_VERTEX;
}

PORTABLE bool is_pushed(const struct search *search, const struct level *level, bit_id id) {
  return id != NO_VERTEX && id >= push_floor(level) && !is_stopped(&search->filter, id);
}

/* The row that a push expands for a frontier vertex. */
PORTABLE struct arc_range pushed_row(const struct search *search, const struct level *level,
                                     bit_id id) {
  struct arc_range none = {0, 0};
  return is_pushed(search, level, id) ? rows_at(&search->shard.by_source, id) : none;
}

PORTABLE uint32_t expanding_word(const struct search *search, const struct level *level,
                                 uint32_t word) {
  return level->reached[word] & ~optional_word(search->filter.stopped, word);
}

PORTABLE bool is_expanding(const struct search *search, const struct level *level, bit_id id) {
  return expanding_word(search, level, id >> 5) & bit_of(id);
}

PORTABLE void record_visit(const struct search *search, const struct level *level,
                           local_index local, bit_id parent) {
  struct visit visit = {level->depth, parent};
  search->visits[local] = visit;
}

/* The own vertices of a local word that a pull has to try. */
PORTABLE uint32_t unvisited_bits(const struct search *search, uint32_t visited,
                                 uint32_t local_word) {
  return ~visited & bits_below(search->shard.layout.owned, local_word);
}

PORTABLE void tally_degree(struct tally *tally, bool is_hub, uint32_t vertices, uint32_t bound) {
  uint64_t edges = (uint64_t)vertices * bound;
  tally->longest = max_u32(tally->longest, bound);
  tally->edges += edges;
  tally->hub_edges += is_hub ? edges : 0;
}

/* All but the count, which a list's cursor keeps. */
PORTABLE void tally_edges_of(const struct search *search, struct tally *tally, bit_id id) {
  tally->has_target |= id == search->target;
  tally_degree(tally, id < search->hub_ids, 1, degree_bound(&search->shard, id));
}

PORTABLE void tally_word(const struct search *search, struct tally *tally, uint32_t word,
                         uint32_t bits) {
  tally->found += count_bits(bits);
  tally->has_target |= word == search->target >> 5 && (bits & bit_of(search->target));
  if (word * 32 < EXACT_DEGREE_IDS)
    for (; bits; bits &= bits - 1)
      tally_edges_of(search, tally, word * 32 + lowest_bit(bits));
  else if (bits)
    tally_degree(tally, word * 32 < search->hub_ids, count_bits(bits),
                 degree_bound(&search->shard, word * 32));
}

PORTABLE void tally_merge(struct tally *into, const struct tally *other) {
  into->found += other->found;
  into->longest = max_u32(into->longest, other->longest);
  into->edges += other->edges;
  into->hub_edges += other->hub_edges;
  into->has_target |= other->has_target;
}

PORTABLE void tally_publish(struct tally *shared, const struct tally *tally) {
  if (tally->found)
    atomic_add_u32(&shared->found, tally->found);
  if (tally->edges) {
    atomic_raise_u32(&shared->longest, tally->longest);
    atomic_add_u64(&shared->edges, tally->edges);
  }
  if (tally->hub_edges)
    atomic_add_u64(&shared->hub_edges, tally->hub_edges);
  if (tally->has_target)
    atomic_or_u32(&shared->has_target, 1);
}

/* A pull's last step for each own word. */
PORTABLE void finish_pulled_word(const struct search *search, const struct level *level,
                                 struct tally *tally, uint32_t local_word, uint32_t visited,
                                 uint32_t found) {
  uint32_t word = own_word(&search->shard.layout, local_word);
  level->found_bits[local_word] = found;
  level->claimed[word] = visited | found;
  tally_word(search, tally, word, found);
}

/* The first expanding, allowed id below the pull's ceiling in a stretch of by-destination arcs. */
PORTABLE bit_id parent_in_arcs(const struct search *search, const struct level *level,
                               uint64_t begin, uint64_t end) {
  const struct rows *rows = &search->shard.by_destination;
  bit_id ceiling = pull_ceiling(level);
  for (uint64_t arc = begin; arc < end && rows->ids[arc] < ceiling; arc++)
    if (is_expanding(search, level, rows->ids[arc]) &&
        arc_allowed(rows, arc, search->filter.allow_mask))
      return rows->ids[arc];
  return NO_VERTEX;
}

PORTABLE bit_id parent_in_row(const struct search *search, const struct level *level,
                              local_index local) {
  struct arc_range row = rows_at(&search->shard.by_destination, local);
  return parent_in_arcs(search, level, row.begin, row.begin + row.length);
}

PORTABLE bit_id parent_in_matrix(const struct search *search, const struct level *level,
                                 local_index local) {
  uint32_t words = search->shard.layout.words;
  const uint32_t *predecessors = search->shard.matrix + (uint64_t)local * words;
  for (uint32_t word = 0; word < words; word++) {
    uint32_t hits = predecessors[word] & expanding_word(search, level, word);
    if (hits)
      return word * 32 + lowest_bit(hits);
  }
  return NO_VERTEX;
}

/* The vertices of an own word that one word of the visited set reaches, by four table entries. */
PORTABLE uint32_t reached_by_table(const struct search *search, const struct level *level,
                                   uint32_t word, uint32_t local_word) {
  const struct shard_view *shard = &search->shard;
  uint32_t reached = 0;
  uint64_t tile = (uint64_t)word * 4;
  for (uint32_t bits = expanding_word(search, level, word); bits; bits >>= 8)
    reached |= shard->table[table_place(&shard->layout, tile++, bits & 255, local_word)];
  return reached;
}

/* Writes one frontier word's ids from `place` on. Those past the capacity are dropped, so the
 * planner builds a queue only for a frontier that fits. */
PORTABLE void write_queue_ids(const struct search *search, const struct level *level, uint32_t word,
                              uint32_t bits, uint32_t place) {
  for (; bits && place < search->queue_capacity; bits &= bits - 1)
    level->queue[place++] = word * 32 + lowest_bit(bits);
}

/* The same for the sorted queue; `block_start` counts the frontier before the word's scan block. */
PORTABLE void write_sorted_queue_ids(const struct search *search, const struct level *level,
                                     uint32_t word, uint32_t block_start) {
  uint32_t bits = level->frontier[word];
  uint32_t end = block_start + search->word_counts[word];
  write_queue_ids(search, level, word, bits, end - count_bits(bits));
  if (word + 1 == search->shard.layout.words)
    level->header->queue_len = end;
}

PORTABLE uint32_t frontier_before_block(const struct search *search, uint32_t block) {
  uint32_t total = 0;
  for (uint32_t earlier = 0; earlier < block; earlier++)
    total += search->block_totals[earlier];
  return total;
}

PORTABLE uint32_t scan_blocks(const struct layout *layout) {
  return (uint32_t)divide_up(layout->words, SCAN_BLOCK_WORDS);
}

/* How many of `count` pieces have room, from this ticket on. The taker does the rest itself. */
PORTABLE uint32_t pieces_with_room(const struct search *search, uint32_t ticket, uint32_t count) {
  return min_u32(count, search->hub_capacity - min_u32(ticket, search->hub_capacity));
}
