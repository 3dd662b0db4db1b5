#include "src/graph/kept_vertices.h"

#include <stdlib.h>

/* Sorting one vertex takes about as long as indexing this many. */
enum { INDEXED_PER_LISTED = 1024 };

static spate_status unite_in_list(struct team *team, const struct vertex_run *runs, uint64_t place,
                                  uint64_t total, struct pool *pool, struct kept_vertices *kept) {
  uint64_t *list;
  TRY(HOST_ARRAY(pool, list, total));
  for (; runs->items; runs++)
    for (uint64_t i = 0; i < runs->count; i++)
      list[place++] = runs->items[i];
  TRY(team_reduce(team, list, total, MPI_UINT64_T, MPI_SUM));
  qsort(list, total, sizeof *list, compare_u64);
  for (uint64_t i = 0; i < total; i++)
    if (i == 0 || list[i] != list[i - 1])
      list[kept->count++] = list[i];
  kept->list = list;
  return SPATE_OK;
}

static spate_status unite_in_index(struct team *team, const struct vertex_run *runs, uint64_t words,
                                   struct pool *pool, struct kept_vertices *kept) {
  SCOPED_POOL(scratch);
  uint32_t *bits;
  struct row_index *index;
  TRY(HOST_ARRAY(&scratch, bits, words));
  TRY(HOST_ARRAY(pool, index, words));
  for (; runs->items; runs++)
    for (uint64_t i = 0; i < runs->count; i++)
      bitset_add(bits, runs->items[i]);
  TRY(team_reduce(team, bits, words, MPI_UINT32_T, MPI_BOR));
  for (uint64_t word = 0; word < words; kept->count += count_bits(bits[word++]))
    index[word] = (struct row_index){bits[word], (uint32_t)kept->count};
  kept->index = index;
  return SPATE_OK;
}

spate_status kept_vertices_unite(struct team *team, uint32_t vertex_count,
                                 const struct vertex_run *runs, struct pool *pool,
                                 struct kept_vertices *kept) {
  uint64_t own = 0;
  uint64_t before;
  uint64_t total;
  *kept = (struct kept_vertices){0};
  for (const struct vertex_run *run = runs; run->items; run++)
    own += run->count;
  TRY(team_prefix(team, own, &before, &total));
  if (total <= vertex_count / INDEXED_PER_LISTED)
    return unite_in_list(team, runs, before, total, pool, kept);
  return unite_in_index(team, runs, bitset_words(vertex_count), pool, kept);
}

void kept_vertices_list(const struct kept_vertices *kept, struct share places,
                        stored_index *vertices) {
  if (!kept->index) {
    for (uint64_t i = 0; i < places.count; i++)
      vertices[i] = (stored_index)(kept->list ? kept->list[places.first + i] : places.first + i);
    return;
  }
  for (uint64_t word = 0, place = 0; place < places.first + places.count; word++)
    for (uint32_t bits = kept->index[word].present; bits; bits &= bits - 1, place++)
      if (place - places.first < places.count)
        vertices[place - places.first] = (stored_index)(word * 32 + lowest_bit(bits));
}
