/* Text to be sketched, and what both back ends do with a window of it.
 *
 * The hot loop hashes every window, whatever its letters, and only asks whether the hash is under
 * a ceiling. Under one window in a hundred is, and gets the exact treatment of `offer_window`. The
 * first pass guesses the ceiling from the segment's length. If a bucket's score then shows that a
 * hash above the guess could have won, as with repeats, a second pass guesses higher, and a third
 * takes its ceiling from the lowest score. */
#pragma once

#include "base/atomic.h"
#include "kernels/sketch/blacklist.h"

enum {
  SEGMENT_ALIGNMENT = 32,
  TEXT_SLACK = 4096, /* readable bytes after the last segment */
};

/* Letters that make one sketch. */
struct segment {
  uint64_t start;
  uint32_t length;
  uint32_t least_score; /* of the sketch that it adds to, so that lower ones may be missed */
};

/* All arrays are on the device. */
struct sketch_batch {
  struct sketch_scheme scheme;
  struct blacklist blacklist;
  const uint8_t *text;
  uint64_t text_bytes;
  const struct segment *segments;
  uint32_t segment_count;
  uint32_t longest;   /* segment */
  uint32_t *ceilings; /* scratch, one per segment */

  uint32_t *scores;  /* a row of buckets per segment */
  uint64_t *winners; /* optional, likewise: the complement of the least word with that score */
  uint32_t
      *suspects; /* if the blacklist is sharded: a bitset of the windows that await a verdict */
};

enum sketch_pass { PASS_GUESS, PASS_WIDER, PASS_REST, PASS_WINNERS };

/* The second guess is this much higher. It covers text of which a tenth is distinct. */
enum { WIDENING = 8 };

/* Zero if the pass can skip this segment. */
PORTABLE uint32_t pass_ceiling(const struct sketch_batch *batch, enum sketch_pass pass,
                               uint32_t segment) {
  struct segment letters = batch->segments[segment];
  uint32_t needed = ceiling_of_score(&batch->scheme, letters.least_score);
  uint32_t guess = ceiling_of_length(&batch->scheme, letters.length);
  uint32_t wider = (uint32_t)min_u64((uint64_t)guess * WIDENING + 1, UINT32_MAX);
  if (pass == PASS_GUESS)
    return min_u32(needed, guess);
  needed = min_u32(needed, batch->ceilings[segment]);
  if (pass == PASS_WIDER)
    return needed > guess ? min_u32(needed, wider) : 0;
  return pass == PASS_WINNERS || needed > wider ? needed : 0;
}

/* The k-mer at base `offset`, below 32, of the 64 bases in `head` and `tail`. */
PORTABLE uint64_t forward_word(uint64_t head, uint64_t tail, uint32_t offset, uint32_t k) {
  return (head << (2 * offset) | tail >> 1 >> (63 - 2 * offset)) >> (64 - 2 * k);
}

PORTABLE void offer_window(const struct sketch_batch *batch, enum sketch_pass pass,
                           uint32_t segment, uint32_t position, uint64_t forward) {
  const struct sketch_scheme *scheme = &batch->scheme;
  struct segment letters = batch->segments[segment];
  uint64_t word = canonical_word(forward, scheme->k);
  uint64_t hash = word_hash(scheme, word);
  uint32_t bucket = hash_bucket(scheme, hash);
  uint32_t score = hash_score(scheme, hash);
  uint64_t cell = (uint64_t)segment * scheme->buckets + bucket;
  uint32_t best = atomic_read_u32(&batch->scores[cell]);
  uint64_t place = letters.start + position;
  if ((pass == PASS_WINNERS ? score != best : score <= best) ||
      position + scheme->k > letters.length || !letters_count(scheme, batch->text + place))
    return;

  enum kmer_status verdict = blacklist_judge(&batch->blacklist, word, hash, bucket);
  if (verdict == KMER_SUSPECT)
    atomic_or_u32(&batch->suspects[place / 32], bit_of(place));
  else if (verdict == KMER_CLEAN && pass == PASS_WINNERS)
    atomic_max_u64(&batch->winners[cell], ~word);
  else if (verdict == KMER_CLEAN)
    atomic_raise_u32(&batch->scores[cell], score);
}
