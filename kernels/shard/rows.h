/* From arcs in any order to sorted rows. Each arc is dropped into its row as it arrives. A pass
 * then sorts some rows as (row, column) keys, merges the repeats and writes the rows back, closed
 * up. */
#pragma once

#include "kernels/shard/census.h"

/* The values of a message of arcs, whose keys are their rows. */
enum { ARC_COLUMN, ARC_KINDS, ARC_UPPER, ARC_LOWER };

struct arc_arrays {
  uint64_t *offsets;
  uint32_t *columns;
  uint32_t *kinds; /* both optional */
  struct weights weights;
  uint64_t count;
  struct weighted_arc *weighted; /* for rows in order of weight: all but the lower words */
};

/* Takes arc i of a message's values. A place past the last is none. */
SPECIALISED void put_arc(const struct arc_arrays *arcs, uint64_t place,
                         const struct words values[MOST_VALUES], uint64_t i) {
  if (place >= arcs->count)
    return;
  if (arcs->weights.lower)
    arcs->weights.lower[place] = *word_at(values[ARC_LOWER], i);
  if (arcs->weighted) {
    struct weighted_arc arc = {*word_at(values[ARC_COLUMN], i), *word_at(values[ARC_UPPER], i)};
    arcs->weighted[place] = arc;
    return;
  }
  arcs->columns[place] = *word_at(values[ARC_COLUMN], i);
  if (arcs->kinds)
    arcs->kinds[place] = *word_at(values[ARC_KINDS], i);
  if (arcs->weights.upper)
    arcs->weights.upper[place] = *word_at(values[ARC_UPPER], i);
}

/* Per run of arcs. The counters are the rows' cursors. */
struct drop_arcs_args {
  struct keyed_counters keyed;
  struct arc_arrays arcs;
};

DECLARE_OPERATION(drop_arcs)

/* Per run of offsets: a sum that changes if any of them does. */
struct sign_offsets_args {
  const uint64_t *offsets;
  uint64_t count;
  uint64_t *signature;
};

OPERATION(sign_offsets, run) {
  uint64_t sum = 0;
  for (uint64_t i = run * ENTRIES_PER_RUN; i < min_u64((run + 1) * ENTRIES_PER_RUN, args->count);
       i++)
    sum += args->offsets[i] * (random_u64(0, i) | 1);
  sum_add(args->signature, run, sum);
}

/* Some rows, and their arcs before merging. */
struct pass {
  uint64_t first_row;
  uint64_t rows;
  uint64_t first_arc;
  uint64_t arcs;
};

/* One item: the most rows from `first_row` on that have at most `most_arcs`, and at least one. */
struct plan_pass_args {
  const uint64_t *offsets;
  uint64_t first_row;
  uint64_t rows_left;
  uint64_t most_arcs;
  struct pass *pass;
};

OPERATION(plan_pass, item) {
  const uint64_t *offsets = args->offsets + args->first_row;
  uint64_t rows =
      max_u64(lower_bound_u64(offsets + 1, args->rows_left, offsets[0] + args->most_arcs + 1), 1);
  struct pass pass = {args->first_row, rows, offsets[0], offsets[rows] - offsets[0]};
  args->pass[item] = pass;
}

/* A key is a row of the pass and a column. A payload is a kind mask, with a weight above, or if
 * that is wide with its place in `wide`. */
struct pass_keys {
  struct pass pass;
  struct arc_arrays arcs;
  uint32_t column_bits;
  uint64_t *keys;
  uint64_t *payloads; /* optional */
  weight_bits *wide;
  uint64_t *places; /* of the distinct keys */
  uint64_t kept_before;
};

/* Per run of the pass's arcs. */
struct make_keys_args {
  struct pass_keys made;
  uint32_t columns;
  uint64_t *strays; /* counts the arcs whose column is out of range */
};

PORTABLE uint64_t make_payload(const struct pass_keys *made, uint64_t i, uint32_t upper,
                               uint32_t rest) {
  if (made->wide)
    made->wide[i] = (uint64_t)upper << 32 | made->arcs.weights.lower[made->pass.first_arc + i];
  return (made->wide ? i : upper) << 32 | rest;
}

PORTABLE weight_bits weight_in(const struct pass_keys *keys, uint64_t payload) {
  return keys->wide ? keys->wide[payload >> 32] : payload >> 32 << 32;
}

PORTABLE uint64_t rank_in(const struct pass_keys *keys, uint64_t payload) {
  return weight_rank(weight_in(keys, payload), keys->wide);
}

