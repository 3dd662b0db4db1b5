/* Made-up scores, whole on every rank, and the library's collection of them. */
#pragma once

#include "tests/genomes/oracle.h"

enum { K = 25 };

struct collection {
  unsigned count, buckets;
  uint16_t *scores;
  const double *completeness; /* optional */
};

static inline uint16_t *row_of(struct collection sketches, uint64_t index) {
  return sketches.scores + index * sketches.buckets;
}

/* Families with copies and ties, sparse and empty sketches, and the extreme scores. */
struct collection random_collection(uint64_t seed, unsigned count, unsigned buckets);

/* Named g0, g1, ..., and dealt to the ranks unevenly, to some not at all. */
spate_sketches *hold(spate_context *context, struct collection sketches);

/* One of this rank's pairs, until the next call; NULL past the last. */
const spate_pair *own_pair(const spate_pairs *pairs, uint64_t index);
