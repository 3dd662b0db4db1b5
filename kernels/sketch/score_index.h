/* One rank's buckets of every sketch, and the index that finds their equal scores. */
#pragma once

#include "kernels/sketch/pairs.h"

/* Buckets are stored, and dealt to ranks, in groups that fill a memory sector. */
enum { GROUP_BUCKETS = 16 };

/* The caller sets the first three fields; the back end lays out the rest. */
struct score_store {
  uint32_t sketches;
  uint32_t buckets;
  uint32_t most_queries; /* of a tile */
  uint16_t *scores;
  uint64_t sketch_stride;
  uint64_t group_stride;
  uint32_t *empties; /* the GPU's bitsets of empty buckets */
  void *tables;      /* the GPU's scratch for one tile */
  uint32_t stages;   /* groups of tables that its shared memory holds */
};

PORTABLE uint16_t *score_at(const struct score_store *store, uint32_t sketch, uint32_t bucket) {
  return store->scores + sketch * store->sketch_stride +
         bucket / GROUP_BUCKETS * store->group_stride + bucket % GROUP_BUCKETS;
}

#define ENDS_RUN 0x80000000U
#define NO_PARTNER UINT32_MAX
enum { POSTING_SLACK = 32 };

/* Sketches are queries below `queries`, and references from `first_reference`. */
struct score_index {
  uint32_t queries;
  uint32_t first_reference;
  uint32_t *postings; /* per bucket, all sketches by score, then number; a run shares a score */
  uint32_t *partners; /* per query and bucket, the posting of its first equal reference */
};

/* The index is built from some buckets at a time, whose keys are sorted by their low half. */
struct index_slice {
  uint32_t first_bucket;
  uint32_t buckets;
  uint64_t *keys;
};

PORTABLE void write_index_key(const struct score_store *store, const struct index_slice *slice,
                              uint32_t bucket, uint32_t sketch) {
  slice->keys[(uint64_t)bucket * store->sketches + sketch] =
      (uint64_t)sketch << 32 | bucket << 16 |
      *score_at(store, sketch, slice->first_bucket + bucket);
}

PORTABLE uint32_t first_partner(const uint64_t *keys, uint32_t end, uint32_t place,
                                uint32_t first_reference) {
  uint32_t run = (uint32_t)keys[place];
  uint32_t low = place + 1;
  for (uint32_t high = first_reference ? end : low; low < high;) {
    uint32_t middle = low + (high - low) / 2;
    if ((uint32_t)keys[middle] == run && keys[middle] >> 32 < first_reference)
      low = middle + 1;
    else
      high = middle;
  }
  return (uint16_t)run && low < end && (uint32_t)keys[low] == run ? low : NO_PARTNER;
}

PORTABLE void write_posting(const struct score_store *store, const struct index_slice *slice,
                            const struct score_index *index, uint32_t bucket, uint32_t place) {
  const uint64_t *keys = slice->keys + (uint64_t)bucket * store->sketches;
  uint64_t own_bucket = slice->first_bucket + bucket;
  uint32_t sketch = (uint32_t)(keys[place] >> 32);
  bool last = place + 1 == store->sketches || (uint32_t)keys[place + 1] != (uint32_t)keys[place];
  index->postings[own_bucket * store->sketches + place] = sketch | (last ? ENDS_RUN : 0);
  if (sketch < index->queries)
    index->partners[(uint64_t)sketch * store->buckets + own_bucket] =
        first_partner(keys, store->sketches, place, index->first_reference);
}

/* Matches are 16 bits for each cell of a tile, so shards add them four to a word. */
enum { MATCHES_PER_WORD = 4 };

PORTABLE void list_word_candidates(const uint64_t *matches, uint64_t word, uint32_t least,
                                   const struct cell_list *candidates) {
  uint64_t cell = word * MATCHES_PER_WORD;
  for (uint64_t rest = matches[word]; rest; rest >>= 16, cell++) {
    if ((uint16_t)rest >= least)
      cell_list_add(candidates, cell, 0);
  }
}
