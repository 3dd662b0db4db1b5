/* Two bits for each vertex of the whole graph, and the scans of a rank's arcs that set them.
 *
 * A rank holds the arcs that end in its vertices, by source and by destination. So it can push or
 * pull either way along them. Forwards it finds only its own vertices, and all ranks must hear of
 * them. Backwards it finds anyone's, and only the owner must hear. */
#pragma once

#include "kernels/shard/distance_key.h"
#include "kernels/strong/flood.h"

struct open_arc {
  bit_id source;
  bit_id destination;
};

/* What a rank tells all others with its bits. */
enum { FOUND_MORE = 1, GIVES_UP = 2, IS_LARGE = 4, NEWS_WORDS = 32 };

/* Zeros before each scan. */
struct mark_counts {
  uint64_t frontier_arcs; /* roughly */
  uint64_t listed;
  uint64_t best_pivot; /* its score above its id */
  uint32_t pieces;
  uint32_t news;
  uint32_t crossing_samples;
};

/* A search does not enter the closed vertices, and closes those that it reaches. Otherwise they are
 * the vertices whose component is known. */
struct marks {
  struct layout layout;
  struct rows rows[WAYS]; /* by source, and by destination */
  uint32_t allow_mask;
  uint32_t *reached; /* by id, like the next two */
  uint32_t *closed;
  uint32_t *frontier; /* it shares its memory with the slots that go out */
  uint32_t *entries;  /* by local index */
  local_index *links; /* per own vertex: the root of its component among the own ones */
  struct row_piece *pieces;
  struct mark_counts *counts;
};

PORTABLE struct arc_range marked_row(const struct marks *marks, uint32_t way, bit_id id) {
  return rows_at(&marks->rows[way], way == FORWARDS ? id : own_local(&marks->layout, id));
}

PORTABLE bool is_own_word(const struct layout *layout, uint32_t word) {
  return owner_of(layout, word << 5) == layout->rank;
}

/* Rows by source lie in all words, and those by destination in the own ones. */
PORTABLE uint64_t row_words(const struct layout *layout, uint32_t way) {
  return way == FORWARDS ? layout->words : layout->slice_words;
}

PORTABLE uint32_t row_word_at(const struct layout *layout, uint32_t way, uint32_t index) {
  return way == FORWARDS ? index : own_word(layout, index);
}

PORTABLE uint32_t bits_with_rows(const struct marks *marks, uint32_t way, uint32_t index) {
  return way == FORWARDS ? marks->rows[FORWARDS].index[index].present
                         : bits_below(marks->layout.owned, index);
}

enum scan_kind {
  SCAN_PUSH,
  SCAN_PULL,
  /* Of the open ghosts' arcs to open vertices. Their ends are entries, and they are reached. */
  SCAN_BORDER,
  /* Of the arcs between open vertices, by destination. It lists those between components. */
  SCAN_LIST,
};

struct scan {
  struct marks marks;
  enum scan_kind kind;
  uint32_t way; /* of the rows */
  struct open_arc *listed;
  uint64_t room;
};

/* A GPU's threads share a word, and a piece. */
enum { WORD_LANES = 8, PIECE_LANES = 32, PIECE_ITEMS = 1 << 17 };

/* Of a longer row than the first, a GPU's thread takes only the start. */
enum { SCANNED_ROW_ARCS = 64, STARTING_ARCS = 4, SCANNED_PIECE_ARCS = 1024 };

PORTABLE bit_id own_root(const struct marks *marks, bit_id id) {
  local_index local = local_if_own(&marks->layout, id);
  return local == NO_VERTEX ? id : own_id(&marks->layout, marks->links[local]);
}

PORTABLE void list_arc(const struct scan *scan, bit_id source, bit_id destination) {
  if (source == destination)
    return;
  struct open_arc arc = {source, destination};
  uint64_t place = atomic_add_u64(&scan->marks.counts->listed, 1);
  if (place < scan->room)
    scan->listed[place] = arc;
}

/* Takes every `step`th arc of part of a row. Whether it found a vertex: for a pull, the row's. */
SPECIALISED bool scan_arcs(const struct scan *scan, enum scan_kind kind, bit_id id,
                           struct arc_range arcs, uint32_t first, uint32_t step) {
  const struct marks *marks = &scan->marks;
  bit_id root = kind == SCAN_LIST ? own_root(marks, id) : id;
  bool found = false;
  for (uint32_t i = first; i < arcs.length; i += step) {
    bit_id other = allowed_id(&marks->rows[scan->way], arcs.begin + i, marks->allow_mask);
    if (other == NO_VERTEX)
      continue;
    if (kind == SCAN_PULL) {
      if (bitset_has(marks->reached, other))
        return true;
    } else if (!bitset_has(marks->closed, other)) {
      found |= kind == SCAN_BORDER || !bitset_has(marks->reached, other);
      if (kind == SCAN_PUSH)
        mark(marks->reached, other);
      else if (kind == SCAN_BORDER)
        mark(marks->entries, own_local(&marks->layout, other));
      else
        list_arc(scan, own_root(marks, other), root);
    }
  }
  return found;
}

