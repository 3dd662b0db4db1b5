/* The distinct ids of a list, numbered in ascending order. A rank asks its peers about each id
 * once, however many of its vertices want the answer. */
#pragma once

#include "base/bitset.h"
#include "kernels/device/operations.h"
#include "kernels/shard/edges.h"

enum { SET_BLOCK_WORDS = 4 };

struct id_set {
  uint32_t *bits;
  uint64_t *before; /* per block of words and past the last: the members before it */
};

PORTABLE void id_set_add(const struct id_set *set, bit_id id) {
  if (!bitset_has(set->bits, id))
    atomic_or_u32(&set->bits[id >> 5], bit_of(id));
}

/* How many members are lower. */
PORTABLE uint32_t id_set_number(const struct id_set *set, bit_id id) {
  uint32_t word = id >> 5;
  uint32_t number = (uint32_t)set->before[word / SET_BLOCK_WORDS];
  for (uint32_t earlier = word - word % SET_BLOCK_WORDS; earlier < word; earlier++)
    number += count_bits(set->bits[earlier]);
  return number + count_bits(set->bits[word] & (bit_of(id) - 1));
}

/* Per id of the list. */
struct add_members_args {
  struct id_set set;
  const bit_id *ids;
  const bool *chosen; /* optional */
};

OPERATION(add_members, i) {
  if (!args->chosen || args->chosen[i])
    id_set_add(&args->set, args->ids[i]);
}

/* Per block, before the scan. */
struct count_members_args {
  struct id_set set;
};

OPERATION(count_members, block) {
  uint32_t members = 0;
  for (uint64_t word = block * SET_BLOCK_WORDS; word < (block + 1) * SET_BLOCK_WORDS; word++)
    members += count_bits(args->set.bits[word]);
  args->set.before[block] = members;
}

/* Per word. */
struct list_members_args {
  struct id_set set;
  bit_id *members;
};

OPERATION(list_members, word) {
  uint32_t bits = args->set.bits[word];
  bit_id first = (bit_id)word << 5;
  for (uint32_t number = bits ? id_set_number(&args->set, first) : 0; bits; bits &= bits - 1)
    args->members[number++] = first | lowest_bit(bits);
}

/* Per id of the list: puts its answer in its place. One that stays the same is chosen no more. */
struct take_answers_args {
  struct id_set set;
  bit_id *ids;
  bool *chosen;            /* optional */
  const uint32_t *answers; /* per member; NULL for the members' numbers */
};

OPERATION(take_answers, i) {
  if (args->chosen && !args->chosen[i])
    return;
  uint32_t number = id_set_number(&args->set, args->ids[i]);
  uint32_t answer = args->answers ? args->answers[number] : number;
  if (args->chosen)
    args->chosen[i] = answer != args->ids[i];
  args->ids[i] = answer;
}
