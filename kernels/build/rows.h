/* From edges to sorted rows: count the degrees, turn arcs into (row, column) keys, and, once those
 * are sorted, merge the repeats and write the rows. */
#ifndef KERNELS_BUILD_ROWS_H
#define KERNELS_BUILD_ROWS_H

#include <string.h>

#include "base/bitset.h"
#include "kernels/build/edges.h"
#include "kernels/device/operations.h"

/* Which end of an edge names its row. */
enum arc_form { ROW_IS_SOURCE, ROW_IS_TARGET, ROW_IS_EITHER };

struct count_degrees_args {
  struct edge_batch batch;
  enum arc_form form;
  uint64_t *row_degrees;
  uint64_t *column_degrees; /* optional; with ROW_IS_EITHER, the same as row_degrees */
  uint64_t *asymmetry;      /* optional tally: sums to zero if every arc has its reverse */
};

PORTABLE uint64_t arc_signature(uint32_t from, uint32_t to, uint32_t kind) {
  return mix_u64(mix_u64((uint64_t)from << 32 | to) + kind);
}

PORTABLE void count_degrees_at(const struct count_degrees_args *args, uint64_t run) {
  const struct edge_batch *batch = &args->batch;
  uint32_t open_row = NO_VERTEX;
  uint64_t open_count = 0;
  uint64_t asymmetry = 0;
  uint64_t end = min_u64((run + 1) * ENTRIES_PER_RUN, batch->count);
#ifndef __CUDA_ARCH__
  /* A processor's atomics would wait for their cache misses one by one. */
  const uint32_t *rows = args->form == ROW_IS_TARGET ? batch->targets : batch->sources;
  const uint32_t *columns = args->form == ROW_IS_TARGET ? batch->sources : batch->targets;
  for (uint64_t i = end; i < min_u64(end + ENTRIES_PER_RUN, batch->count); i++) {
    __builtin_prefetch(&args->row_degrees[rows[i]], 1);
    if (args->column_degrees)
      __builtin_prefetch(&args->column_degrees[columns[i]], 1);
  }
#endif
  for (uint64_t i = run * ENTRIES_PER_RUN; i < end; i++) {
    if (batch->sources[i] == NO_VERTEX)
      continue;
    uint32_t row = args->form == ROW_IS_TARGET ? batch->targets[i] : batch->sources[i];
    uint32_t column = args->form == ROW_IS_TARGET ? batch->sources[i] : batch->targets[i];
    if (row != open_row && open_count) {
      atomic_add_u64(&args->row_degrees[open_row], open_count);
      open_count = 0;
    }
    open_row = row;
    open_count++;
    if (args->column_degrees && (row != column || args->form != ROW_IS_EITHER))
      atomic_add_u64(&args->column_degrees[column], 1);
    if (args->asymmetry) {
      uint32_t kind = batch->kinds ? batch->kinds[i] : DEFAULT_KIND;
      asymmetry += arc_signature(row, column, kind) - arc_signature(column, row, kind);
    }
  }
  if (open_count)
    atomic_add_u64(&args->row_degrees[open_row], open_count);
  if (args->asymmetry)
    sum_add(args->asymmetry, run, asymmetry);
}

/* An arc's payload is its kind mask, with its weight's bits above. */
PORTABLE uint64_t payload_of(const struct edge_batch *batch, uint64_t i) {
  uint32_t weight = 0;
  if (batch->weights)
    memcpy(&weight, &batch->weights[i], sizeof weight);
  return (uint64_t)weight << 32 | (batch->kinds ? batch->kinds[i] : DEFAULT_KIND);
}

struct make_keys_args {
  struct edge_batch batch;
  enum arc_form form;
  const uint32_t *row_of; /* optional relabellings of the two ends */
  const uint32_t *column_of;
  uint32_t column_bits;
  const uint64_t *windows; /* each rank's first and end row of this pass, ascending */
  uint32_t window_count;
  uint64_t *keys;
  uint64_t *payloads; /* optional */
  uint64_t capacity;
  uint64_t *count; /* goes on counting past the capacity */
};

