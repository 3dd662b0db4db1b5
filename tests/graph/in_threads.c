/* Threads must number ids and parse text as one thread does. The oracles know each id by the
 * random number that it was made from. */
#include <omp.h>

#include "io/text/edge_parser.h"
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
  enum { EDGES = 450000, IDS = 250000 };
  static const int64_t STEPS[] = {1, 30, 1 << 14, 1LL << 45};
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

RANK_TEST(in_threads, the_limit_on_relations_is_for_all_ranks_together) {
  SKIP_IF(context->team.size > 2, "it is slow");
  run_once(context, "(echo kind from to; seq 1048577 | sed 's,$, 1 2,') >most");
  check_opens_as(context, "most", NO_OPTIONS, "!kinds in most has more than 1048576 different");
}

/* Rows of random fields, of which one in `rarity` is odd. */
struct random_table {
  const char *header; /* s, t, k and w stand for the roles, and x for another column */
  const char *separator;
  const char *prefix; /* of ids */
  uint64_t rows;
  uint64_t rarity;
  uint64_t seed;
};

static void put_field(FILE *file, const struct random_table *table, char role, uint64_t random) {
  /* A long table would seldom get far with the later ones. */
  struct text odd = whole_text(
      "\"12\"| 12|12 |-3|4294967296|9223372036854775807|0|007|2.0|1.000|NA||\"\"|-0|-|1e3|1e-999|"
      "9223372036854775808|1e999|inf|1.|\"1,234\"|0.12345678901234567891|\"a\"\"b\"|\"a|a\"|\"a\" |"
      "\"a\"b|a b|#a|%|\t#|SOURCE|target|Kind|\";\"|a\1|a\r|{'weight': "
      "2}|a}|\357\273\2775|\303\251|"
      "1,2|1\n");
  enum { HARMLESS = 7, ODD_FIELDS = 44 };
  uint64_t value = random >> 40;
  uint64_t pick = value % (table->rows > 1000 && value % 16 ? HARMLESS : ODD_FIELDS);
  for (uint64_t i = 0; random % table->rarity == 0 && i < pick; i++)
    (void)text_take(&odd, '|');
  if (random % table->rarity == 0)
    (void)fwrite(odd.start, 1, strcspn(odd.start, "|"), file);
  else if (role == 'w')
    (void)fprintf(file, "%.*f", (int)(table->seed % 3 * 7), (double)value / 7);
  else
    (void)fprintf(file, "%s%" PRIu64, role == 'k' ? "k" : table->prefix,
                  value % (role == 'k' ? 9 : 5000));
}

static void write_table(const struct random_table *table) {
  FILE *file = fopen("table.txt", "we");
  for (uint64_t row = 0, i = 0; row < table->rows; row++) {
    bool is_header = row == 0 || random_u64(table->seed, i++) % (4 * table->rarity) == 0;
    for (const char *role = table->header; *role; role++) {
      if (is_header)
        (void)fputs(*role == 's'   ? "source"
                    : *role == 't' ? "target"
                    : *role == 'k' ? "kind"
                    : *role == 'w' ? "weight"
                                   : "note",
                    file);
      else
        put_field(file, table, *role, random_u64(table->seed, i++));
      (void)fputs(role[1] ? table->separator : table->seed % 4 ? "\n" : "\r\n", file);
    }
  }
  (void)fclose(file);
}

/* All that a parser made of table.txt, or NULL if its head is refused. Without threads, each line
 * goes through parse_line. */
static const char *digest_of_table(struct team *team, int threads) {
  SCOPED_POOL(pool);
  struct line_reader reader;
  struct text_layout layout;
  CHECK_OK(line_reader_open(&reader, &pool, "table.txt"));
  if (text_layout_read(team, &reader, "table.txt", &NO_OPTIONS, &layout) != SPATE_OK)
    return NULL;
  struct edge_list list = {&pool, layout_has(&layout, ROLE_KIND), layout_has(&layout, ROLE_WEIGHT)};
  struct edge_parser parser = {team, &reader, &layout, &list};
  spate_status status = SPATE_OK;
  omp_set_num_threads(threads ? threads : 1);
  if (threads)
    status = parse_body(&parser);
  for (struct text line; !threads && !status && !line_reader_next(&reader, &line) && line.start;)
    status = parse_line(&parser, line);
  if (status != SPATE_OK)
    return text_of("%s", spate_error_message());
  uint64_t hash = HASH_OF(list.has_names, parser.entries, reader.line, list.weights.lower != NULL);
  for (uint64_t i = 0; i < list.edges.count; i++)
    hash = HASH_OF(hash, (uint64_t)id_at(&list.edges, 0, i), (uint64_t)id_at(&list.edges, 1, i),
                   list.has_kinds ? list.relations_of[i] : 0,
                   list.has_weights ? weight_bits_at(list.weights, i) : 0);
  for (uint64_t i = 0; i < list.lone.count; i++)
    hash = HASH_OF(hash, (uint64_t)id_at(&list.lone, 0, i));
  hash = XXH3_64bits_withSeed(list.names.bytes, string_table_bytes(&list.names), hash);
  hash = XXH3_64bits_withSeed(list.relations.bytes, string_table_bytes(&list.relations), hash);
  hash = XXH3_64bits_withSeed(parser.warnings, sizeof parser.warnings, hash);
  return text_of("read: %" PRIu64 " edges, %" PRIx64, list.edges.count, hash);
}

RANK_TEST(in_threads, pieces_and_plain_rows_equal_the_full_parser) {
  SKIP_IF(context->team.size > 1, "it is local");
  static const char *const HEADERS[] = {"st", "stw", "stk", "xtws", "kstwx"};
  static const char *const SEPARATORS[] = {",", "\t", " ", ";", ", ", " \t "};
  static const char *const PREFIXES[] = {"", "", "123456789012", "s", "http://example.org/"};
  enum { TABLES = 600, LONG_ONES = 10 };
  struct team silent = {.round_bytes = 1 << 24};
  int before = omp_get_max_threads();
  uint64_t read[2] = {0};
  for (uint64_t seed = 0; seed < TABLES; seed++) {
    bool is_long = seed < LONG_ONES;
    write_table(&(struct random_table){HEADERS[random_u64(1, seed) % COUNT_OF(HEADERS)],
                                       SEPARATORS[random_u64(2, seed) % COUNT_OF(SEPARATORS)],
                                       PREFIXES[random_u64(3, seed) % COUNT_OF(PREFIXES)],
                                       is_long ? 100000 : 30, is_long ? 12000 : 60, seed});
    const char *expected = digest_of_table(&silent, 0);
    for (size_t t = 0; expected && t < (is_long ? COUNT_OF(THREADS) : 1); t++)
      CHECK_THAT(strcmp(digest_of_table(&silent, THREADS[t]), expected) == 0,
                 "table %" PRIu64 ": %s, not %s", seed, digest_of_table(&silent, THREADS[t]),
                 expected);
    read[is_long] += expected && strncmp(expected, "read: ", 6) == 0;
  }
  omp_set_num_threads(before);
  CHECK(read[0] > TABLES / 4 && read[1] >= LONG_ONES / 4 && read[1] < LONG_ONES);
}
