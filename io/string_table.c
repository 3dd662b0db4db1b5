#include "io/string_table.h"

#include <inttypes.h>
#include <xxhash.h>

spate_status string_table_add(struct string_table *table, struct pool *pool, struct text text) {
  uint64_t used = string_table_bytes(table);
  if (table->count + 2 > table->offset_capacity) {
    TRY(HOST_RESIZE(pool, table->offsets, 2 * table->count + 16));
    table->offset_capacity = 2 * table->count + 16;
    table->offsets[0] = 0;
  }
  if (used + text.length >= table->byte_capacity) {
    TRY(HOST_RESIZE(pool, table->bytes, 2 * used + text.length + 64));
    table->byte_capacity = 2 * used + text.length + 64;
  }
  memcpy(table->bytes + used, text.start, text.length);
  table->offsets[++table->count] = used + text.length;
  return SPATE_OK;
}

spate_status string_table_lay_out(struct string_table *table, struct pool *pool) {
  for (uint64_t i = 0; i < table->count; i++)
    table->offsets[i + 1] += table->offsets[i];
  return HOST_ARRAY(pool, table->bytes, string_table_bytes(table));
}

spate_status string_table_broadcast(struct string_table *table, struct pool *pool,
                                    struct team *team, int root) {
  uint64_t sizes[2] = {table->count, string_table_bytes(table)};
  TRY(team_broadcast(team, sizes, sizeof sizes, root));
  if (sizes[0] == 0)
    return SPATE_OK;
  if (team->rank != root) {
    TRY(HOST_ARRAY(pool, table->offsets, sizes[0] + 1));
    TRY(HOST_ARRAY(pool, table->bytes, sizes[1]));
    table->count = sizes[0];
  }
  TRY(team_broadcast(team, table->offsets, (sizes[0] + 1) * sizeof *table->offsets, root));
  return team_broadcast(team, table->bytes, sizes[1], root);
}

spate_status string_table_route(const struct string_table *table, struct team *team,
                                uint64_t *counts, struct pool *pool,
                                struct string_table *received) {
  SCOPED_POOL(scratch);
  uint64_t *byte_counts;
  uint64_t *lengths;
  TRY(HOST_ARRAY(&scratch, byte_counts, (uint64_t)team->size));
  TRY(HOST_ARRAY(&scratch, lengths, table->count));
  uint64_t i = 0;
  for (int rank = 0; rank < team->size; rank++)
    for (uint64_t end = i + counts[rank]; i < end; i++)
      byte_counts[rank] += lengths[i] = string_table_get(table, i).length;
  *received = (struct string_table){0};
  TRY(team_route(team, lengths, sizeof *lengths, counts, pool, (void **)&received->offsets,
                 &received->count));
  pool_free(&scratch, lengths);
  TRY(HOST_RESIZE(pool, received->offsets, received->count + 1));
  uint64_t bytes = 0;
  for (i = 0; i < received->count; i++) {
    uint64_t length = received->offsets[i];
    received->offsets[i] = bytes;
    bytes += length;
  }
  received->offsets[received->count] = bytes;
  return team_route(team, table->bytes, 1, byte_counts, pool, (void **)&received->bytes, &bytes);
}

void string_table_free(struct string_table *table, struct pool *pool) {
  pool_free(pool, table->offsets);
  pool_free(pool, table->bytes);
  *table = (struct string_table){0};
}

static uint64_t hash_of(struct text text) {
  return XXH3_64bits(text.start, text.length);
}

/* The slot that holds the text, or else the empty one where it belongs. */
static uint64_t *find_slot(const struct string_index *index, const struct string_table *table,
                           struct text text, uint64_t hash) {
  for (uint64_t at = hash;; at++) {
    uint64_t *slot = &index->slots[at & (index->slot_count - 1)];
    if (*slot == 0 || (*slot >> 32 == hash >> 32 &&
                       text_equals(text, string_table_get(table, (uint32_t)*slot - 1))))
      return slot;
  }
}

static spate_status make_room(struct string_index *index, uint64_t strings, struct pool *pool) {
  if (strings >= NO_STRING)
    return FAIL(SPATE_ERROR_INPUT, "there are more than %" PRIu32 " distinct names", NO_STRING - 1);
  if (index->slot_count >= 2 * strings && index->slots)
    return SPATE_OK;
  pool_free(pool, index->slots);
  *index = (struct string_index){0};
  uint64_t slot_count = 64;
  while (slot_count < 2 * strings)
    slot_count *= 2;
  TRY(HOST_ARRAY(pool, index->slots, slot_count));
  index->slot_count = slot_count;
  return SPATE_OK;
}

spate_status string_index_update(struct string_index *index, const struct string_table *table,
                                 struct pool *pool) {
  TRY(make_room(index, table->count, pool));
  for (; index->indexed < table->count; index->indexed++) {
    struct text text = string_table_get(table, index->indexed);
    uint64_t hash = hash_of(text);
    uint64_t *slot = find_slot(index, table, text, hash);
    if (*slot)
      index->has_repeats = true;
    else
      *slot = hash >> 32 << 32 | (index->indexed + 1);
  }
  return SPATE_OK;
}

uint32_t string_index_find(const struct string_index *index, const struct string_table *table,
                           struct text text) {
  return index->slots ? (uint32_t)*find_slot(index, table, text, hash_of(text)) - 1 : NO_STRING;
}

spate_status string_index_intern(struct string_index *index, struct string_table *table,
                                 struct pool *pool, struct text text, uint32_t *place) {
  *place = string_index_find(index, table, text);
  if (*place != NO_STRING)
    return SPATE_OK;
  *place = (uint32_t)table->count;
  TRY(string_table_add(table, pool, text));
  return string_index_update(index, table, pool);
}

spate_status string_table_unite(const struct string_table *mine, struct team *team,
                                struct pool *pool, struct string_table *all,
                                struct string_index *index) {
  for (int root = 0; root < team->size; root++) {
    SCOPED_POOL(scratch);
    struct string_table theirs = root == team->rank ? *mine : (struct string_table){0};
    TRY(string_table_broadcast(&theirs, &scratch, team, root));
    uint32_t place;
    for (uint64_t i = 0; i < theirs.count; i++)
      TRY(string_index_intern(index, all, pool, string_table_get(&theirs, i), &place));
  }
  return SPATE_OK;
}
