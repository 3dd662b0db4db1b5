#include "src/import/view_names.h"

#include <inttypes.h>

#include "src/ids/name_directory.h"

enum { NAMES_PER_CHUNK = 1 << 16 };

static spate_status check_list(const char *const *names, uint64_t count, const char *list) {
  for (uint64_t i = 0; i < count; i++)
    if (!names || !names[i])
      return FAIL(SPATE_ERROR_INPUT, "%s[%" PRIu64 "] is NULL", list, i);
  return SPATE_OK;
}

/* Gives the distinct names, and each name's place among them. */
static spate_status drop_repeats(const char *const *names, uint64_t count, struct pool *pool,
                                 struct string_table *distinct, uint32_t *places) {
  SCOPED_POOL(scratch);
  struct string_index index = {0};
  struct text *texts;
  TRY(HOST_ARRAY(&scratch, texts, min_u64(count, NAMES_PER_CHUNK)));
  for (uint64_t done = 0; done < count; done += NAMES_PER_CHUNK) {
    uint64_t chunk = min_u64(NAMES_PER_CHUNK, count - done);
    for (uint64_t i = 0; i < chunk; i++)
      texts[i] = whole_text(names[done + i]);
    TRY(string_index_intern_all(&index, distinct, pool, texts, chunk, places + done));
  }
  string_index_free(&index, pool);
  return SPATE_OK;
}

static spate_status number_in_directory(spate_graph *graph, struct string_table *names,
                                        uint32_t *vertices) {
  SCOPED_POOL(scratch);
  struct team *team = &graph->context->team;
  uint64_t count = names->count;
  uint64_t *hashes;
  TRY(HOST_ARRAY(&scratch, hashes, (uint64_t)team->size));
  if (count > 0)
    hashes[team->rank] = HASH_OF(XXH3_64bits(names->bytes, string_table_bytes(names)),
                                 XXH3_64bits(names->offsets, count * sizeof *names->offsets));
  TRY(team_gather(team, hashes, sizeof *hashes));
  /* If all have the same list, rank 0 numbers it for them. */
  bool is_common = memcmp(hashes, hashes + 1, (size_t)(team->size - 1) * sizeof *hashes) == 0;
  struct name_directory directory = {team, &scratch};
  const struct string_table none = {0};
  TRY(name_directory_number(&directory, is_common && team->rank > 0 ? &none : names, vertices));
  string_table_free(names, &graph->pool);
  if (is_common)
    TRY(team_broadcast(team, vertices, count * sizeof *vertices, 0));
  return name_directory_finish(&directory, graph);
}

spate_status name_vertices_by_tables(spate_graph *graph, struct string_table *distinct,
                                     struct pool *pool, uint32_t **vertices) {
  struct team *team = &graph->context->team;
  *vertices = NULL;
  if (team->size == 1)
    return vertex_ids_adopt_names(&graph->ids, team, &graph->pool, distinct, distinct->count);
  TRY(HOST_ARRAY(pool, *vertices, distinct->count));
  return number_in_directory(graph, distinct, *vertices);
}

spate_status name_vertices_by_lists(spate_graph *graph, const char *const *names, uint64_t count,
                                    uint32_t *vertices) {
  SCOPED_POOL(scratch);
  struct string_table distinct = {0};
  uint32_t *chosen;
  TRY(check_list(names, count, "names"));
  TRY(drop_repeats(names, count, &graph->pool, &distinct, vertices));
  TRY(name_vertices_by_tables(graph, &distinct, &scratch, &chosen));
  for (uint64_t i = 0; chosen && i < count; i++)
    vertices[i] = chosen[vertices[i]];
  return SPATE_OK;
}

spate_status check_kind_count(uint64_t count) {
  if (count > MOST_KINDS)
    return FAIL(SPATE_ERROR_INPUT, "there are %" PRIu64 " kinds, more than the limit of %d", count,
                MOST_KINDS);
  return SPATE_OK;
}

spate_status name_kinds_by_lists(spate_graph *graph, const char *const *names, uint64_t count,
                                 uint32_t *words) {
  SCOPED_POOL(scratch);
  struct string_table mine = {0};
  struct string_table all = {0};
  struct string_index index = {0};
  TRY(check_list(names, count, "kind_names"));
  TRY(drop_repeats(names, count, &scratch, &mine, words));
  TRY(string_table_unite(&mine, &graph->context->team, &scratch, &all, &index));
  TRY(check_kind_count(all.count));
  for (uint64_t kind = 0; kind < all.count; kind++)
    TRY(graph_add_kind(graph, string_table_get(&all, kind)));
  for (uint64_t i = 0; i < count; i++)
    words[i] = word_of_kind(string_index_find(&index, &all, whole_text(names[i])), all.count);
  return SPATE_OK;
}
