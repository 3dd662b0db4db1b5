/* Sketches and pairs by the definitions, slowly, sharing no code with the library. */
#pragma once

#include "spate.h"

enum { MOST_BUCKETS = 32768 };

struct oracle {
  bool bbtools;
  unsigned k, buckets, exponent_bits;
  uint64_t *banned; /* ascending */
  size_t banned_count;
};

/* Starts as all zeros. */
struct oracle_sketch {
  uint16_t scores[MOST_BUCKETS];
  uint64_t winners[MOST_BUCKETS];
};

/* The next number of a seeded stream, below `bound`. */
uint64_t draw(uint64_t *state, uint64_t bound);

/* Terminated, and freed when the process ends, as is what the next two give. */
char *random_letters(uint64_t *state, size_t length, const char *alphabet);
char *mutated(uint64_t *state, const char *letters, double share);
char *letters_of(uint64_t word, unsigned k);

int ascending_words(const void *left, const void *right);

void oracle_add_record(const struct oracle *oracle, const char *letters,
                       struct oracle_sketch *sketch);

/* Without its query and reference. */
spate_pair oracle_pair(const uint16_t *query, const uint16_t *reference, unsigned buckets,
                       unsigned k);

/* The scores of a sketch, or NULL if another rank holds them. */
const uint16_t *own_scores(const spate_sketches *sketches, uint64_t index);
