/* Exact blacklist lookup by three filters, of which the last is sharded by bucket. */
#pragma once

#include "kernels/sketch/sketch_math.h"

/* All zeros for no blacklist. */
struct blacklist {
  const uint64_t *fingerprints; /* a mask for every bucket */
  const uint32_t *presence;     /* a bitset over all keys */
  uint32_t presence_bits;       /* the logarithm of its size */

  uint32_t first_bucket; /* the keys of these buckets are here */
  uint32_t buckets;
  const uint64_t *offsets; /* buckets + 1 */
  const uint64_t *keys;    /* ascending within a bucket */
};

enum kmer_status { KMER_CLEAN, KMER_BANNED, KMER_SUSPECT };

PORTABLE uint64_t fingerprint_of(uint64_t hash) {
  return 1ULL << ((hash >> 13) & 63);
}

PORTABLE uint64_t presence_slot(uint64_t word, uint32_t presence_bits) {
  return (word * 0x9E3779B97F4A7C15ULL) >> (64 - presence_bits);
}

/* A suspect has passed both small filters, and its bucket's keys are on another rank. */
PORTABLE enum kmer_status blacklist_judge(const struct blacklist *list, uint64_t word,
                                          uint64_t hash, uint32_t bucket) {
  if (!list->fingerprints || !(list->fingerprints[bucket] & fingerprint_of(hash)) ||
      !bitset_has(list->presence, presence_slot(word, list->presence_bits)))
    return KMER_CLEAN;
  uint32_t own = bucket - list->first_bucket;
  if (own >= list->buckets)
    return KMER_SUSPECT;
  const uint64_t *keys = list->keys + list->offsets[own];
  uint64_t count = list->offsets[own + 1] - list->offsets[own];
  uint64_t place = lower_bound_u64(keys, count, word);
  return place < count && keys[place] == word ? KMER_BANNED : KMER_CLEAN;
}
