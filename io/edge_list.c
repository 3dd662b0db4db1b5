#include "io/edge_list.h"

#include <omp.h>

#include "base/vectorised.h"
#include "io/table/numbers.h"

/* Pages that are never touched cost nothing, and large blocks grow without a copy. */
static spate_status grow(struct id_pairs *pairs, struct pool *pool, uint64_t more) {
  uint64_t capacity = max_u64(pairs->count + more, pairs->capacity + pairs->capacity / 2 + 64);
  for (int end = 0; end < 2; end++) {
    TRY(HOST_RESIZE(pool, pairs->low[end], capacity));
    if (pairs->high[end])
      TRY(HOST_RESIZE(pool, pairs->high[end], capacity));
  }
  pairs->capacity = capacity;
  return SPATE_OK;
}

VECTORISED void id_pairs_copy(const struct id_pairs *pairs, int end, uint64_t first, uint64_t count,
                              int64_t *ids) {
  const uint32_t *low = pairs->low[end] + first;
  const uint32_t *high = pairs->high[end] ? pairs->high[end] + first : NULL;
  for (uint64_t i = 0; i < count; i++)
    ids[i] = (int64_t)((high ? (uint64_t)high[i] << 32 : 0) | low[i]);
}

spate_status id_pairs_reserve(struct id_pairs *pairs, struct pool *pool, uint64_t more,
                              bool are_wide) {
  if (pairs->count + more > pairs->capacity)
    TRY(grow(pairs, pool, more));
  for (int end = 0; end < 2 && are_wide; end++)
    if (!pairs->high[end])
      TRY(HOST_ARRAY(pool, pairs->high[end], pairs->capacity));
  return SPATE_OK;
}

void id_pairs_narrow(struct id_pairs *pairs, struct pool *pool) {
  for (int end = 0; end < 2; end++) {
    pool_free(pool, pairs->high[end]);
    pairs->high[end] = NULL;
  }
}

void id_pairs_free(struct id_pairs *pairs, struct pool *pool) {
  id_pairs_narrow(pairs, pool);
  for (int end = 0; end < 2; end++)
    pool_free(pool, pairs->low[end]);
  *pairs = (struct id_pairs){0};
}

spate_status edge_list_reserve(struct edge_list *list, uint64_t more) {
  if (list->edges.low[0] && list->edges.count + more <= list->edges.capacity)
    return SPATE_OK;
  TRY(grow(&list->edges, list->pool, more));
  if (list->has_kinds)
    TRY(HOST_RESIZE(list->pool, list->relations_of, list->edges.capacity));
  if (list->has_weights)
    TRY(HOST_RESIZE(list->pool, list->weights.upper, list->edges.capacity));
  if (list->weights.lower)
    TRY(HOST_RESIZE(list->pool, list->weights.lower, list->edges.capacity));
  return SPATE_OK;
}

spate_status weights_widen(struct weights *weights, struct pool *pool, uint64_t count,
                           uint64_t capacity) {
  const struct weights narrow = *weights;
  if (narrow.lower || !narrow.upper)
    return SPATE_OK;
  TRY(HOST_RESIZE(pool, weights->lower, capacity));
  for (uint64_t i = 0; i < count; i++)
    put_weight(*weights, i, weight_at(narrow, i));
  return SPATE_OK;
}

static spate_status append(struct id_pairs *pairs, struct pool *pool, int64_t one, int64_t other) {
  uint64_t ids[] = {(uint64_t)one, (uint64_t)other};
  for (int end = 0; end < 2; end++) {
    if (!pairs->high[end] && (ids[0] | ids[1]) >> 32)
      TRY(HOST_ARRAY(pool, pairs->high[end], pairs->capacity));
    pairs->low[end][pairs->count] = (uint32_t)ids[end];
    if (pairs->high[end])
      pairs->high[end][pairs->count] = (uint32_t)(ids[end] >> 32);
  }
  pairs->count++;
  return SPATE_OK;
}

