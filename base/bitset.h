/* Packed bitsets: item i is bit i % 32 of word i / 32. */
#pragma once

#include "base/portable.h"

PORTABLE uint32_t bit_of(uint64_t item) {
  return 1U << (item & 31);
}

PORTABLE bool bitset_has(const uint32_t *words, uint64_t item) {
  return (words[item >> 5] >> (item & 31)) & 1;
}

/* NULL stands for an empty set, here and in the next. */
PORTABLE bool optional_has(const uint32_t *words, uint64_t item) {
  return words && bitset_has(words, item);
}

PORTABLE uint32_t optional_word(const uint32_t *words, uint64_t index) {
  return words ? words[index] : 0;
}

PORTABLE void bitset_add(uint32_t *words, uint64_t item) {
  words[item >> 5] |= bit_of(item);
}

PORTABLE uint64_t bitset_words(uint64_t items) {
  return divide_up(items, 32);
}

/* The bits of word `index` that stand for items below `items`. */
PORTABLE uint32_t bits_below(uint64_t items, uint64_t index) {
  if (items >= (index + 1) * 32)
    return UINT32_MAX;
  return items > index * 32 ? bit_of(items) - 1 : 0;
}

PORTABLE uint32_t count_bits(uint32_t word) {
  return GPU_OR_CPU((uint32_t)__popc(word), (uint32_t)__builtin_popcount(word));
}

/* The word must not be zero. */
PORTABLE uint32_t lowest_bit(uint32_t word) {
  return GPU_OR_CPU((uint32_t)__ffs((int)word) - 1, (uint32_t)__builtin_ctz(word));
}

/* How many bits it takes to write the value. */
PORTABLE uint32_t bit_width(uint64_t value) {
  return GPU_OR_CPU(64 - (uint32_t)__clzll((long long)value),
                    value ? 64 - (uint32_t)__builtin_clzll(value) : 0);
}
