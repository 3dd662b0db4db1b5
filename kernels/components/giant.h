/* The levels of the search that grows the giant, which is a bitset by id that all ranks hold. */
#pragma once

#include "kernels/components/forest.h"
#include "kernels/shard/numbered_set.h"

/* A rank's slot has this, then the bits that it found, and then, for each run of their words, the
 * first number of the ids that are left. So when the search stops, those are numbered already. */
struct level_header {
  uint64_t arcs;     /* about as many leave the found */
  uint32_t left;     /* padding too */
  uint32_t was_left; /* at the latest level, once the others are cleared */
};

enum { HEADER_WORDS = sizeof(struct level_header) / sizeof(uint32_t) };

struct giant_level {
  struct shard_view shard;
  struct filter filter;
  uint32_t *giant;
  uint32_t *slots;
};

PORTABLE uint64_t level_slot_words(const struct layout *layout) {
  return HEADER_WORDS + layout->slice_words + layout->slice_words / ENTRIES_PER_RUN;
}

PORTABLE struct level_header *header_of(const struct giant_level *level, uint32_t rank) {
  return (struct level_header *)(level->slots + rank * level_slot_words(&level->shard.layout));
}

PORTABLE uint32_t *found_by(const struct giant_level *level, uint32_t rank) {
  return (uint32_t *)(header_of(level, rank) + 1);
}

/* Per word: readies the first push. */
struct sow_giant_args {
  struct giant_level level;
  bit_id seed;
  bit_id *frontier;
};

OPERATION(sow_giant, word) {
  const struct layout *layout = &args->level.shard.layout;
  args->level.giant[word] = word == args->seed >> 5 ? bit_of(args->seed) : 0;
  if (word < level_slot_words(layout))
    args->level.slots[layout->rank * level_slot_words(layout) + word] = 0;
  if (word == 0)
    *args->frontier = args->seed;
}

/* Per vertex of the frontier, when none is found yet. */
struct push_giant_args {
  struct giant_level level;
  const bit_id *frontier;
  struct piece_queue queue;
};

PORTABLE struct arc_range push_giant_row(const struct push_giant_args *args, uint32_t i) {
  return expanded_row(&args->level.shard.by_source, &args->level.filter, args->frontier[i]);
}

ROW_OPERATION(push_giant, item, row) {
  const struct giant_level *level = &args->level;
  uint32_t *found = found_by(level, level->shard.layout.rank);
  (void)item;
  for (uint32_t i = first; i < row.length; i += step) {
    bit_id id = entered_id(&level->shard.by_source, row.begin + i, &level->filter);
    if (id != NO_VERTEX && !bitset_has(level->giant, id))
      atomic_or_u32(&found[own_local(&level->shard.layout, id) >> 5], bit_of(id));
  }
}

/* It may miss one, as the giant need not be a whole component. */
PORTABLE bool has_arc_from_giant(const struct giant_level *level, local_index local) {
  const struct rows *rows = &level->shard.by_destination;
  struct arc_range row = rows_at(rows, local);
  for (uint32_t i = 0; i < min_u32(row.length, 2 * PROBED_ARCS); i++) {
    bit_id id = allowed_id(rows, row.begin + i, level->filter.allow_mask);
    if (id != NO_VERTEX && bitset_has(level->giant, id))
      return true;
  }
  return false;
}

/* Per item of bit_items, for the rank's slice. */
struct pull_giant_args {
  struct giant_level level;
};

OPERATION(pull_giant, item) {
  const struct giant_level *level = &args->level;
  uint32_t word = word_of_item(item);
  uint32_t by_id = own_word(&level->shard.layout, word);
  uint32_t closed = level->giant[by_id] | optional_word(level->filter.avoided, by_id);
  uint32_t found = 0;
  for (uint32_t bits = bits_of_item(&level->shard.layout, item) & ~closed; bits; bits &= bits - 1)
    if (has_arc_from_giant(level, word << 5 | lowest_bit(bits)))
      found |= bits & -bits;
  found_by(level, level->shard.layout.rank)[word] = join_bits(found);
}

/* Per run of the rank's words: completes its slot. */
struct tally_level_args {
  struct giant_level level;
};

OPERATION(tally_level, run) {
  const struct giant_level *level = &args->level;
  const struct layout *layout = &level->shard.layout;
  uint32_t *found = found_by(level, layout->rank);
  uint32_t left = 0;
  uint64_t arcs = 0;
  for (uint32_t i = 0; i < ENTRIES_PER_RUN; i++) {
    uint32_t word = (uint32_t)run * ENTRIES_PER_RUN + i;
    uint32_t by_id = own_word(layout, word);
    left += count_bits(~(level->giant[by_id] | found[word]));
    arcs += (uint64_t)count_bits(found[word]) * degree_bound(&level->shard, by_id << 5);
  }
  atomic_add_u64(&header_of(level, layout->rank)->arcs, arcs);
  found[layout->slice_words + run] = atomic_add_u32(&header_of(level, layout->rank)->left, left);
}

/* Per word, once the slots are gathered. Clears the headers for the next level. */
struct admit_found_args {
  struct giant_level level;
  struct row_index *frontier;
  struct level_header *headers; /* staging memory */
};

OPERATION(admit_found, item) {
  const struct giant_level *level = &args->level;
  const struct layout *layout = &level->shard.layout;
  uint32_t rank = (uint32_t)item / layout->slice_words;
  uint32_t word = (uint32_t)item % layout->slice_words;
  uint32_t bits = found_by(level, rank)[word];
  args->frontier[item].present = bits;
  if (bits)
    level->giant[word_of_rank(layout, rank, word)] |= bits;
  if (word > 0)
    return;
  args->headers[rank] = *header_of(level, rank);
  header_of(level, rank)->was_left = header_of(level, rank)->left;
  header_of(level, rank)->arcs = header_of(level, rank)->left = 0;
}

/* Per run of words, after the last level: makes the set of the ids that are left, as nodes from 1
 * on, and lists them. Its words without a member stay undefined. */
struct number_rest_args {
  struct giant_level level;
  struct row_index *words;
  bit_id *ids;
};

OPERATION(number_rest, item) {
  const struct giant_level *level = &args->level;
  const struct layout *layout = &level->shard.layout;
  uint32_t rank = (uint32_t)item * ENTRIES_PER_RUN / layout->slice_words;
  uint32_t first = (uint32_t)item * ENTRIES_PER_RUN % layout->slice_words;
  uint32_t number = 1 + found_by(level, rank)[layout->slice_words + first / ENTRIES_PER_RUN];
  for (uint32_t earlier = 0; earlier < rank; earlier++)
    number += header_of(level, earlier)->was_left;
  uint32_t left[ENTRIES_PER_RUN];
  for (uint32_t i = 0; i < ENTRIES_PER_RUN; i++)
    left[i] = ~level->giant[word_of_rank(layout, rank, first + i)];
  for (uint32_t i = 0; i < ENTRIES_PER_RUN; i++) {
    struct row_index index = {left[i], number};
    if (left[i])
      args->words[item * ENTRIES_PER_RUN + i] = index;
    for (uint32_t bits = left[i]; bits; bits &= bits - 1)
      args->ids[number++ - 1] = word_of_rank(layout, rank, first + i) << 5 | lowest_bit(bits);
  }
}

/* Per own vertex, after that. */
struct number_own_args {
  struct numbered_set set;
  const uint32_t *giant;
  uint32_t *nodes;
};

OPERATION(number_own, local) {
  bit_id id = own_id(&args->set.layout, (local_index)local);
  args->nodes[local] = bitset_has(args->giant, id) ? 0 : member_number(&args->set, id);
}
