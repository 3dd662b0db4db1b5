/* The serial rule of dereplication, on many genomes at once. */
#pragma once

#include "src/algorithms/sketch/dereplicate/clustering.h"

struct greedy_rule {
  const uint32_t *order; /* the genomes, as they are taken */
  uint32_t kept;         /* the first of them, which are representatives in any case */
  struct thresholds least;
};

/* The same on every rank. The caller brings it zeroed, with an item for each genome. */
struct greedy_outcome {
  uint64_t *representative;
  double *wkid;     /* with that one; 1 for itself */
  uint64_t *counts; /* of their buckets, packed */
  uint64_t counted; /* pairs, in whole or in part */
};

/* Collective. */
spate_status greedy_run(struct clustering *clustering, const struct greedy_rule *rule,
                        struct greedy_outcome *outcome);