PORTABLE void note_finds(const struct scan *scan, uint32_t word, uint32_t rows) {
  if (!rows || scan->kind == SCAN_LIST)
    return;
  if (scan->kind != SCAN_PUSH)
    atomic_or_u32(&scan->marks.reached[word], rows);
  atomic_raise_u32(&scan->marks.counts->news, FOUND_MORE);
}

SPECIALISED void scan_word(const struct scan *scan, enum scan_kind kind, uint32_t word,
                           uint32_t bits) {
  const struct marks *marks = &scan->marks;
  uint32_t finders = 0;
  for (; bits; bits &= bits - 1) {
    bit_id id = word << 5 | lowest_bit(bits);
    struct arc_range row = marked_row(marks, scan->way, id);
    bool is_cut = GPU_OR_CPU(row.length > SCANNED_ROW_ARCS, false);
    struct arc_range rest = rest_of_row(row, is_cut ? (uint32_t)STARTING_ARCS : row.length);
    row.length -= rest.length;
    /* Other ranks list the arcs of an exit under its own id. */
    if (kind == SCAN_LIST && bitset_has(marks->reached, id))
      list_arc(scan, own_root(marks, id), id);
    bool found = scan_arcs(scan, kind, id, row, 0, 1);
    finders |= found ? bit_of(id) : 0;
    if (!found || kind != SCAN_PULL)
      queue_pieces(marks->pieces, &marks->counts->pieces, rest, id, SCANNED_PIECE_ARCS);
  }
  note_finds(scan, word, finders);
}

/* Per word of row_words, or on a GPU per lane of it. */
struct scan_rows_args {
  struct scan scan;
};

OPERATION(scan_rows, item) {
  const struct scan *scan = &args->scan;
  const struct marks *marks = &scan->marks;
  uint32_t index = (uint32_t)GPU_OR_CPU(item / WORD_LANES, item);
  uint32_t word = row_word_at(&marks->layout, scan->way, index);
  uint32_t bits = scan->kind == SCAN_PUSH ? marks->frontier[word] : ~marks->closed[word];
  if (!bits)
    return;
  bits &= bits_with_rows(marks, scan->way, index) &
          GPU_OR_CPU(UINT32_MAX / ((1U << WORD_LANES) - 1) << item % WORD_LANES, UINT32_MAX);
  if (scan->kind == SCAN_PUSH)
    scan_word(scan, SCAN_PUSH, word, bits);
  else if (scan->kind == SCAN_PULL)
    scan_word(scan, SCAN_PULL, word, bits);
  else if (scan->kind == SCAN_LIST)
    scan_word(scan, SCAN_LIST, word, bits & (marks->entries[index] | marks->reached[word]));
  else if (!is_own_word(&marks->layout, word))
    scan_word(scan, SCAN_BORDER, word, bits);
}

/* For PIECE_ITEMS items, on a GPU: the rest of the long rows. */
struct scan_pieces_args {
  struct scan scan;
};

OPERATION(scan_pieces, item) {
  const struct scan *scan = &args->scan;
  for (uint64_t i = item / PIECE_LANES; i < scan->marks.counts->pieces;
       i += PIECE_ITEMS / PIECE_LANES) {
    struct row_piece piece = scan->marks.pieces[i];
    if (scan_arcs(scan, scan->kind, piece.row, arcs_of(piece), item % PIECE_LANES, PIECE_LANES))
      note_finds(scan, piece.row >> 5, bit_of(piece.row));
  }
}

/* A slot for each other rank holds the news, and then a slice: forwards the sender's, and
 * backwards the receiver's. */
struct sharing {
  struct marks marks;
  uint32_t way;
  uint32_t *bits; /* one of the marks' two */
  uint32_t *slots;
};

PORTABLE uint64_t slot_words(const struct layout *layout) {
  return NEWS_WORDS + (uint64_t)layout->slice_words;
}

/* The processor takes many words as an item, in a tight loop. */
enum { WORDS_AT_ONCE = 32 };

/* Per word of a slice, or WORDS_AT_ONCE of them. It packs the slots, or adds their bits. */
struct move_marks_args {
  struct sharing sharing;
  bool packs;
  uint32_t news;
};

