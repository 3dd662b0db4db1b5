#include "io/edge_list.h"

#include "io/text/numbers.h"

/* Far above the relations of any knowledge graph, and reached soon by a wrong column. */
enum { MOST_RELATIONS = 1 << 20 };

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

spate_status edge_list_reserve(struct edge_list *list, uint64_t more) {
  if (list->edges.low[0] && list->edges.count + more <= list->edges.capacity)
    return SPATE_OK;
  TRY(grow(&list->edges, list->pool, more));
  if (list->has_kinds)
    TRY(HOST_RESIZE(list->pool, list->relations_of, list->edges.capacity));
  if (list->has_weights)
    TRY(HOST_RESIZE(list->pool, list->weights, list->edges.capacity));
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
                           uint32_t relation, float weight) {
  TRY(edge_list_reserve(list, 1));
  if (list->has_kinds)
    list->relations_of[list->edges.count] = relation;
  if (list->has_weights)
    list->weights[list->edges.count] = weight;
  return append(&list->edges, list->pool, source, target);
}

spate_status edge_list_add_vertex(struct edge_list *list, int64_t id) {
  if (list->lone.count == list->lone.capacity)
    TRY(grow(&list->lone, list->pool, 1));
  return append(&list->lone, list->pool, id, id);
}

static spate_status name_pairs(struct edge_list *list, struct id_pairs *pairs) {
  char digits[TSV_INTEGER_BYTES];
  for (uint64_t i = 0; i < pairs->count; i++)
    for (int end = 0; end < 2; end++)
      TRY(string_index_intern(&list->name_index, &list->names, list->pool,
                              integer_text(digits, id_at(pairs, end, i)), &pairs->low[end][i]));
  for (int end = 0; end < 2; end++) {
    pool_free(list->pool, pairs->high[end]);
    pairs->high[end] = NULL;
  }
  return SPATE_OK;
}

spate_status edge_list_use_names(struct edge_list *list) {
  list->has_names = true;
  TRY(name_pairs(list, &list->lone));
  return name_pairs(list, &list->edges);
}

spate_status edge_list_relation(struct edge_list *list, struct text name, uint32_t *place) {
  if (list->relations.count > MOST_RELATIONS)
    return FAIL(SPATE_ERROR_INPUT, "the column of kinds has more than %d different values",
                MOST_RELATIONS);
  return string_index_intern(&list->relation_index, &list->relations, list->pool, name, place);
}

void edge_list_clear(struct edge_list *list) {
  const void *blocks[] = {
      list->edges.low[0],      list->edges.low[1],    list->edges.high[0],
      list->edges.high[1],     list->relations_of,    list->weights,
      list->relations.offsets, list->relations.bytes, list->relation_index.slots};
  for (size_t i = 0; i < COUNT_OF(blocks); i++)
    pool_free(list->pool, blocks[i]);
  list->edges = (struct id_pairs){0};
  list->relations_of = NULL;
  list->weights = NULL;
  list->relations = (struct string_table){0};
  list->relation_index = (struct string_index){0};
}
