/* One rank's part of a graph, as the kernels see it.
 *
 * Kernels name vertices by id, which is a bit position in a bitset over the whole graph. A rank
 * owns `slice_words` of its words, and a vertex's place among those is its local index. */
#pragma once

#include "base/bitset.h"
#include "kernels/shard/edges.h"

/* Local word w of rank r is word r * rank_step + w * word_step. Skewed graphs are dealt word by
 * word, so that hubs have the lowest ids at any rank count; others are cut into runs. */
struct layout {
  uint32_t ranks;
  uint32_t rank;
  uint32_t slice_words; /* a multiple of 32, for slices of 128 bytes */
  uint32_t words;       /* ranks * slice_words */
  uint32_t rank_step;
  uint32_t word_step;
  uint32_t owned; /* this rank's vertices; the rest of its slice is padding */
};

PORTABLE uint32_t word_of_rank(const struct layout *layout, uint32_t rank, uint32_t local_word) {
  return rank * layout->rank_step + local_word * layout->word_step;
}

PORTABLE uint32_t own_word(const struct layout *layout, uint32_t local_word) {
  return word_of_rank(layout, layout->rank, local_word);
}

PORTABLE bit_id own_id(const struct layout *layout, local_index local) {
  return own_word(layout, local >> 5) << 5 | (local & 31);
}

PORTABLE uint32_t owner_of(const struct layout *layout, bit_id id) {
  return layout->word_step == 1 ? (id >> 5) / layout->rank_step : (id >> 5) % layout->word_step;
}

PORTABLE local_index local_in_rank(const struct layout *layout, uint32_t rank, bit_id id) {
  if (layout->word_step == 1)
    return id - (rank * layout->rank_step << 5);
  return (id >> 5) / layout->word_step << 5 | (id & 31);
}

PORTABLE local_index own_local(const struct layout *layout, bit_id id) {
  return local_in_rank(layout, layout->rank, id);
}

/* NO_VERTEX if another rank owns it. The id may be NO_VERTEX too. */
PORTABLE local_index local_if_own(const struct layout *layout, bit_id id) {
  if (layout->ranks == 1 || id == NO_VERTEX)
    return id;
  return owner_of(layout, id) == layout->rank ? own_local(layout, id) : NO_VERTEX;
}

/* Which of 32 ids have a row, and how many rows come before them. */
struct __attribute__((aligned(8))) row_index {
  uint32_t present;
  uint32_t before;
};

/* Sorted rows of ids. */
struct rows {
  const uint32_t *narrow_offsets; /* one of the two is set */
  const uint64_t *wide_offsets;
  const bit_id *ids;
  const uint32_t *kinds;         /* NULL if every arc may be followed */
  const struct row_index *index; /* NULL if every vertex has a row */
  /* Only in a graph of numbered kinds, whose `kinds` are the classes of a query. An arc has its
   * kind's number, or MORE_KINDS and the place of its list. All numbers of a list but the last
   * have MORE_KINDS too. */
  const uint32_t *kind_numbers;
  const uint32_t *kind_lists;
};

#define MORE_KINDS (1U << 31)

struct arc_range {
  uint64_t begin;
  uint32_t length;
};

PORTABLE uint64_t rows_offset(const struct rows *rows, uint32_t number) {
  return rows->narrow_offsets ? rows->narrow_offsets[number] : rows->wide_offsets[number];
}

PORTABLE uint32_t indexed_row(struct row_index index, bit_id id) {
  return index.before + count_bits(index.present & (bit_of(id) - 1));
}

PORTABLE struct arc_range rows_at(const struct rows *rows, uint32_t number) {
  struct arc_range row = {0, 0};
  if (rows->index) {
    struct row_index index = rows->index[number >> 5];
    if (!(index.present & bit_of(number)))
      return row;
    number = indexed_row(index, number);
  }
  row.begin = rows_offset(rows, number);
  row.length = (uint32_t)(rows_offset(rows, number + 1) - row.begin);
  return row;
}

PORTABLE bool arc_allowed(const struct rows *rows, uint64_t arc, uint32_t allow_mask) {
  return !rows->kinds || (rows->kinds[arc] & allow_mask);
}

/* No kernel that reads rows changes them, so a GPU may use its read-only cache. */
PORTABLE uint32_t row_word(const uint32_t *words, uint64_t arc) {
  return GPU_OR_CPU(__ldg(&words[arc]), words[arc]);
}

/* The classes of an arc with this word in `kind_numbers`, by a table of a mask for each kind. */
PORTABLE uint32_t word_classes(const struct rows *rows, uint32_t word, const uint32_t *classes) {
  if (!(word & MORE_KINDS))
    return classes[word];
  uint32_t mask = 0;
  for (const uint32_t *list = rows->kind_lists + (word & ~MORE_KINDS); word & MORE_KINDS; list++) {
    word = *list;
    mask |= classes[word & ~MORE_KINDS];
  }
  return mask;
}

/* for (struct kind_cursor at = arc_kinds(rows, arc); next_kind(&at);) takes an arc's kinds in
 * rising order. The rows must be those of a graph with kinds, and not a query's. */