OPERATION(move_marks, item) {
  const struct sharing *sharing = &args->sharing;
  const struct layout *layout = &sharing->marks.layout;
  uint32_t count = GPU_OR_CPU(1, WORDS_AT_ONCE);
  uint64_t step = layout->word_step;
  for (uint32_t rank = 0; rank < layout->ranks; rank++) {
    if (rank == layout->rank)
      continue;
    uint32_t *slot = sharing->slots + rank * slot_words(layout);
    uint32_t *slice = slot + NEWS_WORDS + item * count;
    uint32_t owner = (sharing->way == FORWARDS) == args->packs ? layout->rank : rank;
    uint32_t *bits = sharing->bits + word_of_rank(layout, owner, (uint32_t)item * count);
    for (uint32_t i = 0; i < count; i++)
      if (args->packs)
        slice[i] = bits[i * step];
      else
        bits[i * step] |= slice[i];
    if (item == 0 && args->packs)
      slot[0] = args->news | sharing->marks.counts->news;
    else if (item == 0)
      sharing->marks.counts->news |= slot[0];
  }
}

/* Likewise, for all words. Closes what has been reached, which makes the frontier. */
struct close_reached_args {
  struct marks marks;
  uint32_t way;
  bool measures; /* the frontier's arcs */
};

OPERATION(close_reached, item) {
  const struct marks *marks = &args->marks;
  uint32_t count = GPU_OR_CPU(1, WORDS_AT_ONCE);
  uint32_t first = (uint32_t)item * count;
  uint32_t *__restrict__ frontier = marks->frontier + first;
  uint32_t *__restrict__ closed = marks->closed + first;
  const uint32_t *__restrict__ reached = marks->reached + first;
  uint32_t any = 0;
  for (uint32_t i = 0; i < count; i++) {
    any |= frontier[i] = reached[i] & ~closed[i];
    closed[i] |= reached[i];
  }
  /* One row stands for its word's others, as near ids have like degrees. */
  uint64_t arcs = 0;
  for (uint32_t i = 0; any && args->measures && i < count; i++)
    if (frontier[i] && (args->way == FORWARDS || is_own_word(&marks->layout, first + i)))
      arcs += (uint64_t)count_bits(frontier[i]) *
              marked_row(marks, args->way, (first + i) << 5 | lowest_bit(frontier[i])).length;
#ifdef __CUDA_ARCH__
  for (uint32_t gap = 16; gap; gap /= 2) /* atomics on one address queue up */
    arcs += __shfl_xor_sync(UINT32_MAX, arcs, gap);
  arcs *= item % 32 == 0;
#endif
  if (arcs)
    atomic_add_u64(&marks->counts->frontier_arcs, arcs);
}

enum { PIVOT_SAMPLES = 1024 };

/* Per sample of the own vertices. One with many arcs in and out is likely to be in a giant
 * component. */
struct sample_pivots_args {
  struct marks marks;
  uint32_t seed; /* zero takes the first vertices, which are a skewed graph's hubs */
};

OPERATION(sample_pivots, i) {
  const struct marks *marks = &args->marks;
  uint64_t local = args->seed ? random_u64(args->seed, i) % marks->layout.owned : i;
  bit_id id = own_id(&marks->layout, (local_index)local);
  struct arc_range row = marked_row(marks, BACKWARDS, id);
  if (!row.length || bitset_has(marks->closed, id))
    return;
  bit_id source = marks->rows[BACKWARDS].ids[row.begin + i % row.length];
  if (!is_own_word(&marks->layout, source >> 5))
    atomic_add_u32(&marks->counts->crossing_samples, 1);
  uint64_t score = (uint64_t)row.length * (marked_row(marks, FORWARDS, id).length * 4ULL + 1);
  atomic_max_u64(&marks->counts->best_pivot, (uint64_t)bits_of_float((float)score) << 32 | id);
}

/* Per word. Backwards, the search keeps to what was reached forwards. */
struct start_search_args {
  struct marks marks;
  uint32_t way;
  bit_id pivot;
};

OPERATION(start_search, word) {
  if (args->way == BACKWARDS)
    args->marks.closed[word] = ~args->marks.reached[word];
  args->marks.reached[word] = word == args->pivot >> 5 ? bit_of(args->pivot) : 0;
}

/* Per own vertex, once `reached` is the giant. */
struct join_giant_args {
  struct marks marks;
  bit_id *joins;
  bit_id pivot;
};

OPERATION(join_giant, local) {
  bit_id id = own_id(&args->marks.layout, (local_index)local);
  args->marks.links[local] = (local_index)local;
  args->joins[local] = bitset_has(args->marks.reached, id) ? args->pivot : id;
}

/* Per own vertex, in the end. */
struct follow_joins_args {
  uint32_t *links;
  const bit_id *joins;
};

OPERATION(follow_joins, local) {
  args->links[local] = args->joins[args->links[local]];
}
