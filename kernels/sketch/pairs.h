/* Pair counts and the rules that keep a pair, once for both back ends and the host. */
#pragma once

#include "base/atomic.h"

/* Counts are packed in 21-bit fields that cannot carry, so shards add them as plain integers. */
enum { COUNT_BITS = 21, COUNT_MASK = (1 << COUNT_BITS) - 1 };

PORTABLE uint64_t pack_counts(uint32_t lower, uint32_t equal, uint32_t higher) {
  return lower | (uint64_t)equal << COUNT_BITS | (uint64_t)higher << (2 * COUNT_BITS);
}

PORTABLE uint32_t lower_of(uint64_t counts) {
  return counts & COUNT_MASK;
}

PORTABLE uint32_t equal_of(uint64_t counts) {
  return (counts >> COUNT_BITS) & COUNT_MASK;
}

PORTABLE uint32_t higher_of(uint64_t counts) {
  return (uint32_t)(counts >> (2 * COUNT_BITS));
}

PORTABLE uint64_t count_scores(const uint16_t *query, const uint16_t *reference, uint32_t buckets) {
  /* Sums as narrow as the scores keep vector lanes full, and AVX2 compares only signed numbers. */
  uint16_t lower = 0;
  uint16_t same = 0;
  uint16_t empty = 0;
  for (uint32_t i = 0; i < buckets; i++) {
    lower = (uint16_t)(lower + ((int16_t)(query[i] ^ 0x8000) < (int16_t)(reference[i] ^ 0x8000)));
    same = (uint16_t)(same + (query[i] == reference[i]));
    empty = (uint16_t)(empty + ((query[i] | reference[i]) == 0));
  }
  return pack_counts(lower, (uint32_t)same - empty, buckets - lower - same);
}

/* Completeness is a whole number of parts, so that back ends cannot round apart. Being a power of
 * two, COMPLETE changes no quotient. Under the least, marker genes say too little to correct by. */
enum {
  COMPLETE = 1 << 16,
  LEAST_CORRECTED_PERCENT = 20,
  LEAST_CORRECTED = COMPLETE * LEAST_CORRECTED_PERCENT / 100,
};

/* Two assemblies of one genome lose k-mers independently, so the smaller finds as much of itself in
 * the larger as that is complete. `shares` is for each sketch, or NULL if all are complete. */
PORTABLE uint32_t pair_completeness(const uint32_t *shares, uint32_t one, uint32_t other) {
  uint32_t higher = shares ? max_u32(shares[one], shares[other]) : (uint32_t)COMPLETE;
  return higher < LEAST_CORRECTED ? (uint32_t)COMPLETE : higher;
}

enum { LEAST_WKID_DIVISOR = 6 };

/* The weighted k-mer identity is `shared` over `divisor`, and at most 1. Both are up to 2^31. */
struct identity {
  uint32_t shared;
  uint32_t divisor;
};

PORTABLE struct identity identity_of(uint64_t counts, uint32_t completeness) {
  uint32_t equal = equal_of(counts);
  uint32_t smaller = equal + min_u32(lower_of(counts), higher_of(counts));
  struct identity identity = {
      equal * COMPLETE,
      max_u32(max_u32(equal, LEAST_WKID_DIVISOR) * COMPLETE, smaller * completeness)};
  return identity;
}

PORTABLE bool reaches_wkid(struct identity identity, double wkid) {
  return identity.shared >= wkid * identity.divisor;
}

struct thresholds {
  uint32_t matches;
  double wkid;
  double size_ratio;
};

PORTABLE bool passes(const struct thresholds *least, uint64_t counts, uint32_t completeness) {
  uint32_t equal = equal_of(counts);
  uint32_t smaller = equal + min_u32(lower_of(counts), higher_of(counts));
  uint32_t larger = equal + max_u32(lower_of(counts), higher_of(counts));
  return equal >= least->matches && reaches_wkid(identity_of(counts, completeness), least->wkid) &&
         smaller >= least->size_ratio * larger;
}

/* A block of the pair matrix. Its cells are numbered query by query, `pitch` apart. Only those
 * whose reference comes after their query are pairs; the others hold anything. */
struct tile {
  uint32_t first_query;
  uint32_t queries;
  uint32_t first_reference;
  uint32_t references;
  uint64_t pitch;
};

PORTABLE uint32_t query_of(const struct tile *tile, uint64_t cell) {
  return tile->first_query + (uint32_t)(cell / tile->pitch);
}

PORTABLE uint32_t reference_of(const struct tile *tile, uint64_t cell) {
  return tile->first_reference + (uint32_t)(cell % tile->pitch);
}

PORTABLE bool is_pair(const struct tile *tile, uint64_t cell) {
  return cell % tile->pitch < tile->references && reference_of(tile, cell) > query_of(tile, cell);
}

/* The best pairs so far. Each of the first `choosers` sketches has `places` sort keys, falling,
 * zero where unfilled. */
struct top_pairs {
  uint32_t places; /* 0 for no limit */
  uint32_t choosers;
  uint64_t *sort_keys;
  bool is_of_queries; /* they alone choose, and by hit_sort_key */
};

