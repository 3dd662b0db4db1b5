/* Searches that share their steps: each vertex has a bit for each source, as in Then and others'
 * MS-BFS (VLDB 2014).
 *
 * A level carries `known` along the arcs into `found`, by a push or a pull, and then settles the
 * vertices that changed. No frontier is kept for each source, as the bits that a vertex has had for
 * longer have reached its neighbours already. Bitsets say which vertices to look at, so a small
 * search costs little more than it touches. */
#pragma once

#include "kernels/multi_source/reach.h"

/* A vertex has 1, 4 or 16 words: at most one cache line of a GPU. The widest that fits is fastest.
 */
enum { MOST_BATCH_WORDS = 16, BATCH_WORDS_STEP = 4, MOST_BATCH_SOURCES = 64 * MOST_BATCH_WORDS };

/* A GPU pushes along this much of a row at once, and queues the rest. */
enum { FIRST_PUSHED_ARCS = 32 };

enum { STOCK_SLOTS = 64 };

/* Zeroed for each level. */
struct batch_tally {
  uint32_t found[MOST_BATCH_SOURCES];  /* of this rank's vertices */
  uint64_t frontier_arcs[STOCK_SLOTS]; /* a bound, over all shards */
  uint64_t open_arcs[STOCK_SLOTS];     /* an estimate of what a pull would read here */
  uint32_t pieces;
  uint32_t changes;
};

struct bit_batch {
  struct filtered_shard graph;
  uint32_t width;  /* words for each vertex */
  uint64_t *known; /* by id. It and `found` are all zeros between batches. */
  uint64_t *found; /* by local index; may still hold bits that are known */
  /* Bitsets by id. */
  uint32_t *changed;
  uint32_t *frontier;
  uint32_t *complete; /* has the bit of every live source */
  uint32_t *touched;
  struct row_piece *pieces;
  struct batch_tally *tally;
  uint64_t live[MOST_BATCH_WORDS]; /* the sources whose last level found something */
};

/* Which of the vertices of an own word may still gain a bit. */
PORTABLE uint32_t open_vertices(const struct bit_batch *batch, uint32_t local_word) {
  const struct layout *layout = &batch->graph.shard.layout;
  uint32_t word = own_word(layout, local_word);
  return bits_below(layout->owned, local_word) &
         ~(batch->complete[word] | optional_word(batch->graph.filter.avoided, word));
}

/* These four have a word of a bitset for an item: an own word for the first two. */

struct pull_sources_args {
  struct bit_batch batch;
  bool filters; /* look at `frontier` before `known`, which a stopped vertex makes necessary */
};

struct settle_sources_args {
  struct bit_batch batch;
};

struct push_sources_args {
  struct bit_batch batch;
};

struct clear_sources_args {
  struct bit_batch batch;
};

DECLARE_OPERATION(pull_sources)
DECLARE_OPERATION(settle_sources)
DECLARE_OPERATION(push_sources)
DECLARE_OPERATION(clear_sources)

struct plant_bits_args {
  struct bit_batch batch;
  const bit_id *sources;
};

OPERATION(plant_bits, i) {
  const struct bit_batch *batch = &args->batch;
  bit_id id = args->sources[i];
  if (id == NO_VERTEX)
    return;
  atomic_or_u64(&batch->known[(uint64_t)id * batch->width + i / 64], 1ULL << i % 64);
  atomic_or_u32(&batch->changed[id >> 5], bit_of(id));
}

/* Per run of words: what changed becomes the frontier, and both ways on are weighed. */
struct take_stock_args {
  struct bit_batch batch;
};

enum { STOCK_WORDS = 4, ARCS_PER_OPEN_VERTEX = 4 };

OPERATION(take_stock, run) {
  const struct bit_batch *batch = &args->batch;
  const struct shard_view *shard = &batch->graph.shard;
  uint64_t frontier_arcs = 0;
  uint64_t open_arcs = 0;
  for (uint32_t word = (uint32_t)run * STOCK_WORDS; word < (run + 1) * STOCK_WORDS; word++) {
    uint32_t changed = batch->changed[word];
    uint32_t bits = batch->frontier[word] =
        changed & ~optional_word(batch->graph.filter.stopped, word);
    batch->touched[word] |= changed;
    batch->changed[word] = 0;
    if (bits && word >= EXACT_DEGREE_IDS / 32)
      frontier_arcs += (uint64_t)count_bits(bits) * degree_bound(shard, word * 32);
    for (; bits && word < EXACT_DEGREE_IDS / 32; bits &= bits - 1)
      frontier_arcs += degree_bound(shard, word * 32 + lowest_bit(bits));
    uint32_t open = word < shard->layout.slice_words ? count_bits(open_vertices(batch, word)) : 0;
    if (open)
      open_arcs += open *
                       (rows_offset(&shard->by_destination, word * 32 + 32) -
                        rows_offset(&shard->by_destination, word * 32)) /
                       32 +
                   (uint64_t)open * ARCS_PER_OPEN_VERTEX;
  }
  if (frontier_arcs)
    atomic_add_u64(&batch->tally->frontier_arcs[run % STOCK_SLOTS], frontier_arcs);
  if (open_arcs)
    atomic_add_u64(&batch->tally->open_arcs[run % STOCK_SLOTS], open_arcs);
}

/* Between ranks, where a vertex has one word. */
struct bit_change {
  uint64_t known;
  bit_id id; /* NO_VERTEX pads a slot */
  uint32_t unused;
};

struct list_changes_args {
  struct bit_batch batch;
  struct bit_change *changes;
};

OPERATION(list_changes, local_word) {
  const struct bit_batch *batch = &args->batch;
  uint32_t word = own_word(&batch->graph.shard.layout, (uint32_t)local_word);
  uint32_t bits = batch->changed[word];
  uint32_t place = bits ? atomic_add_u32(&batch->tally->changes, count_bits(bits)) : 0;
  for (; bits; bits &= bits - 1) {
    bit_id id = word * 32 + lowest_bit(bits);
    struct bit_change change = {batch->known[id], id, 0};
    args->changes[place++] = change;
  }
}

struct apply_changes_args {
  struct bit_batch batch;
  const struct bit_change *changes;
};

OPERATION(apply_changes, i) {
  struct bit_change change = args->changes[i];
  if (change.id == NO_VERTEX)
    return;
  args->batch.known[change.id] = change.known;
  atomic_or_u32(&args->batch.changed[change.id >> 5], bit_of(change.id));
}
