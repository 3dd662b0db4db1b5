/* The hash index of string_table.h, with linear probing. A string's home is given by the top bits
 * of its hash, which its slot keeps, so the index grows without reading a string.
 *
 * Threads intern a batch of texts together. A new text takes a slot under a stand-in for its place:
 * the table's count plus its own number in the batch. Among equal texts the least stand-in wins, so
 * the winners are the first appearances, whichever thread came first. They then get their places.
 */
#define XXH_INLINE_ALL
#include <inttypes.h>
#include <omp.h>

#include "base/atomic.h"
#include "base/in_threads.h"
#include "io/string_table.h"

/* A piece is what a thread takes at a time. */
enum { LOOK_AHEAD = 8, MEMCMP_BYTES = 31, PIECE = 1 << 11, SLOTS_PER_THREAD = 1 << 17 };

static inline uint64_t tag_of(struct text text) {
  return XXH3_64bits(text.start, text.length) >> 32 << 32;
}

static inline bool has_tag(uint64_t entry, uint64_t tag) {
  return (entry ^ tag) >> 32 == 0;
}

static inline uint32_t place_of(uint64_t entry) {
  return (uint32_t)entry - 1;
}

static inline uint64_t *home_of(const struct string_index *index, uint64_t entry) {
  return index->slots + (entry >> 32 << 32 >> (__builtin_clzll(index->slot_count) + 1));
}

static inline uint64_t *slot_after(const struct string_index *index, const uint64_t *slot) {
  return index->slots + ((uint64_t)(slot + 1 - index->slots) & (index->slot_count - 1));
}

/* The slot from this one on that holds the text, or else the empty one where it belongs. */
static inline uint64_t *find_slot(const struct string_index *index,
                                  const struct string_table *table, struct text text, uint64_t tag,
                                  uint64_t *slot) {
  while (*slot &&
         !(has_tag(*slot, tag) && text_equals(text, string_table_get(table, place_of(*slot)))))
    slot = slot_after(index, slot);
  return slot;
}

static spate_status make_room(struct string_index *index, uint64_t strings, struct pool *pool) {
  if (strings >= NO_STRING)
    return FAIL(SPATE_ERROR_INPUT, "there are more than %" PRIu32 " distinct names", NO_STRING - 1);
  if (index->slot_count >= 2 * strings && index->slots)
    return SPATE_OK;
  const struct string_index old = *index;
  uint64_t slot_count = 64;
  while (slot_count < 2 * strings)
    slot_count *= 2;
  TRY(HOST_TOUCHED(pool, index->slots, slot_count));
  index->slot_count = slot_count;
#pragma omp parallel for if (old.slot_count > SLOTS_PER_THREAD)
  for (uint64_t i = 0; i < old.slot_count; i++)
    for (uint64_t *slot = home_of(index, old.slots[i]);
         old.slots[i] && atomic_swap_if_u64(slot, 0, old.slots[i]) != 0;)
      slot = slot_after(index, slot);
  pool_free(pool, old.slots);
  return SPATE_OK;
}

/* Gives whether an equal string is there already. The earlier of the two keeps the slot. */
static bool enter_string(const struct string_index *index, const struct string_table *table,
                         uint64_t place, uint64_t tag) {
  for (uint64_t *slot = home_of(index, tag);; slot = slot_after(index, slot)) {
    uint64_t entry = atomic_swap_if_u64(slot, 0, tag | (place + 1));
    if (entry == 0)
      return false;
    if (has_tag(entry, tag) &&
        text_equals(string_table_get(table, place), string_table_get(table, place_of(entry)))) {
      atomic_min_u64(slot, tag | (place + 1));
      return true;
    }
  }
}

spate_status string_index_update(struct string_index *index, const struct string_table *table,
                                 struct pool *pool) {
  enum { GROUP = 32 };
  TRY(make_room(index, table->count, pool));
  if (index->indexed == table->count)
    return SPATE_OK;
  bool has_repeats = index->has_repeats;
#pragma omp parallel for if (table->count - index->indexed > TEXTS_PER_THREAD)                     \
    reduction(|                                                                                    \
              : has_repeats)
  for (uint64_t first = index->indexed; first < table->count; first += GROUP) {
    uint64_t tags[GROUP];
    uint64_t count = min_u64(GROUP, table->count - first);
    for (uint64_t i = 0; i < count; i++) {
      tags[i] = tag_of(string_table_get(table, first + i));
      __builtin_prefetch(home_of(index, tags[i]));
    }
    for (uint64_t i = 0; i < count; i++)
      has_repeats |= enter_string(index, table, first + i, tags[i]);
  }
  index->has_repeats = has_repeats;
  index->indexed = table->count;
  return SPATE_OK;
}

void string_index_free(struct string_index *index, struct pool *pool) {
  pool_free(pool, index->slots);
  pool_free(pool, index->pieces);
  *index = (struct string_index){0};
}

