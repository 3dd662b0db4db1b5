/* The bounds that rule vertices out as ends of a diameter. All arrays are a rank's slab.
 *
 * A *candidate* may still be the source, or the target, of a pair that is farther apart than the
 * best so far. Those are its two *sides*. */
#pragma once

#include <math.h>

#include "base/bitset.h"
#include "kernels/device/numbers.h"
#include "kernels/shard/edges.h"

enum side { AS_SOURCE, AS_TARGET, SIDES };
enum { WAS_PIVOT = 1 << SIDES };

struct bounds {
  stored_index first;
  uint8_t *states;      /* a bit for each side on which it is a candidate, and WAS_PIVOT */
  double *upper[SIDES]; /* on its distance to, or from, any candidate of the other side */
  float *lower;         /* a guess at its eccentricity, which only serves to choose pivots */
  float *totals;        /* of its distances to and from the pivots, to settle ties among those */

  stored_index pivot;       /* the latest, or NO_VERTEX */
  double *distances[SIDES]; /* from each vertex to it, and back; one array if undirected */
  double stretch;           /* a factor that covers the rounding of their sums */
};

enum nominee {
  FARTHEST,               /* by side: the candidate that is farthest from the pivot */
  FAR = FARTHEST + SIDES, /* the source with the highest upper bound, of those that have one */
  CENTRE,                 /* the vertex with the lowest lower bound, in the pivot's component */
  DRAWN,                  /* any source, at random */
  NOMINEES
};

/* Each is the greatest of its kind, or 0 for none. */
struct survey {
  uint64_t farthest[SIDES];    /* the bits of a candidate's distance */
  uint64_t nominees[NOMINEES]; /* a merit above the complement of a stored index */
};

PORTABLE void raise_to(uint64_t *greatest, uint64_t value) {
  if (value > atomic_read_u64(greatest))
    atomic_max_u64(greatest, value);
}

PORTABLE void nominate(struct survey *survey, int nominee, uint32_t merit, stored_index vertex) {
  raise_to(&survey->nominees[nominee], (uint64_t)merit << 32 | (uint32_t)~vertex);
}

/* Per vertex. */
struct open_bounds_args {
  struct bounds bounds;
  const bit_id *id_of;
  const uint32_t *avoided; /* optional */
  uint64_t *sources;       /* a sum */
};

OPERATION(open_bounds, i) {
  const struct bounds *bounds = &args->bounds;
  bool is_candidate =
      args->id_of[i] != NO_VERTEX && !(args->avoided && args->avoided[i >> 5] & bit_of(i));
  bounds->states[i] = is_candidate ? 1 << AS_SOURCE | 1 << AS_TARGET : 0;
  bounds->upper[AS_SOURCE][i] = bounds->upper[AS_TARGET][i] = INFINITY;
  bounds->distances[AS_SOURCE][i] = bounds->distances[AS_TARGET][i] = INFINITY;
  bounds->lower[i] = bounds->totals[i] = 0;
  sum_add(args->sources, i, is_candidate);
}

/* Per vertex. */
struct keep_distances_args {
  struct numbers from; /* depths, floats or doubles */
  double *to;
};

OPERATION(keep_distances, i) {
  uint64_t bits = number_bits(args->from, i);
  args->to[i] = args->from.type == SPATE_TYPE_FLOAT64   ? double_of_bits(bits)
                : args->from.type == SPATE_TYPE_FLOAT32 ? float_of_bits((uint32_t)bits)
                : bits == UINT32_MAX                    ? INFINITY
                                                        : (double)bits;
}

/* Per vertex. */
struct find_deeper_args {
  const stored_index *ancestors;
  stored_index root;
  uint64_t *any;
};

OPERATION(find_deeper, i) {
  raise_to(args->any, args->ancestors[i] != args->root && args->ancestors[i] != NO_VERTEX);
}

/* Per vertex: fills `farthest`. */
struct measure_candidates_args {
  struct bounds bounds;
  struct survey *survey;
};

OPERATION(measure_candidates, i) {
  const struct bounds *bounds = &args->bounds;
  for (int side = 0; side < SIDES; side++)
    if (bounds->states[i] >> side & 1 && bounds->distances[side][i] < INFINITY)
      raise_to(&args->survey->farthest[side], bits_of_double(bounds->distances[side][i]));
}

/* Per vertex: tightens its bounds, drops it where they allow that, and fills `nominees`. */
struct tighten_bounds_args {
  struct bounds bounds;
  double farthest[SIDES];
  double best;
  double exact_below; /* smaller sums were not rounded */
  double tie_share;   /* what a total counts for, beside a bound */
  struct survey *survey;
  uint64_t *dropped; /* a sum, of sources */
};

/* Only in its strong component does the pivot reach all that a vertex does, and the reverse. */
PORTABLE bool bound_by_pivot(const struct tighten_bounds_args *args, uint64_t i) {
  const struct bounds *bounds = &args->bounds;
  if (bounds->distances[AS_SOURCE][i] == INFINITY || bounds->distances[AS_TARGET][i] == INFINITY)
    return false;
  for (int side = 0; side < SIDES; side++) {
    double distance = bounds->distances[side][i];
    double upper = distance + args->farthest[!side];
    float lower =
        (float)(2 * distance > args->farthest[side] ? distance : args->farthest[side] - distance);
    upper *= upper < args->exact_below ? 1 : bounds->stretch;
    if (upper < bounds->upper[side][i])
      bounds->upper[side][i] = upper;
    if (lower > bounds->lower[i])
      bounds->lower[i] = lower;
    bounds->totals[i] += (float)distance;
  }
  return true;
}

/* The share is a power of two, so a fused multiply and add gives the same. */
PORTABLE uint32_t merit_of(const struct tighten_bounds_args *args, double bound, uint64_t i) {
  return bits_of_float((float)(bound + args->bounds.totals[i] * args->tie_share));
}

OPERATION(tighten_bounds, i) {
  const struct bounds *bounds = &args->bounds;
  stored_index vertex = bounds->first + (stored_index)i;
  uint32_t before = bounds->states[i];
  uint32_t state = vertex == bounds->pivot ? (before & ~(1U << AS_SOURCE)) | WAS_PIVOT : before;
  if (bound_by_pivot(args, i) && !(state & WAS_PIVOT))
    nominate(args->survey, CENTRE, ~merit_of(args, bounds->lower[i], i), vertex);
  for (int side = 0; side < SIDES; side++) {
    if (before >> side & 1 && bounds->distances[side][i] == args->farthest[side])
      nominate(args->survey, FARTHEST + side, 0, vertex);
    if (bounds->upper[side][i] <= args->best)
      state &= ~(1U << side);
  }
  if (state >> AS_SOURCE & 1) {
    if (bounds->upper[AS_SOURCE][i] < INFINITY)
      nominate(args->survey, FAR, merit_of(args, bounds->upper[AS_SOURCE][i], i), vertex);
    nominate(args->survey, DRAWN, (uint32_t)random_u64(0, vertex), vertex);
  }
  sum_add(args->dropped, i, (before ^ state) >> AS_SOURCE & 1);
  bounds->states[i] = (uint8_t)state;
}
