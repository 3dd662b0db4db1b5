/* Sketches and pairs by the definitions, slowly, sharing no code with the library. */
#pragma once

#include "tests/harness/ranks.h"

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

/* A FASTA file of one record. */
void write_genome(const char *path, const char *letters);

/* Cuts the letters into that many contigs, and writes a random `percent` of them. */
void write_assembly(const char *path, uint64_t *state, const char *letters, size_t contigs,
                    size_t percent);

void oracle_add_record(const struct oracle *oracle, const char *letters,
                       struct oracle_sketch *sketch);

/* Without its query and reference. */
spate_pair oracle_pair(const uint16_t *query, const uint16_t *reference, unsigned buckets,
                       unsigned k);

/* Corrects its ANI, as the more complete of its genomes has only that share of its bases. */
void correct_pair(spate_pair *pair, double completeness, unsigned k);

bool pair_passes(const spate_pair *pair, int32_t matches, double ani, double size_ratio);

/* The scores of a sketch, or NULL if another rank holds them. */
const uint16_t *own_scores(const spate_sketches *sketches, uint64_t index);
