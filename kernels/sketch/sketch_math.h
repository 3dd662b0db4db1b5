/* The arithmetic of a DynamicDemiLog sketch, once for both back ends and the host.
 *
 * A k-mer's hash picks a bucket and gives a 16-bit score, which is higher for a smaller hash. A
 * sketch is the highest score of each bucket, or 0. cuDDL and BBTools differ in the hash, in the
 * letters that break a k-mer, and in the rarest scores. */
#pragma once

#include "base/bitset.h"

struct sketch_scheme {
  uint32_t k;
  uint32_t buckets; /* a power of two */
  uint32_t exponent_bits;
  bool bbtools;
  uint32_t seed;
};

enum { CUDDL_SEED = 42, BBTOOLS_SEED = 12345, LONGEST_KMER = 31 };

/* Stands between two records. No k-mer of either scheme holds it. */
enum { RECORD_BREAK = 0xFF };

PORTABLE uint64_t kmer_mask(uint32_t k) {
  return (1ULL << (2 * k)) - 1;
}

/* A = 0, C = 1, T = 2, G = 3, in either case. */
PORTABLE uint32_t base_code(uint8_t letter) {
  return (letter >> 1) & 3U;
}

/* Beside their code and their case, A, C and G have the same bits. */
PORTABLE bool is_acgt(uint8_t letter) {
  return (letter & 0xD9) == ((letter & 6) == ('T' & 6) ? 'T' & 0xD9 : 'A');
}

/* The codes of four letters that were loaded as one little-endian word, the first highest. */
PORTABLE uint32_t pack_four(uint32_t letters) {
  return ((letters >> 1) & 0x03030303U) * 0x40100401U >> 24;
}

/* Of 32 bases. */
PORTABLE uint64_t reverse_complement(uint64_t bases) {
#ifdef __CUDA_ARCH__
  bases = __brevll(bases);
  bases = (bases & 0x5555555555555555ULL) << 1 | ((bases >> 1) & 0x5555555555555555ULL);
#else
  bases = __builtin_bswap64(bases);
  bases = (bases & 0x0F0F0F0F0F0F0F0FULL) << 4 | ((bases >> 4) & 0x0F0F0F0F0F0F0F0FULL);
  bases = (bases & 0x3333333333333333ULL) << 2 | ((bases >> 2) & 0x3333333333333333ULL);
#endif
  return bases ^ 0xAAAAAAAAAAAAAAAAULL;
}

PORTABLE uint64_t canonical_word(uint64_t forward, uint32_t k) {
  return max_u64(forward, reverse_complement(forward) >> (64 - 2 * k));
}

/* The canonical word of k letters. */
PORTABLE uint64_t word_of_letters(const uint8_t *letters, uint32_t k) {
  uint64_t forward = 0;
  for (uint32_t i = 0; i < k; i++)
    forward = forward << 2 | base_code(letters[i]);
  return canonical_word(forward, k);
}

/* BBTools tests one bit of each letter but the first. Reads 32 letters, as one vector. */
PORTABLE bool letters_count(const struct sketch_scheme *scheme, const uint8_t *letters) {
  uint8_t k = (uint8_t)scheme->k;
  uint8_t breaks = letters[0] == RECORD_BREAK;
  if (scheme->bbtools) {
    for (uint8_t i = 0; i <= (uint8_t)LONGEST_KMER; i++)
      breaks |= (uint8_t)((i > 0) & (i < k) & (letters[i] >> 3));
  } else {
    for (uint8_t i = 0; i <= (uint8_t)LONGEST_KMER; i++)
      breaks |= (uint8_t)((i < k) & !is_acgt(letters[i]));
  }
  return !breaks;
}

/* The hash but for cuDDL's last step, which leaves the top 31 bits as they are. */
PORTABLE uint64_t rough_hash(bool bbtools, uint64_t seed, uint64_t word) {
  uint64_t x = word ^ seed;
  if (bbtools) {
    x = x * ((1U << 21) - 1) - 1;
    x = (x ^ (x >> 24)) * 265;
    x = (x ^ (x >> 14)) * 21;
    return (x ^ (x >> 28)) * ((1U << 31) + 1);
  }
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ULL;
  return (x ^ (x >> 27)) * 0x94D049BB133111EBULL;
}

PORTABLE uint64_t word_hash(const struct sketch_scheme *scheme, uint64_t word) {
  uint64_t x = rough_hash(scheme->bbtools, scheme->seed, word);
  return scheme->bbtools ? x : x ^ (x >> 31);
}

PORTABLE uint32_t hash_bucket(const struct sketch_scheme *scheme, uint64_t hash) {
  return (uint32_t)hash & (scheme->buckets - 1);
}

PORTABLE uint32_t hash_score(const struct sketch_scheme *scheme, uint64_t hash) {
  uint32_t fraction_bits = 16 - scheme->exponent_bits;
  uint32_t top_tier = (1U << scheme->exponent_bits) - 1;
  uint32_t zeros = 64 - bit_width(hash);
  uint32_t tier =
      scheme->bbtools ? zeros & top_tier : min_u32(zeros, min_u32(63 - fraction_bits, top_tier));
  uint32_t fraction = ~(uint32_t)(hash >> ((63 - fraction_bits - tier) & 63));
  return max_u32(1, tier << fraction_bits | (fraction & ((1U << fraction_bits) - 1)));
}

PORTABLE uint16_t lowest_score(const struct sketch_scheme *scheme, const uint16_t *scores) {
  uint16_t lowest = UINT16_MAX;
  for (uint32_t bucket = 0; bucket < scheme->buckets; bucket++)
    lowest = scores[bucket] < lowest ? scores[bucket] : lowest;
  return lowest;
}

/* cuDDL's estimate of the distinct k-mers, from the middle hash that each score stands for. */
PORTABLE double estimate_cardinality(const struct sketch_scheme *scheme, const uint16_t *scores) {
  uint32_t fraction_bits = 16 - scheme->exponent_bits;
  uint32_t empty = 0;
  double hashes = 0;
  for (uint32_t bucket = 0; bucket < scheme->buckets; bucket++) {
    uint32_t fraction = scores[bucket] & ((1U << fraction_bits) - 1);
    double middle = (2U << fraction_bits) - fraction - 0.5;
    empty += !scores[bucket];
    hashes += scores[bucket] ? middle / (double)(1ULL << (scores[bucket] >> fraction_bits)) : 0;
  }
  double buckets = scheme->buckets;
  return buckets * (buckets - empty) / (empty + hashes / (2U << fraction_bits));
}

/* A ceiling bounds the top half of a rough hash, so it is odd. Every hash that scores `score` or
 * more is under this one. Scores stop following the hash only where its top half is zero. */
PORTABLE uint32_t ceiling_of_score(const struct sketch_scheme *scheme, uint32_t score) {
  uint32_t fraction_bits = 16 - scheme->exponent_bits;
  uint32_t tier = score >> fraction_bits;
  if (score <= 1 || tier >= 32)
    return score <= 1 ? UINT32_MAX : 1;
  uint64_t past = (2ULL << fraction_bits) - (score & ((1U << fraction_bits) - 1));
  return (uint32_t)(((past << (63 - fraction_bits - tier)) - 1) >> 32) | 1;
}

/* Lets about 14 k-mers into each bucket, which seldom leaves one empty. */
PORTABLE uint32_t ceiling_of_length(const struct sketch_scheme *scheme, uint32_t length) {
  return (uint32_t)min_u64(((uint64_t)scheme->buckets * 14 << 32) / max_u32(length, 1),
                           UINT32_MAX) |
         1;
}
