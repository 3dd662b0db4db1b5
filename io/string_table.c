#include "io/string_table.h"

spate_status string_table_reserve(struct string_table *table, struct pool *pool, uint64_t strings,
                                  uint64_t bytes) {
  uint64_t used = string_table_bytes(table);
  if (table->count + strings >= table->offset_capacity) {
    TRY(HOST_RESIZE(pool, table->offsets, 2 * table->count + strings + 16));
    table->offset_capacity = 2 * table->count + strings + 16;
    table->offsets[0] = 0;
  }
  if (used + bytes >= table->byte_capacity) {
    TRY(HOST_RESIZE(pool, table->bytes, 2 * used + bytes + 64));
    table->byte_capacity = 2 * used + bytes + 64;
  }
  return SPATE_OK;
}

spate_status string_table_add(struct string_table *table, struct pool *pool, struct text text) {
  TRY(string_table_reserve(table, pool, 1, text.length));
  uint64_t used = string_table_bytes(table);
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