/* Orders partners by exact identity, then the earlier first. Never zero. */
PORTABLE uint64_t sort_key_of(struct identity identity, uint32_t partner) {
  return ((uint64_t)identity.shared << 30) / identity.divisor << 32 | ~partner;
}

/* Orders a query's hits. A fragment is wholly inside the query, so its identity alone would beat
 * the true relative's: a reference that is r of the query's size, under a half, has it cut to
 * (2r)^2 of itself. Ties go to the greater share of equal buckets, in steps, then to the earlier.
 * Never zero. */
PORTABLE uint64_t hit_sort_key(uint64_t counts, struct identity identity, uint32_t reference) {
  enum { SHARE_BITS = 7, REFERENCE_BITS = 26 };
  uint64_t equal = equal_of(counts);
  uint64_t query_size = equal + higher_of(counts);
  uint64_t twice_reference = 2 * (equal + lower_of(counts));
  uint64_t score = sort_key_of(identity, reference) >> 32;
  if (twice_reference < query_size)
    score = score * twice_reference * twice_reference / (query_size * query_size);
  uint64_t share = equal * ((1 << SHARE_BITS) - 1) / max_u64(query_size + lower_of(counts), 1);
  return (score << SHARE_BITS | share) << REFERENCE_BITS |
         (~reference & ((1U << REFERENCE_BITS) - 1));
}

/* Each place keeps the greater key and hands the lesser down, so no lock is needed. */
PORTABLE void top_pairs_offer(const struct top_pairs *top_pairs, uint32_t chooser,
                              uint64_t sort_key) {
  if (chooser >= top_pairs->choosers)
    return;
  uint64_t *sort_keys = top_pairs->sort_keys + (uint64_t)chooser * top_pairs->places;
  for (uint32_t place = 0; sort_key > atomic_read_u64(&sort_keys[top_pairs->places - 1]); place++) {
    if (sort_key > atomic_read_u64(&sort_keys[place]))
      sort_key = min_u64(sort_key, atomic_max_u64(&sort_keys[place], sort_key));
    if (place + 1 == top_pairs->places)
      return;
  }
}

PORTABLE bool top_pairs_has(const struct top_pairs *top_pairs, uint32_t chooser,
                            uint64_t sort_key) {
  return chooser < top_pairs->choosers &&
         sort_key >= top_pairs->sort_keys[((uint64_t)chooser + 1) * top_pairs->places - 1];
}

PORTABLE uint64_t sort_key_for_query(const struct top_pairs *top_pairs, uint32_t reference,
                                     uint64_t counts, struct identity identity) {
  return top_pairs->is_of_queries ? hit_sort_key(counts, identity, reference)
                                  : sort_key_of(identity, reference);
}

PORTABLE bool is_chosen(const struct top_pairs *top_pairs, uint32_t query, uint32_t reference,
                        uint64_t counts, struct identity identity) {
  return !top_pairs->places ||
         top_pairs_has(top_pairs, query,
                       sort_key_for_query(top_pairs, reference, counts, identity)) ||
         top_pairs_has(top_pairs, reference, sort_key_of(identity, query));
}

PORTABLE uint64_t pair_id(uint32_t query, uint32_t reference) {
  return (uint64_t)query << 32 | reference;
}

/* Cells, or pair ids, in any order. `*count` goes on past the capacity, so that the caller can make
 * room. */
struct cell_list {
  uint64_t *cells;
  uint64_t *counts; /* optional */
  uint64_t capacity;
  uint64_t *count;
};

PORTABLE void cell_list_add(const struct cell_list *list, uint64_t cell, uint64_t counts) {
  uint64_t place = atomic_add_u64(list->count, 1);
  if (place >= list->capacity)
    return;
  list->cells[place] = cell;
  if (list->counts)
    list->counts[place] = counts;
}

/* Finished counts, items `begin` to `end`, and what to keep of them. */
struct selection {
  struct tile tile;
  const uint64_t *cells; /* of each item; NULL if items are cells */
  const uint64_t *counts;
  uint64_t begin;
  uint64_t end;
  struct thresholds least;
  struct top_pairs top_pairs;
  struct cell_list kept;
  const uint32_t *shares; /* for pair_completeness */
};

enum selection_step { STEP_RANK, STEP_KEEP };

PORTABLE void select_item(const struct selection *from, enum selection_step step, uint64_t item) {
  uint64_t counts = from->counts[item];
  if (!passes(&from->least, counts, from->shares ? LEAST_CORRECTED : COMPLETE))
    return;
  uint64_t cell = from->cells ? from->cells[item] : item;
  if (!is_pair(&from->tile, cell))
    return;
  uint32_t query = query_of(&from->tile, cell);
  uint32_t reference = reference_of(&from->tile, cell);
  uint32_t completeness = pair_completeness(from->shares, query, reference);
  if (from->shares && !passes(&from->least, counts, completeness))
    return;
  struct identity identity = identity_of(counts, completeness);
  if (step == STEP_RANK) {
    top_pairs_offer(&from->top_pairs, query,
                    sort_key_for_query(&from->top_pairs, reference, counts, identity));
    top_pairs_offer(&from->top_pairs, reference, sort_key_of(identity, query));
  } else if (is_chosen(&from->top_pairs, query, reference, counts, identity)) {
    cell_list_add(&from->kept, pair_id(query, reference), counts);
  }
}