/* The window that holds the row, or `window_count`. */
PORTABLE uint32_t window_of(const uint64_t *windows, uint32_t window_count, uint64_t row) {
  uint64_t edges_passed = lower_bound_u64(windows, 2 * (uint64_t)window_count, row + 1);
  return edges_passed % 2 ? (uint32_t)(edges_passed / 2) : window_count;
}

/* Bit k says whether entry `first + k` has its row, named by `ends`, in this pass. Rows come in no
 * order, so a branch on each would cost a processor more than all the rest. */
PORTABLE uint32_t entries_in_pass(const struct make_keys_args *args, const uint32_t *ends,
                                  uint64_t first, uint32_t count) {
  uint64_t low = args->windows[0];
  uint64_t width = args->windows[2 * (uint64_t)args->window_count - 1] - low;
  uint32_t chosen = 0;
  for (uint32_t k = 0; k < count; k++) {
    if (args->batch.sources[first + k] == NO_VERTEX)
      continue;
    uint32_t row = args->row_of ? args->row_of[ends[first + k]] : ends[first + k];
    bool inside = args->window_count == 1
                      ? row - low < width
                      : window_of(args->windows, args->window_count, row) < args->window_count;
    chosen |= (uint32_t)inside << k;
  }
  return chosen;
}

PORTABLE void make_keys_at(const struct make_keys_args *args, uint64_t run) {
  const struct edge_batch *batch = &args->batch;
  uint64_t first = run * ENTRIES_PER_RUN;
  uint32_t count = (uint32_t)min_u64(ENTRIES_PER_RUN, batch->count - first);
  /* The lower half stands for arcs by source, and the upper for arcs by target. */
  uint32_t chosen = 0;
  if (args->form != ROW_IS_SOURCE)
    chosen = entries_in_pass(args, batch->targets, first, count);
  for (uint32_t k = 0; args->form == ROW_IS_EITHER && k < count; k++)
    chosen &= ~((uint32_t)(batch->sources[first + k] == batch->targets[first + k]) << k);
  chosen <<= ENTRIES_PER_RUN;
  if (args->form != ROW_IS_TARGET)
    chosen |= entries_in_pass(args, batch->sources, first, count);

  uint64_t place = chosen ? atomic_add_u64(args->count, count_bits(chosen)) : 0;
  for (; chosen && place < args->capacity; chosen &= chosen - 1, place++) {
    bool by_target = lowest_bit(chosen) >= ENTRIES_PER_RUN;
    uint64_t i = first + lowest_bit(chosen) % ENTRIES_PER_RUN;
    uint32_t row = (by_target ? batch->targets : batch->sources)[i];
    uint32_t column = (by_target ? batch->sources : batch->targets)[i];
    row = args->row_of ? args->row_of[row] : row;
    column = args->column_of ? args->column_of[column] : column;
    args->keys[place] = (uint64_t)row << args->column_bits | column;
    if (args->payloads)
      args->payloads[place] = payload_of(batch, i);
  }
}

/* A counting sort of keys by the rank whose window they are in. An item is a chunk of keys, which
 * has a cell for each rank: first for its count, and once scanned for its place. */
struct window_groups {
  const uint64_t *keys;
  uint64_t count;
  uint32_t column_bits;
  const uint64_t *windows;
  uint32_t ranks;
  uint64_t chunks;
  uint64_t *places; /* rank by rank */
};

PORTABLE uint64_t owner_chunks(uint64_t keys, uint32_t ranks) {
  return divide_up(keys, max_u64(256, 8ULL * ranks));
}

PORTABLE uint64_t *owner_cell(const struct window_groups *groups, uint64_t chunk, uint64_t i) {
  uint32_t rank = window_of(groups->windows, groups->ranks, groups->keys[i] >> groups->column_bits);
  return &groups->places[rank * groups->chunks + chunk];
}

struct count_windows_args {
  struct window_groups groups;
};

PORTABLE void count_windows_at(const struct count_windows_args *args, uint64_t chunk) {
  const struct window_groups *groups = &args->groups;
  uint64_t end = share_start(groups->count, chunk + 1, groups->chunks);
  for (uint64_t i = share_start(groups->count, chunk, groups->chunks); i < end; i++)
    ++*owner_cell(groups, chunk, i);
}