struct kind_cursor {
  uint32_t kind;
  uint32_t mask;        /* of those to come, */
  const uint32_t *list; /* or else the next of their numbers */
};

PORTABLE struct kind_cursor arc_kinds(const struct rows *rows, uint64_t arc) {
  struct kind_cursor at = {0, 0, NULL};
  if (!rows->kind_numbers)
    at.mask = rows->kinds[arc];
  else if (rows->kind_numbers[arc] & MORE_KINDS)
    at.list = rows->kind_lists + (rows->kind_numbers[arc] & ~MORE_KINDS);
  else
    at.list = rows->kind_numbers + arc;
  return at;
}

PORTABLE bool next_kind(struct kind_cursor *at) {
  if (at->list) {
    at->kind = *at->list & ~MORE_KINDS;
    at->list = *at->list & MORE_KINDS ? at->list + 1 : NULL;
    return true;
  }
  if (!at->mask)
    return false;
  at->kind = lowest_bit(at->mask);
  at->mask &= at->mask - 1;
  return true;
}

/* The far end of an arc, or NO_VERTEX if it has no allowed kind. */
PORTABLE bit_id allowed_id(const struct rows *rows, uint64_t arc, uint32_t allow_mask) {
  bit_id id = row_word(rows->ids, arc);
  return !rows->kinds || (row_word(rows->kinds, arc) & allow_mask) ? id : NO_VERTEX;
}

/* The same for an offset in a row, which may be past its end. The id is loaded last, so that a GPU
 * need not wait for it before it starts the next call. */
PORTABLE bit_id allowed_id_in(const struct rows *rows, struct arc_range row, uint64_t offset,
                              uint32_t allow_mask) {
  bool is_allowed = offset < row.length && arc_allowed(rows, row.begin + offset, allow_mask);
  return is_allowed ? row_word(rows->ids, row.begin + offset) : NO_VERTEX;
}

/* A row's first four allowed ids, padded with NO_VERTEX. The first two are swapped if more
 * follow, which takes no bit from the ids. */
struct __attribute__((aligned(16))) row_head {
  bit_id ids[4];
};

/* Ids below this have their own out-degree bound; later ones share one in groups. */
enum { EXACT_DEGREE_IDS = 2048 };

struct shard_view {
  struct layout layout;
  uint64_t arcs;
  struct rows by_destination; /* a row per local index */
  struct rows by_source;      /* a row per id; its targets are all this rank's */
  local_index single_from;    /* no row from this local index on has two arcs */
  /* Upper bounds on out-degrees in the whole graph: EXACT_DEGREE_IDS, then one per group. */
  const uint32_t *degree_bounds;
  uint32_t group_bits;  /* a group is a word, or on several ranks a few */
  uint32_t source_rows; /* of by_source */

  /* Made for one allow mask, from by_destination. */
  const bit_id *firsts; /* each row's first allowed id */
  const struct row_head *heads;
  const uint32_t *matrix; /* optional: per local index, a bitset of its predecessors */
  const uint32_t *table;  /* optional: per frontier byte and value, the own words that it reaches */
};

PORTABLE uint32_t degree_bound(const struct shard_view *shard, bit_id id) {
  return shard
      ->degree_bounds[id < EXACT_DEGREE_IDS ? id : EXACT_DEGREE_IDS + (id >> shard->group_bits)];
}

PORTABLE uint64_t table_place(const struct layout *layout, uint64_t tile, uint32_t byte,
                              uint32_t local_word) {
  return (tile * 256 + byte) * bitset_words(layout->owned) + local_word;
}

/* Work on every arc comes in runs of this many, so that a giant row is shared. */
enum { ARCS_PER_RUN = 128 };

/* The part of one by-destination row that lies in a run. */
struct run_cursor {
  local_index local;
  uint64_t begin;
  uint64_t end;
  uint64_t run_end;
};

PORTABLE local_index row_of_arc(const struct shard_view *shard, uint64_t arc) {
  uint32_t low = 0;
  for (uint32_t high = shard->layout.owned; high - low > 1;) {
    uint32_t middle = low + (high - low) / 2;
    if (rows_offset(&shard->by_destination, middle) <= arc)
      low = middle;
    else
      high = middle;
  }
  return low;
}

/* for (struct run_cursor at = run_start(shard, run); run_next(shard, &at);) */
PORTABLE struct run_cursor run_start(const struct shard_view *shard, uint64_t run) {
  uint64_t first = run * ARCS_PER_RUN;
  struct run_cursor at = {row_of_arc(shard, first) - 1, first, first,
                          min_u64(first + ARCS_PER_RUN, shard->arcs)};
  return at;
}

PORTABLE bool run_next(const struct shard_view *shard, struct run_cursor *at) {
  if (at->end == at->run_end)
    return false;
  at->local++;
  at->begin = at->end;
  if (rows_offset(&shard->by_destination, at->local + 1) == at->begin) /* many may be empty */
    at->local = row_of_arc(shard, at->begin);
  at->end = min_u64(rows_offset(&shard->by_destination, at->local + 1), at->run_end);
  return true;
}