void string_index_restart(struct string_index *index, struct string_table *table) {
  if (index->indexed > 0)
    memset(index->slots, 0, index->slot_count * sizeof *index->slots);
  index->indexed = table->count = 0;
  index->has_repeats = false;
}

uint32_t string_index_find(const struct string_index *index, const struct string_table *table,
                           struct text text) {
  uint64_t tag = tag_of(text);
  return index->slots ? place_of(*find_slot(index, table, text, tag, home_of(index, tag)))
                      : NO_STRING;
}

spate_status string_index_intern(struct string_index *index, struct string_table *table,
                                 struct pool *pool, struct text text, uint32_t *place) {
  if (index->indexed < table->count)
    TRY(string_index_update(index, table, pool));
  TRY(make_room(index, table->count + 1, pool));
  uint64_t tag = tag_of(text);
  uint64_t *slot = find_slot(index, table, text, tag, home_of(index, tag));
  if (*slot == 0) {
    TRY(string_table_add(table, pool, text));
    *slot = tag | table->count;
    index->indexed++;
  }
  *place = place_of(*slot);
  return SPATE_OK;
}

struct text_piece {
  /* Its texts that the table lacks, and their slots. */
  uint32_t news;
  uint32_t numbers[PIECE];
  uint64_t *slots[PIECE];
  /* Of the first appearances among those, and then of all strings that come before them. */
  uint64_t strings;
  uint64_t bytes;
};

struct batch {
  struct string_index index;
  struct string_table table; /* its count stays as it was before the batch */
  const struct text *texts;
  uint32_t *places;
};

static inline struct text text_at(const struct batch *batch, uint32_t place) {
  return place < batch->table.count ? string_table_get(&batch->table, place)
                                    : batch->texts[place - batch->table.count];
}

static inline void find_or_claim(const struct batch *batch, uint32_t number, uint64_t tag,
                                 uint64_t *slot, struct text_piece *piece) {
  uint64_t own = tag | (batch->table.count + number + 1);
  for (;; slot = slot_after(&batch->index, slot)) {
    uint64_t entry = atomic_read_u64(slot);
    if (entry == 0 && (entry = atomic_swap_if_u64(slot, 0, own)) == 0)
      break;
    if (!has_tag(entry, tag) || !text_equals(batch->texts[number], text_at(batch, place_of(entry))))
      continue;
    batch->places[number] = place_of(entry);
    if (place_of(entry) < batch->table.count)
      return;
    atomic_min_u64(slot, own);
    break;
  }
  piece->numbers[piece->news] = number;
  piece->slots[piece->news++] = slot;
}

/* A look-up misses the cache for the slot, the offsets and the bytes. So it goes in four steps,
 * some texts apart, and each fetches what the next will read. Without a piece it claims no slot. */
static void look_up_piece(const struct batch batch, uint32_t first, uint32_t count,
                          struct text_piece *piece) {
  enum { RING = 4 * LOOK_AHEAD };
  uint64_t tags[RING];
  uint64_t *slots[RING];
  uint32_t likely[RING];
  if (piece)
    piece->news = 0;
  for (uint32_t step = 0; step < count + 3 * LOOK_AHEAD; step++) {
    uint32_t i = step;
    if (i < count) {
      tags[i % RING] = tag_of(batch.texts[first + i]);
      slots[i % RING] = home_of(&batch.index, tags[i % RING]);
      __builtin_prefetch(slots[i % RING]);
      __builtin_prefetch(slots[i % RING] + 1);
    }
    if ((i -= LOOK_AHEAD) < count) {
      uint64_t entry;
      while ((entry = atomic_read_u64(slots[i % RING])) && !has_tag(entry, tags[i % RING]))
        slots[i % RING] = slot_after(&batch.index, slots[i % RING]);
      likely[i % RING] = place_of(entry);
      if (place_of(entry) < batch.table.count) {
        __builtin_prefetch(&batch.table.offsets[place_of(entry)]);
        __builtin_prefetch(&batch.table.offsets[place_of(entry) + 1]);
      }
    }
    if ((i -= LOOK_AHEAD) < count && likely[i % RING] < batch.table.count) {
      struct text text = string_table_get(&batch.table, likely[i % RING]);
      __builtin_prefetch(text.start);
      __builtin_prefetch(text.start + text.length / 2);
      __builtin_prefetch(text.start + max_u64(text.length, MEMCMP_BYTES));
    }
    if ((i -= LOOK_AHEAD) >= count)
      continue;
    if (piece)
      find_or_claim(&batch, first + i, tags[i % RING], slots[i % RING], piece);
    else
      batch.places[i] = place_of(
          *find_slot(&batch.index, &batch.table, batch.texts[i], tags[i % RING], slots[i % RING]));
  }
}

