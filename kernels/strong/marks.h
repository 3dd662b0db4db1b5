/* Some bits for each vertex, and the scans of a rank's rows that set them.
 *
 * A rank holds the arcs that end in its vertices, by source and by destination. So it can push or
 * pull either way along them. Forwards it finds only its own vertices. Backwards it finds anyone's,
 * and marks them in the owner's slot. */
#pragma once

#include "kernels/components/giant.h"
#include "kernels/strong/flood.h"

struct open_arc {
  bit_id source;
  bit_id destination;
};

struct mark_counts {
  uint64_t listed;
  uint64_t best_pivot; /* its score above its id */
  uint32_t crossing_samples;
};

struct marks {
  struct giant_level level; /* its filter avoids the closed */
  struct border border;
  local_index *links; /* per own vertex: the root of its component among the own ones */
  struct mark_counts *counts;
};

enum scan_kind {
  /* Rows by destination, with an item for each local index. */
  SCAN_PUSH_BACK,
  SCAN_PULL, /* unlike pull_giant, it misses none */
  SCAN_LIST, /* the arcs between open components */
  /* Rows by source, with an item for each id. */
  SCAN_PULL_BACK,
  SCAN_BORDER, /* finds the open ghosts with arcs to open vertices, which are entries */
};

PORTABLE bool is_by_source(enum scan_kind kind) {
  return kind >= SCAN_PULL_BACK;
}

struct scan_rows_args {
  enum scan_kind kind;
  const struct row_index *frontier; /* its own slice; NULL while the giant is only a seed */
  struct open_arc *listed;
  uint64_t room;
  struct marks marks;
  struct piece_queue queue;
};

/* Which of a word's items to scan. */
PORTABLE uint32_t scanned_bits(const struct scan_rows_args *args, uint32_t word) {
  const struct giant_level *level = &args->marks.level;
  const struct border *border = &args->marks.border;
  const struct layout *layout = &level->shard.layout;
  uint32_t by_id = is_by_source(args->kind) ? word : own_word(layout, word);
  if (args->kind == SCAN_PUSH_BACK)
    return args->frontier ? args->frontier[word].present : level->giant[by_id];
  uint32_t open = ~border->closed[by_id] &
                  (is_by_source(args->kind) ? level->shard.by_source.index[word].present
                                            : bits_below(layout->owned, word));
  if (args->kind == SCAN_LIST)
    return open & (border->entries[word] | border->exits[word]);
  if (args->kind == SCAN_BORDER)
    return owner_of(layout, word << 5) == layout->rank ? 0 : open;
  return open & ~level->giant[by_id];
}

PORTABLE const struct rows *scanned_rows(const struct scan_rows_args *args) {
  const struct shard_view *shard = &args->marks.level.shard;
  return is_by_source(args->kind) ? &shard->by_source : &shard->by_destination;
}

PORTABLE struct arc_range scan_rows_row(const struct scan_rows_args *args, uint32_t item) {
  struct arc_range none = {0, 0};
  return scanned_bits(args, item >> 5) & bit_of(item) ? rows_at(scanned_rows(args), item) : none;
}

PORTABLE void mark_found(const struct giant_level *level, bit_id id) {
  uint32_t owner = owner_of(&level->shard.layout, id);
  mark(found_by(level, owner), local_in_rank(&level->shard.layout, owner, id));
}

PORTABLE bit_id own_root(const struct marks *marks, bit_id id) {
  local_index local = local_if_own(&marks->level.shard.layout, id);
  return local == NO_VERTEX ? id : own_id(&marks->level.shard.layout, marks->links[local]);
}

PORTABLE void list_arc(const struct scan_rows_args *args, bit_id source, bit_id destination) {
  struct open_arc arc = {own_root(&args->marks, source), destination};
  if (arc.source == destination)
    return;
  uint64_t place = atomic_add_u64(&args->marks.counts->listed, 1);
  if (place < args->room)
    args->listed[place] = arc;
}

