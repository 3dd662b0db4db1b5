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
  struct string_index index = {0};
  for (uint64_t i = 0; i < count; i++) {
    if (i % NAMES_PER_CHUNK == 0)
      TRY(interrupt_poll());
    TRY(string_index_intern(&index, distinct, pool, whole_text(names[i]), &places[i]));
  }
  string_index_free(&index, pool);
  return SPATE_OK;
}

/* One rank gives names, and the others none. */
static spate_status number_chunk(struct name_directory *directory, const char *const *names,
                                 uint64_t count, uint32_t *vertices) {
  SCOPED_POOL(scratch);
  struct string_table distinct = {0};
  uint32_t *chosen;
  TRY(drop_repeats(names, count, &scratch, &distinct, vertices));
  TRY(HOST_ARRAY(&scratch, chosen, distinct.count));
  TRY(name_directory_number(directory, &distinct, chosen));
  for (uint64_t i = 0; i < count; i++)
    vertices[i] = chosen[vertices[i]];
  return SPATE_OK;
}

struct list_facts {
  uint64_t count;
  uint64_t hash;
};

static spate_status number_in_directory(spate_graph *graph, const char *const *names,
                                        uint64_t count, uint32_t *vertices) {
  SCOPED_POOL(scratch);
  struct team *team = &graph->context->team;
  struct list_facts *lists;
  TRY(HOST_ARRAY(&scratch, lists, (uint64_t)team->size));
  struct list_facts *own = &lists[team->rank];
  for (; own->count < count; own->count++)
    own->hash = mix_u64(own->hash + 1) ^ hash_of_text(names[own->count]);
  TRY(team_gather(team, lists, sizeof *lists));
  /* If all have the same list, rank 0 numbers it for them. */
  bool is_common = memcmp(lists, lists + 1, (size_t)(team->size - 1) * sizeof *lists) == 0;
  struct name_directory directory = {team, &scratch};
  for (int asker = 0; asker < (is_common ? 1 : team->size); asker++)
    for (uint64_t done = 0; done < lists[asker].count; done += NAMES_PER_CHUNK) {
      uint64_t chunk = min_u64(NAMES_PER_CHUNK, lists[asker].count - done);
      TRY(asker == team->rank ? number_chunk(&directory, names + done, chunk, vertices + done)
                              : number_chunk(&directory, names, 0, vertices));
      team_progress(team, "numbering names: %" PRIu64, directory.count);
    }
  if (is_common)
    TRY(team_broadcast(team, vertices, count * sizeof *vertices, 0));
  return name_directory_finish(&directory, graph);
}

spate_status name_vertices_by_lists(spate_graph *graph, const char *const *names, uint64_t count,
                                    uint32_t *vertices) {
  struct team *team = &graph->context->team;
  TRY(check_list(names, count, "names"));
  if (team->size > 1)
    return number_in_directory(graph, names, count, vertices);
  struct string_table distinct = {0};
  TRY(drop_repeats(names, count, &graph->pool, &distinct, vertices));
  return vertex_ids_adopt_names(&graph->ids, team, &graph->pool, &distinct, distinct.count);
}

spate_status name_kinds_by_lists(spate_graph *graph, const char *const *names, uint64_t count,
                                 uint32_t *masks) {
  SCOPED_POOL(scratch);
  struct string_table mine = {0};
  struct string_table all = {0};
  struct string_index index = {0};
  TRY(check_list(names, count, "kind_names"));
  TRY(drop_repeats(names, count, &scratch, &mine, masks));
  TRY(string_table_unite(&mine, &graph->context->team, &scratch, &all, &index));
  if (all.count > MOST_KINDS)
    return FAIL(SPATE_ERROR_INPUT, "there are %" PRIu64 " kinds, more than the limit of %d",
                all.count, MOST_KINDS);
  for (uint64_t kind = 0; kind < all.count; kind++)
    TRY(graph_add_kind(graph, string_table_get(&all, kind)));
  for (uint64_t i = 0; i < count; i++)
    masks[i] = 1U << string_index_find(&index, &all, whole_text(names[i]));
  return SPATE_OK;
}
