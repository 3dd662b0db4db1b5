/* Giving vertices their ids, and the last steps of building a shard. */
#ifndef KERNELS_BUILD_RELABEL_H
#define KERNELS_BUILD_RELABEL_H

#include "kernels/build/rows.h"
#include "kernels/build/shard_view.h"

struct degrees {
  const uint64_t *in;
  const uint64_t *out; /* the same array in an undirected graph */
  uint64_t vertices;
};

/* What vertices are ordered by. Zero means isolated. */
PORTABLE uint32_t degree_weight(const struct degrees *degrees, uint64_t vertex) {
  uint64_t sum = degrees->in[vertex] + (degrees->out == degrees->in ? 0 : degrees->out[vertex]);
  return (uint32_t)min_u64(sum, UINT32_MAX);
}

struct survey_degrees_args {
  struct degrees degrees;
  uint64_t *connected; /* tallies */
  uint64_t *total_weight;
  uint32_t *heaviest;
};

PORTABLE void survey_degrees_at(const struct survey_degrees_args *args, uint64_t run) {
  uint64_t connected = 0;
  uint64_t total = 0;
  uint32_t heaviest = 0;
  uint64_t end = min_u64((run + 1) * ENTRIES_PER_RUN, args->degrees.vertices);
  for (uint64_t vertex = run * ENTRIES_PER_RUN; vertex < end; vertex++) {
    uint32_t weight = degree_weight(&args->degrees, vertex);
    connected += weight > 0;
    total += weight;
    heaviest = max_u32(heaviest, weight);
  }
  sum_add(args->connected, run, connected);
  sum_add(args->total_weight, run, total);
  atomic_raise_u32(args->heaviest, heaviest);
}

/* With a ceiling of 1, a stable sort only moves the isolated vertices to the end. */
struct make_order_keys_args {
  struct degrees degrees;
  uint32_t ceiling;
  uint64_t *keys;
  uint64_t *order;
};

PORTABLE void make_order_keys_at(const struct make_order_keys_args *args, uint64_t vertex) {
  args->keys[vertex] =
      args->ceiling - min_u32(degree_weight(&args->degrees, vertex), args->ceiling);
  args->order[vertex] = vertex;
}

/* Over count + 1 positions. A vertex costs its owner its in-arcs, and one for itself. */
struct weigh_positions_args {
  const uint64_t *in_degrees;
  const uint64_t *order;
  uint64_t count;
  uint64_t *weights;
};

PORTABLE void weigh_positions_at(const struct weigh_positions_args *args, uint64_t position) {
  args->weights[position] =
      position < args->count ? args->in_degrees[args->order[position]] + 1 : 0;
}

struct assign_ids_args {
  struct layout layout;
  const uint64_t *in_degrees;
  const uint64_t *order;
  const uint64_t *cuts; /* each rank's first position, or NULL to deal them in turn */
  uint32_t *id_of;
  uint32_t *stored_of;
  uint32_t *place_of; /* as gathered_place */
  uint64_t *arcs_at_place;
};

PORTABLE void assign_ids_at(const struct assign_ids_args *args, uint64_t position) {
  const struct layout *layout = &args->layout;
  uint32_t rank =
      (uint32_t)(args->cuts ? lower_bound_u64(args->cuts, layout->ranks, position + 1) - 1
                            : position % layout->ranks);
  uint32_t local = (uint32_t)(args->cuts ? position - args->cuts[rank] : position / layout->ranks);
  uint32_t id = word_of_rank(layout, rank, local >> 5) << 5 | (local & 31);
  uint32_t place = (rank * layout->slice_words << 5) + local;
  uint64_t vertex = args->order[position];
  args->id_of[vertex] = id;
  args->stored_of[id] = (uint32_t)vertex;
  args->place_of[vertex] = place;
  args->arcs_at_place[place] = args->in_degrees[vertex];
}

/* What the planner learns of a word's 32 vertices. */
struct word_summary {
  uint32_t vertices;
  uint32_t longest_in;
  uint32_t longest_out;
  float in_arcs;
  uint64_t out_bound; /* the sum of degree_bound */
};

struct summarise_words_args {
  struct degrees degrees;
  const uint32_t *stored_of;
  uint32_t *degree_bounds;
  struct word_summary *summaries;
};