spate_status edge_list_add(struct edge_list *list, int64_t source, int64_t target,
                           uint32_t relation, double weight) {
  TRY(edge_list_reserve(list, 1));
  if (list->has_kinds)
    list->relations_of[list->edges.count] = relation;
  if (list->has_weights && needs_wide(weight))
    TRY(weights_widen(&list->weights, list->pool, list->edges.count, list->edges.capacity));
  if (list->has_weights)
    put_weight(list->weights, list->edges.count, weight);
  return append(&list->edges, list->pool, source, target);
}

spate_status edge_list_add_vertex(struct edge_list *list, int64_t id) {
  TRY(id_pairs_reserve(&list->lone, list->pool, 1, false));
  return append(&list->lone, list->pool, id, id);
}

spate_status edge_list_name_pairs(struct edge_list *list, const struct id_pairs *pairs,
                                  struct share run) {
  SCOPED_POOL(scratch);
  uint64_t most = min_u64(run.count, (uint64_t)omp_get_max_threads() * TEXTS_PER_THREAD / 2);
  char(*digits)[TSV_INTEGER_BYTES];
  struct text *texts;
  uint32_t *places;
  TRY(HOST_ARRAY(&scratch, digits, 2 * most));
  TRY(HOST_ARRAY(&scratch, texts, 2 * most));
  TRY(HOST_ARRAY(&scratch, places, 2 * most));
  for (uint64_t first = run.first; first < run.first + run.count; first += most) {
    uint64_t ids = 2 * min_u64(most, run.first + run.count - first);
#pragma omp parallel for if (ids > TEXTS_PER_THREAD)
    for (uint64_t i = 0; i < ids; i++)
      texts[i] = integer_text(digits[i], id_at(pairs, (int)(i % 2), first + i / 2));
    TRY(string_index_intern_all(&list->name_index, &list->names, list->pool, texts, ids, places));
#pragma omp parallel for if (ids > TEXTS_PER_THREAD)
    for (uint64_t i = 0; i < ids; i++)
      pairs->low[i % 2][first + i / 2] = places[i];
  }
  return SPATE_OK;
}

spate_status edge_list_use_names(struct edge_list *list) {
  list->has_names = true;
  TRY(edge_list_name_pairs(list, &list->lone, (struct share){0, list->lone.count}));
  TRY(edge_list_name_pairs(list, &list->edges, (struct share){0, list->edges.count}));
  id_pairs_narrow(&list->lone, list->pool);
  id_pairs_narrow(&list->edges, list->pool);
  return SPATE_OK;
}

spate_status edge_list_relation(struct edge_list *list, struct text name, uint32_t *place) {
  return string_index_intern(&list->relation_index, &list->relations, list->pool, name, place);
}

spate_status check_relation_count(const char *name, uint64_t count) {
  if (count > MOST_RELATIONS)
    return FAIL(SPATE_ERROR_INPUT,
                "the column of kinds in %s has more than %d different values; is it the right one?",
                name, MOST_RELATIONS);
  return SPATE_OK;
}

/* Where a piece's edges go, and its names and relations among those of all the pieces. */
struct piece_start {
  uint64_t edge;
  uint64_t name;
  uint64_t relation;
};

/* `places` is optional, and so is `from`, which is then all zeros. */
static void copy_words(uint32_t *to, const uint32_t *from, uint64_t count, const uint32_t *places) {
  if (!from)
    memset(to, 0, count * sizeof *to);
  else if (!places)
    memcpy(to, from, count * sizeof *to);
  else
    for (uint64_t i = 0; i < count; i++)
      to[i] = places[from[i]];
}

static void copy_edges(const struct edge_list *list, const struct edge_list *piece,
                       struct piece_start start, const uint32_t *places) {
  uint64_t count = piece->edges.count;
  if (count == 0)
    return;
  for (int end = 0; end < 2; end++) {
    copy_words(list->edges.low[end] + start.edge, piece->edges.low[end], count,
               list->has_names ? places + start.name : NULL);
    if (list->edges.high[end])
      copy_words(list->edges.high[end] + start.edge, piece->edges.high[end], count, NULL);
  }
  if (list->has_kinds)
    copy_words(list->relations_of + start.edge, piece->relations_of, count,
               places + start.relation);
  const struct weights to = weights_from(list->weights, start.edge);
  if (!to.upper)
    return;
  copy_words(to.upper, piece->weights.upper, count, NULL);
  if (to.lower && piece->weights.lower)
    copy_words(to.lower, piece->weights.lower, count, NULL);
  else if (to.lower)
    for (uint64_t i = 0; i < count; i++)
      put_weight(to, i, weight_at(piece->weights, i));
}

