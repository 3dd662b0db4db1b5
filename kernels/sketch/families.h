/* Sketches for benchmarks, drawn and not computed: a bucket gets the score of the least of as many
 * random hashes as a genome of 2 to 8 Mbases has for it. The members of a family stand scattered
 * through the collection. Back ends may round a score apart. */
#pragma once

#include <math.h>

#include "kernels/device/operations.h"
#include "kernels/sketch/sketch_math.h"

struct families {
  struct sketch_scheme scheme;
  uint32_t count;
  double divergence; /* members are a thirtieth of this to all of it away from their ancestor */
};

/* Numbers of a family's or a member's stream; those below are its buckets'. */
enum family_draw { DRAW_SIZE, DRAW_DISTANCE, DRAW_INHERITANCE };

PORTABLE double uniform_draw(uint64_t seed, uint64_t index) {
  return ((double)(random_u64(seed, index) >> 12) + 0.5) * 0x1p-52;
}

PORTABLE uint64_t family_seed(const struct families *families, uint64_t sketch) {
  return random_u64(1, sketch % families->count);
}

PORTABLE double family_bases(const struct families *families, uint64_t sketch) {
  return 2e6 + 6e6 * uniform_draw(family_seed(families, sketch),
                                  families->scheme.buckets + (uint32_t)DRAW_SIZE);
}

/* An item is a run of buckets. */
struct draw_families_args {
  struct families families;
  uint64_t first_sketch;
  uint16_t *scores;
};

OPERATION(draw_families, run) {
  const struct families *families = &args->families;
  uint32_t buckets = families->scheme.buckets;
  uint64_t sketch = args->first_sketch + run * ENTRIES_PER_RUN / buckets;
  uint64_t family = family_seed(families, sketch);
  uint64_t own = random_u64(2, sketch);
  double hashes = family_bases(families, sketch) / buckets;
  double distance =
      families->divergence * (1 + 29 * uniform_draw(own, buckets + (uint32_t)DRAW_DISTANCE)) / 30;
  double shared = pow(1 - distance, (double)families->scheme.k);
  for (uint64_t i = run * ENTRIES_PER_RUN; i < (run + 1) * ENTRIES_PER_RUN; i++) {
    uint32_t bucket = (uint32_t)i & (buckets - 1);
    bool inherits =
        uniform_draw(own, buckets + (uint32_t)DRAW_INHERITANCE + bucket) < shared / (2 - shared);
    double least = -log(uniform_draw(inherits ? family : own, bucket)) / hashes;
    args->scores[i] = (uint16_t)hash_score(&families->scheme, (uint64_t)(least * 0x1p64));
  }
}
