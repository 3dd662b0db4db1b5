/* Edges as they travel from an input to a shard. */
#pragma once

#include "base/bitset.h"
#include "base/weights.h"

/* A vertex has several numbers. Each is below 2^32 - 1, and its type says what it counts. */
typedef uint32_t stored_index; /* its row in the graph's file and in results */
typedef uint32_t bit_id;       /* its bit in a bitset over the shards; the isolated have none */
typedef uint32_t local_index;  /* its row in its owner's shard */
typedef uint32_t place_index;  /* the same, when all shards lie end to end */

/* No vertex has this index, so a graph has at most MOST_VERTICES. */
#define NO_VERTEX UINT32_MAX
#define MOST_VERTICES (UINT32_MAX - 1)

/* The kind mask of every edge of a graph that has no kinds. */
#define DEFAULT_KIND 1U

/* An entry's word is a mask of its kinds, or in a graph with more than MASK_KINDS its kind's
 * number. */
enum { MASK_KINDS = 32, MOST_KINDS = 1 << 20 };

PORTABLE uint32_t word_of_kind(uint32_t kind, uint64_t kind_count) {
  return kind_count > MASK_KINDS ? kind : 1U << kind;
}

/* The entries that a query allows. All zeros stand for all. */
struct entry_filter {
  bool has_mask;
  uint32_t mask;
  const uint32_t *numbers; /* optional, in place of a mask: a bitset */
};

/* Whether the filter allows an entry with this word. It takes a mask's other kinds out. */
PORTABLE bool keeps_kinds(const struct entry_filter *filter, uint32_t *word) {
  if (!filter->has_mask)
    return !filter->numbers || bitset_has(filter->numbers, *word);
  *word &= filter->mask;
  return *word != 0;
}

/* Parallel arrays of stored indices. An entry whose source is NO_VERTEX is no edge. */
struct edge_batch {
  stored_index *sources;
  stored_index *targets;
  uint32_t *kinds;        /* NULL if the input has none */
  struct weights weights; /* none if the input has none, or the reader does not want them */
  uint64_t count;
};

/* For an initialiser. */
#define BATCH_ARRAYS(batch)                                                                        \
  (batch).sources, (batch).targets, (batch).kinds, (batch).weights.upper, (batch).weights.lower

/* On the host. Fills those arrays that `to` has, from its entry `place` on. */
static inline void copy_entries(const struct edge_batch *to, uint64_t place,
                                const struct edge_batch *from, uint64_t first, uint64_t count) {
  uint32_t *targets[] = {BATCH_ARRAYS(*to)};
  const uint32_t *sources[] = {BATCH_ARRAYS(*from)};
  for (size_t i = 0; count > 0 && i < COUNT_OF(targets); i++)
    if (targets[i])
      memcpy(targets[i] + place, sources[i] + first, count * sizeof **targets);
}

/* An arc in a row: its other end, and the upper word of its weight. */
struct __attribute__((aligned(8))) weighted_arc {
  bit_id id;
  uint32_t upper;
};

enum weight_law {
  WEIGHTS_OF_INPUT,
  WEIGHTS_UNIFORM, /* in [0, 1) */
  WEIGHTS_EQUAL,
  WEIGHTS_HEAVY_TAILED, /* Pareto's law, with an exponent of 1 */
  WEIGHTS_TINY,
  WEIGHTS_TWELVE_ORDERS, /* as likely in each octave from 2^-40 to 1 */
  WEIGHTS_DOUBLES,       /* uniform, with all of a double's bits */
};

/* Seeded weights, for benchmarks. */
struct drawn_weights {
  enum weight_law law;
  uint64_t seed;
};