void string_index_find_all(const struct string_index *index, const struct string_table *table,
                           const struct text *texts, uint64_t count, uint32_t *places) {
  IN_THREADS_IF(
      count > PIECE, schedule(static), for (uint64_t done = 0; done < count; done += PIECE) {
        look_up_piece((struct batch){*index, *table, texts + done, places + done}, 0,
                      (uint32_t)min_u64(PIECE, count - done), NULL);
      });
}

/* Notes as each new text's place the number of its first appearance. */
static void find_firsts(const struct batch *batch, struct text_piece *piece) {
  uint64_t strings = 0;
  uint64_t bytes = 0;
  for (uint32_t i = 0; i < piece->news; i++) {
    uint32_t number = piece->numbers[i];
    batch->places[number] = (uint32_t)(place_of(*piece->slots[i]) - batch->table.count);
    bool is_first = batch->places[number] == number;
    strings += is_first;
    bytes += is_first ? batch->texts[number].length : 0;
  }
  piece->strings = strings;
  piece->bytes = bytes;
}

/* Leaves the later appearances in the piece. */
static void add_firsts(const struct batch *batch, struct text_piece *piece) {
  uint32_t later = 0;
  for (uint32_t i = 0; i < piece->news; i++) {
    uint32_t number = piece->numbers[i];
    if (batch->places[number] != number) {
      piece->numbers[later++] = number;
      continue;
    }
    struct text text = batch->texts[number];
    memcpy(batch->table.bytes + piece->bytes, text.start, text.length);
    batch->places[number] = (uint32_t)piece->strings++;
    batch->table.offsets[piece->strings] = piece->bytes += text.length;
    *piece->slots[i] = *piece->slots[i] >> 32 << 32 | piece->strings;
  }
  piece->news = later;
}

static spate_status intern_batch(struct batch batch, uint32_t count, struct string_table *table,
                                 struct pool *pool) {
  struct text_piece *pieces = batch.index.pieces;
  uint32_t piece_count = (uint32_t)divide_up(count, PIECE);
#pragma omp parallel if (count > TEXTS_PER_THREAD) firstprivate(batch)
  {
#pragma omp for schedule(dynamic)
    for (uint32_t i = 0; i < piece_count; i++)
      look_up_piece(batch, i * PIECE, min_u32(PIECE, count - i * PIECE), &pieces[i]);
#pragma omp for schedule(dynamic) nowait
    for (uint32_t i = 0; i < piece_count; i++)
      find_firsts(&batch, &pieces[i]);
  }
  uint64_t strings = table->count;
  uint64_t bytes = string_table_bytes(table);
  for (struct text_piece *piece = pieces; piece < pieces + piece_count; piece++) {
    strings += piece->strings;
    bytes += piece->bytes;
    piece->strings = strings - piece->strings;
    piece->bytes = bytes - piece->bytes;
  }
  if (strings == table->count)
    return SPATE_OK;
  TRY(string_table_reserve(table, pool, strings - table->count, bytes - string_table_bytes(table)));
  pool_touch(pool, table->offsets, (table->count + 1) * sizeof(uint64_t),
             (strings + 1) * sizeof(uint64_t));
  pool_touch(pool, table->bytes, string_table_bytes(table), bytes);
  batch.table = *table;
#pragma omp parallel if (count > TEXTS_PER_THREAD) firstprivate(batch)
  {
#pragma omp for schedule(dynamic)
    for (uint32_t i = 0; i < piece_count; i++)
      add_firsts(&batch, &pieces[i]);
#pragma omp for nowait
    for (uint32_t i = 0; i < piece_count; i++)
      for (const uint32_t *at = pieces[i].numbers; at < pieces[i].numbers + pieces[i].news; at++)
        batch.places[*at] = batch.places[batch.places[*at]];
  }
  table->count = strings;
  return SPATE_OK;
}

spate_status string_index_intern_all(struct string_index *index, struct string_table *table,
                                     struct pool *pool, const struct text *texts, uint64_t count,
                                     uint32_t *places) {
  if (count == 0)
    return SPATE_OK;
  TRY(string_index_update(index, table, pool));
  uint64_t most = 4 * (uint64_t)omp_get_max_threads() * TEXTS_PER_THREAD;
  uint64_t even = divide_up(count, count / most + 1);
  if (index->piece_count < divide_up(even, PIECE)) {
    TRY(HOST_RESIZE(pool, index->pieces, 2 * divide_up(even, PIECE)));
    index->piece_count = 2 * divide_up(even, PIECE);
  }
  for (uint64_t done = 0, size; done < count; done += size) {
    TRY(interrupt_poll());
    /* The stand-ins must be places too. */
    size = min_u64(min_u64(even, count - done), max_u64(1, NO_STRING - 1 - table->count));
    TRY(make_room(index, table->count + size, pool));
    TRY(intern_batch((struct batch){*index, *table, texts + done, places + done}, (uint32_t)size,
                     table, pool));
    index->indexed = table->count;
  }
  return SPATE_OK;
}
