/* Sketching, as sketch_batch.h describes. Letters are packed into cells of 32 bases, and the lanes
 * of a vector take the same window of neighbouring cells. */
#include <string.h>

#include "base/vectorised.h"
#include "kernels/sketch/genome.h"

enum { CELL_BASES = 32, BLOCK_CELLS = 64, BLOCK_BASES = CELL_BASES * BLOCK_CELLS };
enum { PART_BASES = 64 * BLOCK_BASES };

struct block {
  _Alignas(64) uint64_t bases[BLOCK_CELLS + 1];
  _Alignas(64) uint64_t opposite[BLOCK_CELLS + 1]; /* reverse complements */
  _Alignas(64) uint64_t passed[BLOCK_CELLS];       /* a bit for each window under the ceiling */
};

static inline void pack_block(const uint8_t *letters, struct block *block) {
  uint8_t codes[sizeof block->bases];
  for (size_t i = 0; i < sizeof codes; i++) {
    uint32_t four;
    memcpy(&four, letters + sizeof four * i, sizeof four);
    codes[i] = (uint8_t)pack_four(four);
  }
  memcpy(block->bases, codes, sizeof codes);
  for (size_t cell = 0; cell <= BLOCK_CELLS; cell++) {
    block->bases[cell] = __builtin_bswap64(block->bases[cell]);
    block->opposite[cell] = reverse_complement(block->bases[cell]);
  }
}

static inline uint64_t bits_from(uint64_t high, uint64_t low, uint32_t shift) {
  return high << 1 << (63 - shift) | low >> shift;
}

/* The maximum is signed, as AVX2 has no other. The ceiling is tested by the sign of a difference,
 * as a condition there keeps GCC from vectorising. */
static inline void screen_block(struct block *block, bool bbtools, uint64_t seed, uint32_t k,
                                uint32_t ceiling) {
  uint64_t mask = kmer_mask(k);
  uint32_t unused = 66 - 2 * k; /* bits after the last window */
#pragma omp simd
  for (size_t cell = 0; cell < BLOCK_CELLS; cell++) {
    uint64_t high = block->bases[cell] >> 1 >> (unused - 1);
    uint64_t low =
        block->bases[cell] << (64 - unused) | block->bases[cell + 1] >> 1 >> (unused - 1);
    uint64_t passed = 0;
#pragma GCC unroll 32
    for (uint32_t shift = 0; shift < 2 * CELL_BASES; shift += 2) {
      int64_t forward = (int64_t)(bits_from(high, low, 62 - shift) & mask);
      int64_t reverse =
          (int64_t)(bits_from(block->opposite[cell + 1], block->opposite[cell], shift) & mask);
      uint64_t hash = rough_hash(bbtools, seed, (uint64_t)(forward > reverse ? forward : reverse));
      passed = passed >> 1 | (((hash >> 32) - ceiling - 1) & 1ULL << 63);
    }
    block->passed[cell] = passed >> CELL_BASES;
  }
}

VECTORISED static void sketch_part(const struct sketch_batch *batch, enum sketch_pass pass,
                                   uint32_t segment, uint32_t begin, uint32_t ceiling) {
  const struct sketch_scheme *scheme = &batch->scheme;
  struct segment letters = batch->segments[segment];
  for (uint32_t at = begin; at < min_u32(letters.length, begin + PART_BASES); at += BLOCK_BASES) {
    struct block block;
    pack_block(batch->text + letters.start + at, &block);
    if (scheme->bbtools)
      screen_block(&block, true, scheme->seed, scheme->k, ceiling);
    else
      screen_block(&block, false, scheme->seed, scheme->k, ceiling);
    for (uint32_t cell = 0; cell < BLOCK_CELLS && at + cell * CELL_BASES < letters.length; cell++) {
      for (uint32_t passed = (uint32_t)block.passed[cell]; passed; passed &= passed - 1) {
        uint32_t offset = lowest_bit(passed);
        offer_window(batch, pass, segment, at + cell * CELL_BASES + offset,
                     forward_word(block.bases[cell], block.bases[cell + 1], offset, scheme->k));
      }
    }
  }
}

static void run_pass(struct device *device, const struct sketch_batch *batch,
                     enum sketch_pass pass) {
  (void)device;
  uint32_t parts = (uint32_t)divide_up(batch->longest, PART_BASES);
  /* Threads take different segments first, so that they seldom share a row. */
#pragma omp parallel for collapse(2) schedule(dynamic)
  for (uint32_t part = 0; part < parts; part++) {
    for (uint32_t segment = 0; segment < batch->segment_count; segment++) {
      uint32_t ceiling = pass_ceiling(batch, pass, segment);
      if (ceiling)
        sketch_part(batch, pass, segment, part * PART_BASES, ceiling);
    }
  }
}

static void set_ceilings(struct device *device, const struct sketch_batch *batch) {
  (void)device;
#pragma omp parallel for if (batch->segment_count > 256)
  for (uint32_t segment = 0; segment < batch->segment_count; segment++) {
    const uint32_t *scores = batch->scores + (uint64_t)segment * batch->scheme.buckets;
    uint32_t lowest = UINT32_MAX;
    for (uint32_t bucket = 0; bucket < batch->scheme.buckets; bucket++)
      lowest = min_u32(lowest, scores[bucket]);
    batch->ceilings[segment] = ceiling_of_score(&batch->scheme, lowest);
  }
}

const struct sketch_operations cpu_sketch_operations = {.pass = run_pass,
                                                        .set_ceilings = set_ceilings};
