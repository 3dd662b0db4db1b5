/* Threads must number ids and parse text as one thread does. The oracles know each id by the
 * random number that it was made from. */
#include <omp.h>

#include "src/ids/numeric_ids.h"
#include "tests/graph/dump.h"

CPU_SUITE(in_threads)

static const int THREADS[] = {1, 2, 5};

/* Early draws are few and repeat at once, so that threads race for them. */
static uint32_t draw(uint64_t i, uint32_t most) {
  return (uint32_t)(random_u64(most, i) % min_u64(most, i / 3 + 5));
}

RANK_TEST(in_threads, names_take_places_as_they_first_appear) {
  SKIP_IF(context->team.size > 1, "it is local");
  enum { COUNT = 400000, NAMES = 90000, FIRST_CALL = 1000 };
  struct text *names = test_array(NAMES, sizeof *names);
  struct text *texts = test_array(COUNT, sizeof *texts);
  uint32_t *places = test_array(COUNT, sizeof *places);
  uint32_t *place_after = test_array(NAMES, sizeof *place_after);
  uint32_t distinct = 0;
  char *digits = test_array(NAMES, 64);
  for (uint32_t i = 0; i < NAMES; i++, digits += 64)
    names[i] = (struct text){digits, (size_t)sprintf(digits, "%*.0u", (int)(i % 50), i)};
  for (uint64_t i = 0; i < COUNT; i++) {
    texts[i] = names[draw(i, NAMES)];
    if (!place_after[draw(i, NAMES)])
      place_after[draw(i, NAMES)] = ++distinct;
  }
  int before = omp_get_max_threads();
  for (size_t t = 0; t < COUNT_OF(THREADS); t++) {
    SCOPED_POOL(pool);
    struct string_table table = {0};
    struct string_index index = {0};
    omp_set_num_threads(THREADS[t]);
    CHECK_OK(string_index_intern_all(&index, &table, &pool, texts, FIRST_CALL, places));
    CHECK_OK(string_index_intern_all(&index, &table, &pool, texts + FIRST_CALL, COUNT - FIRST_CALL,
                                     places + FIRST_CALL));
    CHECK_EQUAL(table.count, distinct);
    uint64_t wrong = 0;
    for (uint64_t i = 0; i < COUNT; i++)
      wrong += places[i] + 1 != place_after[draw(i, NAMES)] ||
               !text_equals(string_table_get(&table, places[i]), texts[i]) ||
               string_index_find(&index, &table, texts[i]) != places[i];
    CHECK_EQUAL(wrong, 0);
  }
  omp_set_num_threads(before);
}

RANK_TEST(in_threads, numbers_ascend_at_any_spacing) {
  enum { EDGES = 200000, IDS = 120000 };
  static const int64_t STEPS[] = {1, 30, 1 << 14, 1LL << 46};
  SKIP_IF(context->team.size > 3, "too many threads for the cores");
  uint32_t *index_of = test_array(IDS + 1, sizeof *index_of);
  for (uint64_t i = 0; i < 2 * (uint64_t)EDGES; i++)
    index_of[draw(i, IDS) + 1] = 1;
  for (uint32_t v = 0; v < IDS; v++)
    index_of[v + 1] += index_of[v];
  struct share own = team_share(&context->team, EDGES);
  int before = omp_get_max_threads();
  for (size_t s = 0; s < COUNT_OF(STEPS); s++) {
    SCOPED_GRAPH graph = NULL;
    CHECK_OK(graph_create(context, &graph));
    struct edge_list list = {&graph->pool};
    for (uint64_t i = own.first; i < own.first + own.count; i++)
      CHECK_OK(edge_list_add(&list, ((int64_t)draw(2 * i, IDS) - 7) * STEPS[s],
                             ((int64_t)draw(2 * i + 1, IDS) - 7) * STEPS[s], 0, 0));
    uint32_t vertices;
    omp_set_num_threads(context->team.rank ? 1 : 4);
    CHECK_OK(number_vertices(graph, &list, &vertices));
    omp_set_num_threads(before);
    CHECK_EQUAL(vertices, index_of[IDS]);
    uint64_t wrong = 0;
    for (uint64_t i = 0; i < 2 * own.count; i++)
      wrong += list.edges.low[i % 2][i / 2] != index_of[draw(2 * own.first + i, IDS)];
    for (uint32_t v = 0; v < IDS; v++)
      if (index_of[v + 1] > index_of[v] &&
          index_of[v] - graph->ids.held.first < graph->ids.held.count)
        wrong += held_number(&graph->ids, index_of[v]) != ((int64_t)v - 7) * STEPS[s];
    CHECK_EQUAL(wrong, 0);
  }
}