PORTABLE void summarise_words_at(const struct summarise_words_args *args, uint64_t word) {
  struct word_summary summary = {0, 0, 0, 0, 0};
  for (uint64_t id = word * 32; id < word * 32 + 32; id++) {
    uint32_t vertex = args->stored_of[id];
    if (vertex == NO_VERTEX)
      continue;
    uint32_t in = (uint32_t)min_u64(args->degrees.in[vertex], args->degrees.vertices);
    uint32_t out = (uint32_t)min_u64(args->degrees.out[vertex], args->degrees.vertices);
    summary.vertices++;
    summary.longest_in = max_u32(summary.longest_in, in);
    summary.longest_out = max_u32(summary.longest_out, out);
    summary.in_arcs += (float)in;
    summary.out_bound += out;
    if (id < EXACT_DEGREE_IDS)
      args->degree_bounds[id] = out;
  }
  if (word * 32 >= EXACT_DEGREE_IDS)
    summary.out_bound = (uint64_t)summary.vertices * summary.longest_out;
  args->degree_bounds[EXACT_DEGREE_IDS + word] = summary.longest_out;
  args->summaries[word] = summary;
}

/* The by-destination rows as edges again, to be sorted by source. */
struct list_arcs_args {
  struct shard_view shard;
  uint64_t first;
  struct edge_batch batch;
};

PORTABLE void list_arcs_at(const struct list_arcs_args *args, uint64_t run) {
  const struct rows *rows = &args->shard.by_destination;
  uint64_t end = min_u64((run + 1) * ENTRIES_PER_RUN, args->batch.count);
  uint32_t local = row_of_arc(&args->shard, args->first + run * ENTRIES_PER_RUN);
  for (uint64_t i = run * ENTRIES_PER_RUN; i < end; i++) {
    uint64_t arc = args->first + i;
    if (rows_offset(rows, local + 1) <= arc)
      local = rows_offset(rows, local + 2) > arc ? local + 1 : row_of_arc(&args->shard, arc);
    args->batch.sources[i] = rows->ids[arc];
    args->batch.targets[i] = own_id(&args->shard.layout, local);
    if (args->batch.kinds)
      args->batch.kinds[i] = rows->kinds[arc];
  }
}

/* Leaving out the empty rows takes three steps: find, scan the counts, and pack. */
struct row_packing {
  const uint64_t *offsets;
  uint64_t words;
  uint64_t *rows_before; /* words + 1 */
  struct row_index *index;
  uint64_t *packed;
};

struct find_rows_args {
  struct row_packing packing;
};

PORTABLE void find_rows_at(const struct find_rows_args *args, uint64_t word) {
  const uint64_t *offsets = args->packing.offsets + word * 32;
  uint32_t present = 0;
  for (uint32_t bit = 0; bit < 32; bit++)
    present |= (uint32_t)(offsets[bit + 1] > offsets[bit]) << bit;
  args->packing.index[word].present = present;
  args->packing.rows_before[word] = count_bits(present);
}

struct pack_rows_args {
  struct row_packing packing;
};

PORTABLE void pack_rows_at(const struct pack_rows_args *args, uint64_t word) {
  const struct row_packing *packing = &args->packing;
  uint64_t place = packing->rows_before[word];
  packing->index[word].before = (uint32_t)place;
  for (uint32_t bits = packing->index[word].present; bits; bits &= bits - 1)
    packing->packed[place++] = packing->offsets[word * 32 + lowest_bit(bits)];
  if (word + 1 == packing->words)
    packing->packed[place] = packing->offsets[packing->words * 32];
}

struct narrow_offsets_args {
  const uint64_t *wide;
  uint32_t *narrow;
};

PORTABLE void narrow_offsets_at(const struct narrow_offsets_args *args, uint64_t i) {
  args->narrow[i] = (uint32_t)args->wide[i];
}

#define RELABEL_OPERATIONS(X)                                                                      \
  X(survey_degrees)                                                                                \
  X(make_order_keys)                                                                               \
  X(weigh_positions)                                                                               \
  X(assign_ids)                                                                                    \
  X(summarise_words)                                                                               \
  X(list_arcs)                                                                                     \
  X(find_rows)                                                                                     \
  X(pack_rows)                                                                                     \
  X(narrow_offsets)
RELABEL_OPERATIONS(DECLARE_OPERATION)

#endif