ROW_OPERATION(scan_rows, item, row) {
  const struct marks *marks = &args->marks;
  const struct giant_level *level = &marks->level;
  const struct rows *rows = scanned_rows(args);
  bit_id id = is_by_source(args->kind) ? item : own_id(&level->shard.layout, item);
  if (args->kind == SCAN_PULL || args->kind == SCAN_PULL_BACK) {
    for (uint32_t i = first; i < row.length; i += step) {
      bit_id other = allowed_id(rows, row.begin + i, level->filter.allow_mask);
      if (other != NO_VERTEX && bitset_has(level->giant, other)) {
        mark_found(level, id);
        return;
      }
    }
    return;
  }
  if (first >= row.length)
    return;
  bit_id root = args->kind == SCAN_LIST ? own_root(marks, id) : id;
  /* Other ranks list the arcs of an exit under its own id. */
  if (args->kind == SCAN_LIST && first == 0 && bitset_has(marks->border.exits, item))
    list_arc(args, id, id);
  for (uint32_t i = first; i < row.length; i += step) {
    bit_id other = entered_id(rows, row.begin + i, &level->filter);
    if (other == NO_VERTEX)
      continue;
    if (args->kind == SCAN_LIST) {
      list_arc(args, other, root);
    } else if (args->kind == SCAN_BORDER) {
      mark(marks->border.entries, own_local(&level->shard.layout, other));
      mark_found(level, id);
    } else if (!bitset_has(level->giant, other)) {
      mark_found(level, other);
    }
  }
}

/* Per word of the slice, given the slots that all ranks have sent this one. */
struct join_slots_args {
  struct giant_level arrived;
  uint32_t *bits;
};

OPERATION(join_slots, word) {
  uint32_t bits = 0;
  for (uint32_t rank = 0; rank < args->arrived.shard.layout.ranks; rank++)
    bits |= found_by(&args->arrived, rank)[word];
  args->bits[word] = bits;
}

/* Per word of the slice: puts the rank's part of the giant in its slot. */
struct show_giant_args {
  struct giant_level level;
};

OPERATION(show_giant, word) {
  const struct layout *layout = &args->level.shard.layout;
  found_by(&args->level, layout->rank)[word] = args->level.giant[own_word(layout, (uint32_t)word)];
}

/* Per word: closes only the avoided vertices and the giant, or all outside it. */
struct close_words_args {
  const uint32_t *avoided; /* both optional */
  const uint32_t *giant;
  bool is_outside;
  uint32_t *closed;
};

OPERATION(close_words, word) {
  uint32_t giant = optional_word(args->giant, word);
  args->closed[word] = optional_word(args->avoided, word) | (args->is_outside ? ~giant : giant);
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
  const struct shard_view *shard = &marks->level.shard;
  local_index local =
      (local_index)(args->seed ? random_u64(args->seed, i) % shard->layout.owned : i);
  bit_id id = own_id(&shard->layout, local);
  struct arc_range row = rows_at(&shard->by_destination, local);
  if (!row.length || is_avoided(&marks->level.filter, id))
    return;
  if (local_if_own(&shard->layout, shard->by_destination.ids[row.begin + i % row.length]) ==
      NO_VERTEX)
    atomic_add_u32(&marks->counts->crossing_samples, 1);
  uint64_t score = (uint64_t)row.length * (rows_at(&shard->by_source, id).length * 4ULL + 1);
  atomic_max_u64(&marks->counts->best_pivot, (uint64_t)bits_of_float((float)score) << 32 | id);
}

/* Per own vertex, once the giant is the pivot's component, if there is a pivot. */
struct join_giant_args {
  struct marks marks;
  bit_id *joins;
  bit_id pivot;
};

OPERATION(join_giant, local) {
  const struct giant_level *level = &args->marks.level;
  bit_id id = own_id(&level->shard.layout, (local_index)local);
  args->marks.links[local] = (local_index)local;
  args->joins[local] = args->pivot != NO_VERTEX && bitset_has(level->giant, id) ? args->pivot : id;
}
