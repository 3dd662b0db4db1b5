/* A set of ids whose members are numbered, in no fixed order. Its words lie rank by rank, so that
 * an all-gather completes a set of which each rank has made its own slice. */
#pragma once

#include "kernels/device/operations.h"
#include "kernels/shard/transpose.h"

struct numbered_set {
  struct layout layout;
  struct row_index *words;
};

PORTABLE uint32_t word_of_entry(const struct layout *layout, uint64_t entry) {
  return word_of_rank(layout, (uint32_t)entry / layout->slice_words,
                      (uint32_t)entry % layout->slice_words);
}

PORTABLE struct row_index *word_of_member(const struct numbered_set *set, bit_id id) {
  uint32_t word = id >> 5;
  uint32_t hands = set->layout.word_step;
  return &set->words[hands == 1 ? word : word % hands * set->layout.slice_words + word / hands];
}

PORTABLE void add_member(const struct numbered_set *set, bit_id id) {
  uint32_t *present = &word_of_member(set, id)->present;
  if (!(*present & bit_of(id)))
    atomic_or_u32(present, bit_of(id));
}

/* NO_VERTEX has the number 0, which its users keep free. */
PORTABLE uint32_t member_number(const struct numbered_set *set, bit_id id) {
  return id == NO_VERTEX ? 0 : indexed_row(*word_of_member(set, id), id);
}

/* Per id of a list. */
struct add_ids_args {
  struct numbered_set set;
  const bit_id *ids;
  const bool *chosen; /* optional */
};

OPERATION(add_ids, i) {
  if ((!args->chosen || args->chosen[i]) && args->ids[i] != NO_VERTEX)
    add_member(&args->set, args->ids[i]);
}

/* Per run of words. */
struct number_members_args {
  struct row_index *words;
  uint32_t *next; /* the first number that is free; another for each so many runs */
  uint32_t runs_per_count;
};

OPERATION(number_members, run) {
  struct row_index *words = args->words + run * ENTRIES_PER_RUN;
  uint32_t members = 0;
  for (uint32_t i = 0; i < ENTRIES_PER_RUN; i++)
    members += count_bits(words[i].present);
  uint32_t number =
      members ? atomic_add_u32(args->next + (uint32_t)run / args->runs_per_count, members) : 0;
  for (uint32_t i = 0; members && i < ENTRIES_PER_RUN; number += count_bits(words[i++].present))
    words[i].before = number;
}

/* Per word: lists the members with `count` numbers from `first` on. */
struct list_numbered_args {
  struct numbered_set set;
  uint32_t first_word;
  uint32_t first;
  uint32_t count;
  bit_id *ids;
};

OPERATION(list_numbered, i) {
  uint32_t word = args->first_word + (uint32_t)i;
  struct row_index index = args->set.words[word];
  uint32_t place = index.before - args->first;
  if (!index.present || min_u32(place, place + 31) >= args->count + 31ULL)
    return;
  bit_id first = word_of_entry(&args->set.layout, word) << 5;
  for (uint32_t bits = index.present; bits; bits &= bits - 1, place++)
    if (place < args->count)
      args->ids[place] = first | lowest_bit(bits);
}

/* Per member of a list. */
struct number_ids_args {
  struct numbered_set set;
  const bit_id *ids;
  uint32_t *numbers; /* may be the ids */
};

OPERATION(number_ids, i) {
  args->numbers[i] = member_number(&args->set, args->ids[i]);
}

/* An operation that makes a bitset has an item for each word on the CPU, but for each bit on a GPU,
 * where a warp then joins its bits. */
static inline uint64_t bit_items(const struct device *device, uint64_t words) {
  return device->is_gpu ? 32 * words : words;
}

PORTABLE uint32_t word_of_item(uint64_t item) {
  return (uint32_t)GPU_OR_CPU(item >> 5, item);
}

/* The item's own vertices. */
PORTABLE uint32_t bits_of_item(const struct layout *layout, uint64_t item) {
  return bits_below(layout->owned, word_of_item(item)) & GPU_OR_CPU(bit_of(item), UINT32_MAX);
}

PORTABLE uint32_t join_bits(uint32_t bits) {
  return GPU_OR_CPU(__ballot_sync(UINT32_MAX, bits), bits);
}
