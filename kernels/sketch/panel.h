/* A panel is some thousand sketches with an index of their scores. A sweep finds the nearest of its
 * members for each of many queries.
 *
 * The index lists, for every bucket, the members by the low bits of their scores. Looking up a
 * query's scores so gives its exact number of matches with every member, at the cost of the matches
 * and not of the pairs. Only members with enough are counted, and only until they cannot pass. A
 * query that is akin to so many members that the lists would cost more counts them all. */
#pragma once

#include "kernels/device/operations.h"
#include "kernels/sketch/pairs.h"

enum {
  MOST_MEMBERS = 1 << 15, /* so that positions and counts of matches fit 16 bits */
  MOST_SLOTS = 1 << 13,
  PIECE_SCORES = 8,     /* rows are aligned to, and made of, pieces of this many scores */
  STRETCH_BUCKETS = 512 /* a count may give up after each stretch */
};

/* A member or a query. */
struct panel_row {
  const uint16_t *scores;
  uint32_t share;  /* its completeness, for pair_completeness */
  uint32_t rivals; /* a query meets only this many members, the first */
};

struct panel {
  const struct panel_row *members;
  uint32_t member_count;
  uint32_t buckets;
  uint32_t slots;    /* a power of two */
  uint16_t *starts;  /* for each bucket, where each slot's entries start, and the last one's end */
  uint32_t *entries; /* for each bucket, room for a score << 16 | member of every member */
};

PORTABLE uint32_t slots_for(uint32_t members) {
  uint32_t slots = 32;
  while (slots < 2 * members && slots < MOST_SLOTS)
    slots *= 2;
  return slots;
}

PORTABLE uint16_t *starts_of(const struct panel *panel, uint32_t bucket) {
  return panel->starts + (uint64_t)bucket * (panel->slots + 1);
}

PORTABLE uint32_t *entries_of(const struct panel *panel, uint32_t bucket) {
  return panel->entries + (uint64_t)bucket * panel->member_count;
}

/* The start and end of the entries among which this score's are. Empty buckets have none. */
PORTABLE const uint16_t *slot_of(const struct panel *panel, uint32_t bucket, uint32_t score) {
  return starts_of(panel, bucket) + (score & (panel->slots - 1));
}

/* Copies this rank's members into a buffer, and zeroes the others. An item is a piece. */
struct panel_copy_args {
  const struct panel_row *members; /* without scores for another rank's */
  uint32_t buckets;
  uint64_t *buffer;
};

OPERATION(panel_copy, piece) {
  uint32_t pieces = args->buckets / PIECE_SCORES;
  const uint16_t *scores = args->members[piece / pieces].scores;
  uint64_t words[2] = {0, 0};
  if (scores)
    memcpy(words, scores + piece % pieces * PIECE_SCORES, sizeof words);
  args->buffer[2 * piece] = words[0];
  args->buffer[2 * piece + 1] = words[1];
}

/* Fills the index. An item is a bucket. */
struct panel_index_args {
  struct panel panel;
};

/* All zeros if no member passes. */
struct nearest_member {
  double wkid;
  uint64_t counts;
  uint32_t member;
  uint32_t counted; /* pairs that the query counted, in whole or in part */
};

PORTABLE void keep_nearer(struct nearest_member *nearest, double wkid, uint64_t counts,
                          uint32_t member) {
  if (wkid > nearest->wkid || (wkid == nearest->wkid && member < nearest->member)) {
    nearest->wkid = wkid;
    nearest->counts = counts;
    nearest->member = member;
  }
}

/* An item is a query. */
struct panel_sweep_args {
  struct panel panel;
  struct thresholds least; /* of one match or more */
  const struct panel_row *queries;
  struct nearest_member *nearest;
  uint64_t *links; /* optional; row `rivals` of it gets a bit for each member that passes */
  uint32_t link_words;
};

PORTABLE uint32_t completeness_of(const struct panel_row *query, const struct panel_row *member) {
  uint32_t shares[] = {query->share, member->share};
  return pair_completeness(shares, 0, 1);
}

/* A pair's identity before its correction must reach this, which errs on the low side. */
PORTABLE float wkid_floor(const struct thresholds *least, uint32_t completeness) {
  return 0.999F / COMPLETE * (float)least->wkid * (float)completeness;
}

/* From the counts of some buckets, and a bound on the matches in all. */
PORTABLE bool is_hopeless(float floor, uint32_t lower, uint32_t higher, uint32_t most_equal) {
  return (float)most_equal < floor * (float)(most_equal + min_u32(lower, higher));
}

PORTABLE void judge_pair(const struct panel_sweep_args *sweep, const struct panel_row *query,
                         uint32_t member, uint64_t counts, uint32_t completeness,
                         struct nearest_member *nearest) {
  if (!passes(&sweep->least, counts, completeness))
    return;
  struct identity identity = identity_of(counts, completeness);
  keep_nearer(nearest, (double)identity.shared / identity.divisor, counts, member);
  if (sweep->links)
    atomic_or_u64(&sweep->links[(uint64_t)query->rivals * sweep->link_words + member / 64],
                  1ULL << member % 64);
}

DECLARE_OPERATION(panel_index)
DECLARE_OPERATION(panel_sweep)

/* The most members that the device can sweep. */
C_LINKAGE uint32_t cuda_panel_members(const struct device *device);
C_LINKAGE uint32_t cpu_panel_members(const struct device *device);
