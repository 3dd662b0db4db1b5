/* From an input's entries to rows in order of weight. */
#pragma once

#include "kernels/shard/rows.h"
#include "kernels/shard/weighted_view.h"

/* Per entry: a weight that depends only on the seed and the two ends, in either order. No step
 * rounds differently on the two back ends. */
struct draw_weights_args {
  struct edge_batch batch;
  struct drawn_weights drawn;
};

OPERATION(draw_weights, i) {
  stored_index source = args->batch.sources[i];
  stored_index target = args->batch.targets[i];
  uint64_t bits = random_u64(mix_u64(~args->drawn.seed),
                             (uint64_t)min_u32(source, target) << 32 | max_u32(source, target));
  float uniform = (float)(bits >> 40) * 0x1p-24F;
  double weight = uniform;
  if (args->drawn.law == WEIGHTS_EQUAL)
    weight = 1;
  else if (args->drawn.law == WEIGHTS_HEAVY_TAILED)
    weight = 1 / (1 - uniform);
  else if (args->drawn.law == WEIGHTS_TINY)
    weight = uniform * 0x1p-100F;
  else if (args->drawn.law == WEIGHTS_TWELVE_ORDERS)
    weight = (1 + uniform) / (float)(2ULL << (uint32_t)bits % 40);
  else if (args->drawn.law == WEIGHTS_DOUBLES)
    weight = (double)(bits >> 11) * 0x1p-53;
  put_weight(args->batch.weights, i, weight);
}

enum weight_fault { WEIGHT_NEGATIVE, WEIGHT_MISSING, WEIGHT_INFINITE, WEIGHT_FAULTS };

/* Each is the greatest of its kind. */
struct weight_checks {
  uint64_t faulty_edges[WEIGHT_FAULTS]; /* the complement of a source above its target, or 0 */
  uint64_t heaviest;                    /* the bits of a finite double */
  uint64_t shows_rounding; /* 1 if they were rounded, and are not all small whole numbers */
  uint64_t has_fractions;  /* 1 unless all are whole numbers */
};

/* Per entry: leaves only edges of finite weight that are no loops, and notes what their
 * weights are like. */
struct sift_entries_args {
  struct edge_batch batch;
  struct weights kept; /* the batch's, or its upper words alone to round them to floats */
  bool were_rounded;
  struct weight_checks *checks;
  uint64_t *asymmetry; /* an optional sum, which is zero if each arc's reverse weighs the same */
};

OPERATION(sift_entries, i) {
  const struct edge_batch *batch = &args->batch;
  stored_index source = batch->sources[i];
  stored_index target = batch->targets[i];
  if (source == NO_VERTEX)
    return;
  double weight = weight_at(batch->weights, i) + 0.0; /* which turns -0 into 0 */
  if (source == target || weight == INFINITY)
    batch->sources[i] = batch->targets[i] = NO_VERTEX;
  if (weight == INFINITY && !args->were_rounded)
    return;
  put_weight(args->kept, i, weight);
  if (!(weight >= 0 && weight < INFINITY))
    atomic_max_u64(&args->checks->faulty_edges[weight < 0   ? WEIGHT_NEGATIVE
                                               : weight > 0 ? WEIGHT_INFINITE
                                                            : WEIGHT_MISSING],
                   ~((uint64_t)source << 32 | target));
  if (args->were_rounded && !args->checks->shows_rounding &&
      (weight != floor(weight) || weight >= 16777216))
    atomic_max_u64(&args->checks->shows_rounding, 1);
  if (!args->checks->has_fractions && weight != floor(weight))
    atomic_max_u64(&args->checks->has_fractions, 1);
  uint64_t bits = bits_of_double(weight);
  if (bits > args->checks->heaviest)
    atomic_max_u64(&args->checks->heaviest, bits);
  uint32_t digest = (uint32_t)mix_u64(bits);
  if (args->asymmetry)
    sum_add(args->asymmetry, i,
            arc_signature(source, target, digest) - arc_signature(target, source, digest));
}

/* Per entry. While rows are built, the sign marks an arc that runs against its edge. */
struct negate_weights_args {
  uint32_t *upper;
};

OPERATION(negate_weights, i) {
  args->upper[i] ^= WEIGHT_SIGN;
}

/* Per word of the bitset: moves the signs there. */
struct take_signs_args {
  struct weighted_arc *arcs;
  uint64_t count;
  uint32_t *signs;
};

OPERATION(take_signs, word) {
  uint32_t signs = 0;
  for (uint64_t arc = word * 32; arc < min_u64(word * 32 + 32, args->count); arc++) {
    signs |= args->arcs[arc].upper & WEIGHT_SIGN ? bit_of(arc) : 0;
    args->arcs[arc].upper &= ~WEIGHT_SIGN;
  }
  args->signs[word] = signs;
}
