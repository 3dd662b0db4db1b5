/* Graph500's rules for shortest paths, checked against the input's own edges and indices. Nothing
 * here touches a shard or shares code with the search.
 *
 * No edge offers a vertex less than its distance, so none is too long. Each vertex's distance is
 * what an edge from its parent offers, and parents lead to a source, so none is too short. Sums
 * round as the search's must, so no comparison needs a tolerance. */
#pragma once

#include <math.h>

#include "base/bitset.h"
#include "kernels/device/spread.h"
#include "kernels/shard/edges.h"

enum distance_rule {
  ALL_RULES_HOLD,
  SOURCE_HAS_DISTANCE,
  PARENT_OF_UNREACHED,
  REACHED_OUT_OF_BOUNDS,
  EDGE_IS_SHORTER,
  EDGE_HAS_LOWER_SOURCE,
  PARENT_OFFERS_OTHER,
  PARENTS_MISS_SOURCES,
};

struct broken_distance {
  uint32_t rule;
  stored_index vertex;
  stored_index other;
};

/* One rank's slab of them. The bitsets are by place in the slab. */
struct claimed_distances {
  struct spread vertices;
  bool single;
  const void *distances;
  const stored_index *parents;
  const stored_index *nearest; /* optional */
  double limit;
  const uint32_t *sources;
  const uint32_t *avoided; /* both optional */
  const uint32_t *stops;
  uint32_t *witnessed; /* an edge from its parent offers the vertex its distance and source */
  struct broken_distance *broken;
};

PORTABLE double claimed_distance(const struct claimed_distances *claim, uint64_t i) {
  return claim->single ? ((const float *)claim->distances)[i]
                       : ((const double *)claim->distances)[i];
}

PORTABLE void report_broken(const struct claimed_distances *claim, enum distance_rule rule,
                            uint32_t index, stored_index other) {
  if (atomic_read_u32(&claim->broken->rule) != ALL_RULES_HOLD ||
      atomic_swap_if_u32(&claim->broken->rule, ALL_RULES_HOLD, rule) != ALL_RULES_HOLD)
    return;
  claim->broken->vertex = (stored_index)claim->vertices.first + index;
  claim->broken->other = other;
}

/* Per vertex of the slab: its distance as the start of an arc, which a stop vertex is not. */
struct note_starts_args {
  struct claimed_distances claim;
  double *starts;
};

PORTABLE void note_starts_at(const struct note_starts_args *args, uint64_t i) {
  bool stops = args->claim.stops && bitset_has(args->claim.stops, i);
  args->starts[i] = stops ? INFINITY : claimed_distance(&args->claim, i);
}

/* Per entry: turns its start's distance into its offer, and keeps its end if that counts. */
struct make_offers_args {
  struct edge_batch batch;
  const stored_index *ends;
  uint32_t allow_mask;
  bool single;
  double limit;
  double *offers;
  stored_index *chosen;
};

PORTABLE void make_offers_at(const struct make_offers_args *args, uint64_t i) {
  double weight = weight_at(args->batch.weights, i);
  double offer = args->offers[i] =
      args->single ? (float)args->offers[i] + (float)weight : args->offers[i] + weight;
  bool allowed = (args->batch.kinds ? args->batch.kinds[i] : DEFAULT_KIND) & args->allow_mask;
  args->chosen[i] = allowed && offer <= args->limit && offer < INFINITY ? args->ends[i] : NO_VERTEX;
}

enum { OFFER_LOWER, OFFER_UPPER, OFFER_START, OFFER_SOURCE };

/* Per arc, at the owner of its end. */
struct check_offers_args {
  struct claimed_distances claim;
  struct message arcs;
};

PORTABLE void check_offers_at(const struct check_offers_args *args, uint64_t i) {
  const struct claimed_distances *claim = &args->claim;
  const struct words *values = args->arcs.values;
  stored_index end = *word_at(args->arcs.keys, i);
  uint32_t index = end - (uint32_t)claim->vertices.first;
  if (end == NO_VERTEX || optional_has(claim->avoided, index))
    return;
  stored_index start = *word_at(values[OFFER_START], i);
  double offer = double_of_bits((uint64_t)*word_at(values[OFFER_UPPER], i) << 32 |
                                *word_at(values[OFFER_LOWER], i));
  double distance = claimed_distance(claim, index);
  if (offer < distance)
    report_broken(claim, EDGE_IS_SHORTER, index, start);
  if (offer != distance || start == end)
    return;
  stored_index offered = claim->nearest ? *word_at(values[OFFER_SOURCE], i) : 0;
  stored_index source = claim->nearest ? claim->nearest[index] : 0;
  if (offered < source)
    report_broken(claim, EDGE_HAS_LOWER_SOURCE, index, start);
  else if (offered == source && (claim->parents[index] == start || claim->parents[index] == end))
    atomic_or_u32(&claim->witnessed[index >> 5], bit_of(index));
}

PORTABLE enum distance_rule distance_rule_broken(const struct claimed_distances *claim,
                                                 uint32_t index) {
  stored_index vertex = (stored_index)claim->vertices.first + index;
  double distance = claimed_distance(claim, index);
  stored_index parent = claim->parents[index];
  bool is_witnessed = bitset_has(claim->witnessed, index);
  if (bitset_has(claim->sources, index)) {
    /* A lower source may be no farther than it is itself. */
    stored_index source = claim->nearest ? claim->nearest[index] : vertex;
    bool has_source = source == vertex || (source < vertex && is_witnessed);
    return distance == 0 && parent == vertex && has_source ? ALL_RULES_HOLD : SOURCE_HAS_DISTANCE;
  }
  if (distance == INFINITY)
    return parent == NO_VERTEX && (!claim->nearest || claim->nearest[index] == NO_VERTEX)
               ? ALL_RULES_HOLD
               : PARENT_OF_UNREACHED;
  if (distance > claim->limit || optional_has(claim->avoided, index))
    return REACHED_OUT_OF_BOUNDS;
  return is_witnessed && parent != vertex ? ALL_RULES_HOLD : PARENT_OFFERS_OTHER;
}

/* After all edges, per vertex of the slab. A source gets no ancestor, and others their parents. */
struct check_distances_args {
  struct claimed_distances claim;
  stored_index *ancestors;
};

PORTABLE void check_distances_at(const struct check_distances_args *args, uint64_t i) {
  const struct claimed_distances *claim = &args->claim;
  enum distance_rule rule = distance_rule_broken(claim, (uint32_t)i);
  if (rule != ALL_RULES_HOLD)
    report_broken(claim, rule, (uint32_t)i, claim->parents[i]);
  args->ancestors[i] = bitset_has(claim->sources, i) ? NO_VERTEX : claim->parents[i];
}

/* Per vertex of the slab: notes that it still has an ancestor, or if `is_last` reports that. */
struct check_ancestors_args {
  struct claimed_distances claim;
  const stored_index *ancestors;
  bool is_last;
  uint32_t *any;
};

PORTABLE void check_ancestors_at(const struct check_ancestors_args *args, uint64_t i) {
  if (args->ancestors[i] == NO_VERTEX)
    return;
  atomic_raise_u32(args->any, 1);
  if (args->is_last)
    report_broken(&args->claim, PARENTS_MISS_SOURCES, (uint32_t)i, args->claim.parents[i]);
}

#define DISTANCE_CHECK_OPERATIONS(X)                                                               \
  X(note_starts)                                                                                   \
  X(make_offers)                                                                                   \
  X(check_offers)                                                                                  \
  X(check_distances)                                                                               \
  X(check_ancestors)
DISTANCE_CHECK_OPERATIONS(DECLARE_OPERATION)
