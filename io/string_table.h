/* Many strings as offsets plus bytes, the form that they have in our files too. */
#pragma once

#include "base/team.h"
#include "io/text.h"

/* Starts as all zeros. Its arrays belong to the pool that is passed with it. */
struct string_table {
  uint64_t count;
  uint64_t *offsets; /* count + 1 of them, from 0; may be NULL while there are no strings */
  char *bytes;       /* without terminators */
  uint64_t offset_capacity;
  uint64_t byte_capacity;
};

static inline struct text string_table_get(const struct string_table *table, uint64_t index) {
  return (struct text){table->bytes + table->offsets[index],
                       table->offsets[index + 1] - table->offsets[index]};
}

static inline uint64_t string_table_bytes(const struct string_table *table) {
  return table->count ? table->offsets[table->count] : 0;
}

/* Points `texts` at each of the strings. */
static inline void string_table_list(const struct string_table *table, struct text *texts) {
  for (uint64_t i = 0; i < table->count; i++)
    texts[i] = string_table_get(table, i);
}

/* Makes room for so many more strings and bytes. */
spate_status string_table_reserve(struct string_table *table, struct pool *pool, uint64_t strings,
                                  uint64_t bytes);

spate_status string_table_add(struct string_table *table, struct pool *pool, struct text text);

/* To fill a table in any order: put each string's length in the offset after its own, lay the table
 * out, which allocates its bytes, and fill each string in. */
spate_status string_table_lay_out(struct string_table *table, struct pool *pool);

static inline void string_table_fill(const struct string_table *table, uint64_t index,
                                     struct text text) {
  memcpy(table->bytes + table->offsets[index], text.start, text.length);
}

/* Collective. Copies the root's table to the other ranks, whose tables must be empty. */
spate_status string_table_broadcast(struct string_table *table, struct pool *pool,
                                    struct team *team, int root);

/* Collective. team_route for strings: `counts[r]` of them go to each rank r, and `counts` then says
 * how many came from each. */
spate_status string_table_route(const struct string_table *table, struct team *team,
                                uint64_t *counts, struct pool *pool, struct string_table *received);

/* Frees its arrays early, and leaves it empty. */
void string_table_free(struct string_table *table, struct pool *pool);

/* A hash index over a table of fewer than 2^32 - 1 strings. Starts as all zeros. */
struct string_index {
  uint64_t *slots; /* the upper half of a string's hash, and its index + 1 */
  uint64_t slot_count;
  uint64_t indexed;
  bool has_repeats;
  struct text_piece *pieces; /* scratch of string_index_intern_all */
  uint64_t piece_count;
};

#define NO_STRING UINT32_MAX

/* Brings the index up to date with the table. Of equal strings it keeps the first. */
spate_status string_index_update(struct string_index *index, const struct string_table *table,
                                 struct pool *pool);

/* Frees its arrays early, and leaves it empty. */
void string_index_free(struct string_index *index, struct pool *pool);

/* Empties both, but keeps their memory. */
void string_index_restart(struct string_index *index, struct string_table *table);

/* The place of the text in the table, or NO_STRING. */
uint32_t string_index_find(const struct string_index *index, const struct string_table *table,
                           struct text text);

/* The same for each of the texts, on all threads, once the index has been updated. */
void string_index_find_all(const struct string_index *index, const struct string_table *table,
                           const struct text *texts, uint64_t count, uint32_t *places);

/* Finds the text, and adds it to the table if it is new. */
spate_status string_index_intern(struct string_index *index, struct string_table *table,
                                 struct pool *pool, struct text text, uint32_t *place);

/* The same for each of the texts in turn, but on all threads. They must lie outside the table. It
 * is fastest with TEXTS_PER_THREAD or more for each thread. After a failure the index is useless.
 */
enum { TEXTS_PER_THREAD = 1 << 15 };
spate_status string_index_intern_all(struct string_index *index, struct string_table *table,
                                     struct pool *pool, const struct text *texts, uint64_t count,
                                     uint32_t *places);

/* Collective. Interns every rank's strings on all ranks, in rank order. */
spate_status string_table_unite(const struct string_table *mine, struct team *team,
                                struct pool *pool, struct string_table *all,
                                struct string_index *index);