static spate_status make_room_for(struct edge_list *list, const struct edge_list *piece,
                                  uint64_t edges) {
  for (uint64_t i = 0; i < piece->lone.count; i++)
    TRY(edge_list_add_vertex(list, id_at(&piece->lone, 0, i)));
  TRY(edge_list_reserve(list, edges));
  if (piece->weights.lower)
    TRY(weights_widen(&list->weights, list->pool, list->edges.count, list->edges.capacity));
  return id_pairs_reserve(&list->edges, list->pool, 0, piece->edges.high[0] && !list->has_names);
}

spate_status edge_list_append(struct edge_list *list, const struct edge_list *pieces,
                              uint64_t count, struct append_room *room) {
  SCOPED_POOL(scratch);
  struct piece_start *starts;
  TRY(HOST_ARRAY(&scratch, starts, count));
  uint64_t edges = 0;
  uint64_t names = 0;
  for (uint64_t i = 0; i < count; i++) {
    starts[i] = (struct piece_start){list->edges.count + edges, names};
    edges += pieces[i].edges.count;
    names += pieces[i].names.count;
  }
  uint64_t all = names;
  for (uint64_t i = 0; i < count; i++) {
    starts[i].relation = all;
    all += pieces[i].relations.count;
    TRY(make_room_for(list, &pieces[i], edges));
  }
  uint32_t *const arrays[] = {list->edges.low[0],  list->edges.low[1], list->edges.high[0],
                              list->edges.high[1], list->relations_of, list->weights.upper,
                              list->weights.lower};
  for (size_t i = 0; i < COUNT_OF(arrays); i++)
    pool_touch(list->pool, arrays[i], list->edges.count * sizeof(uint32_t),
               (list->edges.count + edges) * sizeof(uint32_t));
  if (all > room->capacity) {
    TRY(HOST_RESIZE(room->pool, room->texts, 2 * all));
    TRY(HOST_RESIZE(room->pool, room->places, 2 * all));
    room->capacity = 2 * all;
  }
  struct text *texts = room->texts;
  uint32_t *places = room->places;
#pragma omp parallel for if (count > FEW_PIECES && all > 0) schedule(dynamic)
  for (uint64_t i = 0; i < (all ? count : 0); i++) {
    string_table_list(&pieces[i].names, texts + starts[i].name);
    string_table_list(&pieces[i].relations, texts + starts[i].relation);
  }
  if (names > 0)
    TRY(string_index_intern_all(&list->name_index, &list->names, list->pool, texts, names, places));
  if (all > names)
    TRY(string_index_intern_all(&list->relation_index, &list->relations, list->pool, texts + names,
                                all - names, places + names));
#pragma omp parallel for if (count > FEW_PIECES) schedule(dynamic)
  for (uint64_t i = 0; i < count; i++)
    copy_edges(list, &pieces[i], starts[i], places);
  list->edges.count += edges;
  return SPATE_OK;
}

void edge_list_restart(struct edge_list *list) {
  list->passed_on += list->edges.count + list->lone.count;
  list->edges.count = list->lone.count = 0;
  string_index_restart(&list->name_index, &list->names);
}

void edge_list_clear(struct edge_list *list) {
  id_pairs_free(&list->edges, list->pool);
  id_pairs_free(&list->lone, list->pool);
  string_table_free(&list->relations, list->pool);
  pool_free(list->pool, list->relations_of);
  pool_free(list->pool, list->weights.upper);
  pool_free(list->pool, list->weights.lower);
  string_index_free(&list->relation_index, list->pool);
  list->relations_of = NULL;
  list->weights = (struct weights){0};
}