OPERATION(make_keys, run) {
  const struct pass_keys *made = &args->made;
  const uint64_t *ends = made->arcs.offsets + made->pass.first_row + 1;
  uint64_t row =
      lower_bound_u64(ends, made->pass.rows, made->pass.first_arc + run * ENTRIES_PER_RUN + 1);
  for (uint64_t i = run * ENTRIES_PER_RUN;
       i < min_u64((run + 1) * ENTRIES_PER_RUN, made->pass.arcs); i++) {
    uint64_t arc = made->pass.first_arc + i;
    if (ends[row] <= arc && ends[++row] <= arc) /* many may be empty */
      row += lower_bound_u64(ends + row, made->pass.rows - row, arc + 1);
    const struct weighted_arc *weighted = made->arcs.weighted;
    uint32_t column = weighted ? weighted[arc].id : made->arcs.columns[arc];
    sum_add(args->strays, run, column >= args->columns);
    made->keys[i] = row << made->column_bits | column;
    if (weighted)
      made->payloads[i] = make_payload(made, i, weighted[arc].upper, column);
    else if (made->payloads)
      made->payloads[i] =
          make_payload(made, i, made->arcs.weights.upper ? made->arcs.weights.upper[arc] : 0,
                       made->arcs.kinds ? made->arcs.kinds[arc] : DEFAULT_KIND);
  }
}

/* Over the pass's arcs and one more. Scanned, the marks say where each distinct key goes. */
struct mark_distinct_args {
  struct pass_keys sorted;
};

OPERATION(mark_distinct, i) {
  const uint64_t *keys = args->sorted.keys;
  args->sorted.places[i] = i < args->sorted.pass.arcs && (i == 0 || keys[i] != keys[i - 1]);
}

struct write_arcs_args {
  struct pass_keys sorted;
  uint64_t diagonal; /* the column of row 0's loop */
  uint64_t *loops;   /* a sum */
};

OPERATION(write_arcs, i) {
  const struct pass_keys *sorted = &args->sorted;
  uint64_t key = sorted->keys[i];
  if (i > 0 && key == sorted->keys[i - 1])
    return;
  uint64_t place = sorted->kept_before + sorted->places[i];
  uint64_t column = key & ((1ULL << sorted->column_bits) - 1);
  sorted->arcs.columns[place] = (uint32_t)column;
  sum_add(args->loops, i,
          args->diagonal + sorted->pass.first_row + (key >> sorted->column_bits) == column);
  if (!sorted->payloads)
    return;
  uint32_t kind = 0;
  uint64_t lightest = UINT64_MAX;
  for (uint64_t repeat = i; repeat < sorted->pass.arcs && sorted->keys[repeat] == key; repeat++) {
    kind |= (uint32_t)sorted->payloads[repeat];
    lightest = min_u64(lightest, rank_in(sorted, sorted->payloads[repeat]));
  }
  if (sorted->arcs.kinds)
    sorted->arcs.kinds[place] = kind;
  if (sorted->arcs.weights.upper)
    put_weight(sorted->arcs.weights, place, weight_of_rank(lightest, sorted->wide));
}

/* Per row of the pass. The offset after its last is left for the next pass to read. */
struct write_offsets_args {
  struct pass_keys sorted;
};

OPERATION(write_offsets, row) {
  const struct pass_keys *sorted = &args->sorted;
  uint64_t *offset = &sorted->arcs.offsets[sorted->pass.first_row + row];
  *offset = sorted->kept_before + sorted->places[*offset - sorted->pass.first_arc];
}

/* Rows in order of weight keep their repeats, and a payload is a whole arc. Once they are sorted by
 * column, each word of the weight takes its place in the key in turn, without the sign. */
enum { MAGNITUDE_BITS = 31 };

struct key_by_weight_args {
  struct pass_keys sorted;
  bool by_lower;
};

OPERATION(key_by_weight, i) {
  const struct pass_keys *sorted = &args->sorted;
  uint64_t row = sorted->keys[i] >> sorted->column_bits;
  weight_bits bits = weight_in(sorted, sorted->payloads[i]);
  sorted->keys[i] = args->by_lower ? row << 32 | (uint32_t)bits
                                   : row << MAGNITUDE_BITS | (bits >> 32 & ~WEIGHT_SIGN);
}

struct write_weighted_args {
  struct pass_keys sorted;
};

OPERATION(write_weighted, i) {
  const struct pass_keys *sorted = &args->sorted;
  weight_bits bits = weight_in(sorted, sorted->payloads[i]);
  struct weighted_arc arc = {(uint32_t)sorted->payloads[i], (uint32_t)(bits >> 32)};
  sorted->arcs.weighted[sorted->pass.first_arc + i] = arc;
  if (sorted->wide)
    sorted->arcs.weights.lower[sorted->pass.first_arc + i] = (uint32_t)bits;
}

/* A processor does all of a pass in one operation, unless it must merge more than a word for each
 * arc. */
struct sort_rows_args {
  struct pass pass;
  struct arc_arrays arcs;
  uint64_t columns;
  uint64_t diagonal;
  uint32_t *scratch; /* two words for each arc of the pass, or four in order of weight */
};

struct row_counts {
  uint64_t kept;
  uint64_t loops;
  uint64_t strays;
};

/* Adds to the counts, which are those of the earlier passes. */
C_LINKAGE spate_status cpu_sort_rows(const struct sort_rows_args *args, struct row_counts *counts);

struct narrow_offsets_args {
  const uint64_t *wide;
  uint32_t *narrow;
};

OPERATION(narrow_offsets, i) {
  args->narrow[i] = (uint32_t)args->wide[i];
}