struct group_keys_args {
  struct window_groups groups;
  const uint64_t *payloads; /* optional */
  uint64_t *grouped_keys;
  uint64_t *grouped_payloads;
};

PORTABLE void group_keys_at(const struct group_keys_args *args, uint64_t chunk) {
  const struct window_groups *groups = &args->groups;
  uint64_t end = share_start(groups->count, chunk + 1, groups->chunks);
  for (uint64_t i = share_start(groups->count, chunk, groups->chunks); i < end; i++) {
    uint64_t place = (*owner_cell(groups, chunk, i))++;
    args->grouped_keys[place] = groups->keys[i];
    if (args->payloads)
      args->grouped_payloads[place] = args->payloads[i];
  }
}

/* Over count + 1 items. Scanned, the marks say where each distinct key goes. */
struct mark_distinct_args {
  const uint64_t *keys;
  uint64_t count;
  uint64_t *marks;
};

PORTABLE void mark_distinct_at(const struct mark_distinct_args *args, uint64_t i) {
  args->marks[i] = i < args->count && (i == 0 || args->keys[i] != args->keys[i - 1]);
}

/* One pass's sorted keys, and the rows that they go to. */
struct sorted_pass {
  const uint64_t *keys;
  const uint64_t *payloads;
  const uint64_t *places;
  uint64_t count;
  uint32_t column_bits;
  uint64_t first_row;
  uint64_t arcs_before;
  uint64_t *offsets; /* from the pass's first row */
  uint32_t *targets;
  uint32_t *kinds;
  float *weights;
  uint64_t *loops; /* optional tally */
};

struct write_arcs_args {
  struct sorted_pass pass;
};

PORTABLE float weight_in(uint64_t payload) {
  uint32_t bits = (uint32_t)(payload >> 32);
  float weight;
  memcpy(&weight, &bits, sizeof weight);
  return weight;
}

/* An order on weights' bits that is total, so that the least does not depend on who comes first:
 * -0 is below 0, and not-a-number above everything. */
PORTABLE uint64_t weight_rank(uint64_t payload) {
  uint32_t bits = (uint32_t)(payload >> 32);
  uint64_t is_number = (bits & 0x7fffffffU) <= 0x7f800000U;
  return (1 - is_number) << 32 | (bits >> 31 ? ~bits : bits | 0x80000000U);
}

PORTABLE void write_arcs_at(const struct write_arcs_args *args, uint64_t i) {
  const struct sorted_pass *pass = &args->pass;
  uint64_t key = pass->keys[i];
  if (i > 0 && key == pass->keys[i - 1])
    return;
  uint64_t place = pass->arcs_before + pass->places[i];
  uint64_t column = key & ((1ULL << pass->column_bits) - 1);
  pass->targets[place] = (uint32_t)column;
  if (pass->loops)
    sum_add(pass->loops, i, key >> pass->column_bits == column);
  if (!pass->payloads)
    return;
  uint32_t kind = 0;
  uint64_t lightest = pass->payloads[i];
  for (uint64_t repeat = i; repeat < pass->count && pass->keys[repeat] == key; repeat++) {
    kind |= (uint32_t)pass->payloads[repeat];
    if (weight_rank(pass->payloads[repeat]) < weight_rank(lightest))
      lightest = pass->payloads[repeat];
  }
  if (pass->kinds)
    pass->kinds[place] = kind;
  if (pass->weights)
    pass->weights[place] = weight_in(lightest);
}

struct write_offsets_args {
  struct sorted_pass pass;
};

PORTABLE void write_offsets_at(const struct write_offsets_args *args, uint64_t row) {
  const struct sorted_pass *pass = &args->pass;
  uint64_t first_key = (pass->first_row + row) << pass->column_bits;
  pass->offsets[row] =
      pass->arcs_before + pass->places[lower_bound_u64(pass->keys, pass->count, first_key)];
}

#define ROW_OPERATIONS(X)                                                                          \
  X(count_degrees)                                                                                 \
  X(make_keys)                                                                                     \
  X(count_windows)                                                                                 \
  X(group_keys)                                                                                    \
  X(mark_distinct)                                                                                 \
  X(write_arcs)                                                                                    \
  X(write_offsets)
ROW_OPERATIONS(DECLARE_OPERATION)

#endif
