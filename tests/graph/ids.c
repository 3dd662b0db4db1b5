/* Ids that are sharded: how text is dealt out and numbered, look-ups, and lists of vertices. */
#include "io/hdf5/dataset.h"
#include "src/ids/lookup.h"
#include "src/results/table.h"
#include "tests/graph/dump.h"

CPU_SUITE(ids)

static const char **lines_of(const char *path, uint64_t *count) {
  size_t size;
  char *rest = read_bytes(path, &size);
  const char **lines = test_array(size + 1, sizeof *lines);
  for (*count = 0; *rest;)
    lines[(*count)++] = strsep(&rest, "\n");
  return lines;
}

/* Each rank asks for another run of the vertices, both ways; all ask for the last. */
static void check_ids(spate_graph *graph, const char **expected, uint64_t count) {
  const struct team *team = &graph->context->team;
  CHECK_EQUAL(graph->edges.vertex_count, count);
  CHECK(graph->ids.held.count <= divide_up(count, (uint64_t)team->size));
  struct share own = team_share(team, count);
  spate_vertex *vertices = test_array(own.count + 1, sizeof *vertices);
  spate_vertex *found = test_array(own.count + 1, sizeof *found);
  const char **ids = test_array(own.count + 1, sizeof *ids);
  for (uint64_t i = 0; i <= own.count; i++)
    vertices[i] = (spate_vertex)(count - 1 - (i < own.count ? own.first + i : 0));
  CHECK_OK(spate_graph_vertex_ids(graph, vertices, own.count + 1, ids));
  CHECK_OK(spate_graph_find_vertices(graph, ids, own.count + 1, found));
  for (uint64_t i = 0; i <= own.count; i++)
    CHECK_THAT(strcmp(ids[i], expected[vertices[i]]) == 0 && found[i] == vertices[i],
               "vertex %" PRId64 " is %s, not %s, and found as %" PRId64, vertices[i], ids[i],
               expected[vertices[i]], found[i]);
}

static uint64_t digest_of(uint64_t source, uint64_t target, uint64_t kinds) {
  return mix_u64(mix_u64(source << 32 | target) + kinds);
}

/* `edges` has two stored indices and a mask on each line. No rank may hold much over its share. */
static void check_edges(spate_graph *graph, const char **edges, uint64_t count) {
  struct team *team = &graph->context->team;
  uint64_t held = graph->edges.local_count;
  CHECK(team->size == 1 || held <= count / (uint64_t)team->size + count / 3);
  struct edge_batch batch = {test_array(held, 4), test_array(held, 4),
                             graph->edges.has_kinds ? test_array(held, 4) : NULL, .count = held};
  CHECK_OK(graph->edges.read(graph->edges.state, 0, &batch));
  uint64_t balance = 0;
  for (uint64_t i = 0; i < held; i++)
    balance += digest_of(batch.sources[i], batch.targets[i], batch.kinds ? batch.kinds[i] : 1);
  CHECK_OK(team_sum(team, &balance));
  for (uint64_t i = 0; i < count; i++) {
    char *rest;
    uint64_t source = strtoull(edges[i], &rest, 10);
    uint64_t target = strtoull(rest, &rest, 10);
    balance -= digest_of(source, target, strtoull(rest, NULL, 10));
  }
  CHECK_EQUAL(balance, 0);
}

/* awk works out what plain.txt must be read as, from the ids in `order` and its own table. */
static void check_reads_as_ordered(spate_context *context, const char *order, const char *path,
                                   spate_import_options options) {
  run_once(context,
           text_of("(%s) >order.txt && gzip -1 <plain.txt >packed.gz && awk 'NR == FNR { at[$1] = "
                   "NR - 1; next } { if (!($3 in kind)) { bit = 2 ^ kinds++; kind[$3] = bit } "
                   "print at[$1], at[$2], kind[$3] }' order.txt plain.txt >edges.txt",
                   order));
  uint64_t vertices;
  uint64_t count;
  const char **ids = lines_of("order.txt", &vertices);
  const char **edges = lines_of("edges.txt", &count);
  context->team.round_bytes = 1 << 15;
  spate_graph *graph = open_graph(context, path, options);
  check_ids(graph, ids, vertices);
  check_edges(graph, edges, count);
  CHECK_OK(spate_graph_save(graph, "saved.h5"));
  spate_graph_free(graph);
  graph = open_graph(context, "saved.h5", NO_OPTIONS);
  check_ids(graph, ids, vertices);
  spate_graph_free(graph);
}

/* Long rows, so that few of them make several chunks. `id` is an awk expression of v and i. */
static void write_edges(spate_context *context, const char *id, const char *kind) {
  run_once(context,
           text_of("awk 'function id(v) { return %s } BEGIN { srand(3); for (i = 0; i < 12000; "
                   "i++) printf \"%%s %%s %%s%%90s\\n\", id(1 + int(rand() * 3000)), id(1 + "
                   "int(rand() * 3000)), %s, \"\" }' >plain.txt",
                   id, kind));
}

#define ENDS "awk '{ print $1; print $2 }' plain.txt"
#define FIRST_SEEN " | awk '!seen[$0 \"\"]++'"

RANK_TEST(ids, numbers_ascend) {
  static const char *const IDS[] = {"3 * v", "(v % 2 ? \"-\" : \"\") v \"000000000007\""};
  run_once(context, "seq 10000 -7 6000 >lone.txt");
  for (size_t i = 0; i < COUNT_OF(IDS); i++) {
    write_edges(context, IDS[i], "\"\"");
    check_reads_as_ordered(context, "(cat lone.txt; " ENDS ") | sort -nu",
                           i ? "packed.gz" : "plain.txt",
                           (spate_import_options){.vertices = "lone.txt"});
  }
}

RANK_TEST(ids, names_and_relations_come_as_they_first_appear) {
  write_edges(context, "\"v\" v", "\"k\" (9 - int(i / 1200))");
  spate_import_options options = {.columns = "1,2,3", .header = SPATE_HEADER_NO};
  check_reads_as_ordered(context, ENDS FIRST_SEEN, "packed.gz", options);
  write_edges(context, "\"v\" v", "\"k\" int(rand() * i / 400)");
  check_reads_as_ordered(context, ENDS FIRST_SEEN, "plain.txt", options);
  run_once(context, "seq 900 -7 1 >lone.txt");
  options.vertices = "lone.txt";
  check_reads_as_ordered(context, "(cat lone.txt; " ENDS ")" FIRST_SEEN, "plain.txt", options);
}

RANK_TEST(ids, numbers_may_turn_into_names_late) {
  write_edges(context, "i == 10500 ? \"007\" : i > 6000 ? v \"000000000000\" : v", "\"\"");
  run_once(context, "seq 10000 -7 2500 >lone.txt");
  check_reads_as_ordered(context, "(cat lone.txt; " ENDS ")" FIRST_SEEN, "plain.txt",
                         (spate_import_options){.vertices = "lone.txt"});
}

RANK_TEST(ids, peers_wait_while_the_input_flows) {
  SKIP_IF(context->team.size != 2, "two ranks are needed");
  run_once(context, "mkfifo slow; ((echo 'a b'; for i in $(seq 30); do echo '# more'; sleep 0.1; "
                    "done; echo 'b c') >slow &)");
  context->team.timeout_seconds = 2;
  check_opens_as(context, "slow", (spate_import_options){.format = "edges"}, "a b c | a>b b>c");
}

RANK_TEST(ids, each_rank_asks_for_its_own) {
  spate_graph *graph = graph_of_text(context, "gaps.txt", "5 9\n");
  spate_vertex vertex = 1;
  const char *id = is_last_rank(context) ? "6" : "9";
  int64_t number;
  CHECK_OK(spate_graph_vertex_numbers(graph, &vertex, 1, &number));
  CHECK_EQUAL(number, 9);
  CHECK_REFUSED(spate_graph_find_vertices(graph, &id, 1, &vertex),
                "no vertex '6'; its ids run from 5 to 9, with gaps");
  vertex = 2;
  CHECK_REFUSED(spate_graph_vertex_ids(graph, &vertex, 1, &id), "no index 2");
  bool is_odd = context->team.rank % 2;
  CHECK_OK(spate_graph_find_vertex(graph, is_odd ? "9" : "5", &vertex));
  CHECK_OK(spate_graph_vertex_id(graph, vertex, &id));
  CHECK_OK(spate_graph_vertex_number(graph, !is_odd, &number));
  CHECK(vertex == is_odd && strcmp(id, is_odd ? "9" : "5") == 0 && number == (is_odd ? 5 : 9));
  spate_graph_free(graph);

  graph = graph_of_text(context, "run.txt", "5 6\n");
  CHECK_OK(spate_graph_find_vertex(graph, "6", &vertex));
  CHECK_EQUAL(vertex, 1);
  spate_graph_free(graph);
}

RANK_TEST(ids, a_name_of_several_vertices_is_refused) {
  static const char *const NAMES[] = {"far", "near", "near", "alone", "x", "y", "far"};
  SCOPED_POOL(pool);
  struct string_table names = {0};
  for (size_t i = 0; i < COUNT_OF(NAMES); i++)
    CHECK_OK(string_table_add(&names, &pool, whole_text(NAMES[i])));
  SCOPED_GRAPH graph = graph_of_text(context, "seven.gr", "p tw 7 0\n");
  CHECK_OK(graph_name_vertices(graph, &names));
  spate_vertex vertex;
  for (int i = 0; i < 2; i++)
    CHECK_REFUSED(spate_graph_find_vertices(graph, &NAMES[i], 1, &vertex),
                  text_of("several vertices named '%s'", NAMES[i]));
  CHECK_OK(spate_graph_find_vertices(graph, &NAMES[3], 1, &vertex));
  CHECK_EQUAL(vertex, 3);
}

static spate_status double_and_check_load(struct lookup *lookup, void *values) {
  uint64_t *heard;
  TRY(lookup_ask(lookup, values, sizeof *heard, (void *)&heard));
  CHECK(lookup->heard * lookup->item_bytes <= lookup->team->round_bytes);
  for (uint64_t i = 0; i < lookup->heard; i++)
    heard[i] *= 2;
  return lookup_answer(lookup, heard, sizeof *heard, values);
}

RANK_TEST(ids, one_owner_of_all_questions_hears_a_round_at_most) {
  uint64_t count = 300 * (uint64_t)(context->team.rank + 1);
  uint64_t *values = test_array(count, sizeof *values);
  uint32_t *owners = test_array(count, sizeof *owners);
  for (uint64_t i = 0; i < count; i++) {
    values[i] = count + i;
    owners[i] = i % 7 ? 0 : NO_OWNER;
  }
  context->team.round_bytes = 4096;
  struct lookup lookup = {&context->team, count, owners, 2 * sizeof *values};
  CHECK_OK(look_up_remotely(&lookup, double_and_check_load, values));
  for (uint64_t i = 0; i < count; i++)
    CHECK_EQUAL(values[i], (count + i) * (i % 7 ? 2 : 1));
}

static void check_lists(spate_graph *graph, const char *path, const char *expected) {
  const spate_vertex *vertices;
  uint64_t count;
  spate_status status = spate_graph_read_vertices(graph, path, &vertices, &count);
  const char *got = status == SPATE_OK ? "" : text_of("!%s", spate_error_message());
  for (uint64_t i = 0; i < count; i++)
    got = text_of("%s%s%" PRId64, got, i ? " " : "", vertices[i]);
  CHECK_THAT(*expected == '!' ? *got == '!' && strstr(got, expected + 1) : !strcmp(got, expected),
             "%s gave \"%s\", not \"%s\"", path, got, expected);
}

static void check_text_lists(spate_graph *graph, const char *text, const char *expected) {
  write_shared_file("list.txt", text);
  check_lists(graph, "list.txt", expected);
}

RANK_TEST(ids, a_result_stands_for_its_reached_rows) {
  static const char *const GRAPHS[] = {"0,1\n2,3\n", "-1,4\n5,900000000000\n", "1,2\n3,4\n",
                                       "vertex,555 1234\n555,\"#a,b\"\n"};
  static const uint32_t HOPS[] = {0, UINT32_MAX, 1, 2};
  static const double DISTANCES[] = {0, INFINITY, 0.5, 2};
  uint64_t first = team_share(&context->team, 4).first;
  const struct column columns[] = {{"depth", COLUMN_HOPS, HOPS + first},
                                   {"component", COLUMN_VERTICES, HOPS + first},
                                   {"distance", COLUMN_DOUBLES, DISTANCES + first}};
  for (size_t g = 0; g < COUNT_OF(GRAPHS); g++) {
    SCOPED_GRAPH graph = graph_of_text(context, "graph.csv", text_of("from,to\n%s", GRAPHS[g]));
    for (size_t i = 0; i < 4 * COUNT_OF(columns); i++) {
      const char *path = i % 2 ? "result.h5" : "result.tsv";
      CHECK_OK(table_write(&(struct table){graph, &columns[i / 4], 1, i / 2 % 2}, path));
      check_lists(graph, path, "0 2 3");
    }
    /* No reader knows this column, so all its rows count. */
    const struct column score = {"score", COLUMN_HOPS, HOPS + first};
    for (int is_hdf5 = 0; is_hdf5 < 2; is_hdf5++) {
      const char *path = is_hdf5 ? "result.h5" : "result.tsv";
      CHECK_OK(table_write(&(struct table){graph, &score, 1}, path));
      check_lists(graph, path, "0 1 2 3");
    }
    const spate_vertex sources[] = {3, 1};
    const struct column listed[] = {{"source", COLUMN_IDS, sources},
                                    {"reached", COLUMN_COUNTS, sources}};
    CHECK_OK(table_write(
        &(struct table){graph, listed, 2, .is_list = true, context->team.rank ? 0 : 2}, "each.h5"));
    check_lists(graph, "each.h5", "3 1");
  }
}

RANK_TEST(ids, lists_with_blanks_and_headings_for_names) {
  SCOPED_GRAPH graph = graph_of_text(context, "graph.csv", "from,to\nvertex,555 1234\n555,name\n");
  check_text_lists(graph, "node\tscore\n555 1234\t3\n555\t4\n", "1 2");
  check_text_lists(graph, "vertex,depth\r\nvertex,0\r\n555 1234,-1\r\nname,2\r\n", "0 3");
  check_text_lists(graph, "name\tscore\nvertex\t1\n", "0");
  check_text_lists(graph, "vertex;depth;parent\n555;-1,0;\nname;0,0;name\n", "3");
  check_text_lists(graph, "vertex,depth,parent\n555,(1),\n", "!the depth '(1)' is not a number");
  check_text_lists(graph, "vertex,depth\n555,deep\nname,-30\n", "2 3");
  check_text_lists(graph, "score,vertex\n1,555\n", "2");
  check_text_lists(graph, "sep=;\nOur depots\nnote;node_id\nname;555\n", "2");
  check_text_lists(graph, "id,node\nname,555\n", "!list.txt=1 or --columns-of list.txt=2");
  check_text_lists(graph, "Our depots\n\n555\nname\n", "2 3");
  check_text_lists(graph, "555\n#N/A\n", "!line 2: graph.csv has no vertex '#N/A'");
  check_text_lists(graph, "555,x\nname,y\n", "!give --columns-of list.txt=VERTICES");
  CHECK_OK(spate_context_pick_columns(context, "list.txt", "2"));
  check_text_lists(graph, "what,who\nx,555\n", "2");
  check_text_lists(graph, "x,555\ny,name\n", "2 3");
  CHECK_OK(spate_context_pick_columns(context, "list.txt", NULL));
  check_text_lists(graph, "step\tvertex\n0\tname\n1\t555 1234\n", "3 1");
  check_text_lists(graph, "name\n555\n", "3 2");
  check_text_lists(graph, "id\n555 1234\n555 9999\n",
                   "!line 3: graph.csv has no vertex '555 9999'");
  CHECK_OK(spate_graph_save(graph, "graph.h5"));
  check_lists(graph, "graph.h5", "!no result of a search");
  run_once(context, "(yes name | head -70000; echo gone) >long.txt");
  check_lists(graph, "long.txt", "!line 70001: graph.csv has no vertex 'gone'");
}

static spate_status check_typed_columns(struct hdf5_file *file, void *user) {
  (void)user;
  uint64_t *counts;
  int64_t *integers;
  float *singles;
  double *reals;
  TRY(hdf5_read_array(file, "c", HDF5_U64, 3, &file->pool, (void *)&counts));
  TRY(hdf5_read_array(file, "i", HDF5_I64, 3, &file->pool, (void *)&integers));
  TRY(hdf5_read_array(file, "f", HDF5_F32, 3, &file->pool, (void *)&singles));
  TRY(hdf5_read_array(file, "d", HDF5_F64, 3, &file->pool, (void *)&reals));
  CHECK(counts[0] == UINT64_MAX && integers[0] == INT64_MIN && integers[2] == 7);
  CHECK(singles[1] == 1.0F / 3 && isinf(singles[2]) && reals[0] == 0.1 + 0.2);
  return SPATE_OK;
}

RANK_TEST(ids, columns_of_every_type) {
  const struct row {
    spate_vertex id;
    uint64_t count;
    int64_t integer;
    float single;
    double real;
  } rows[] = {{2, UINT64_MAX, INT64_MIN, 0.1F, 0.1 + 0.2},
              {0, 0, -1, 1.0F / 3, -1.7976931348623157e308},
              {2, 10, 7, INFINITY, 3e9}};
  SCOPED_GRAPH graph = graph_of_text(context, "graph.txt", "a b\nb c\n");
  struct share own = team_share(&context->team, COUNT_OF(rows));
  const struct row *row = rows + own.first;
  const struct column columns[] = {{"v", COLUMN_IDS, &row->id, NULL, sizeof *row},
                                   {"c", COLUMN_COUNTS, &row->count, NULL, sizeof *row},
                                   {"i", COLUMN_INTEGERS, &row->integer, NULL, sizeof *row},
                                   {"f", COLUMN_FLOATS, &row->single, NULL, sizeof *row},
                                   {"d", COLUMN_DOUBLES, &row->real, NULL, sizeof *row}};
  context->team.round_bytes = 64;
  struct table table = {graph, columns, COUNT_OF(columns), .is_list = true, own.count};
  CHECK_OK(table_write(&table, "all.tsv"));
  CHECK_TEXT(read_file("all.tsv"),
             "v\tc\ti\tf\td\n"
             "c\t18446744073709551615\t-9223372036854775808\t0.10000000149011612\t0."
             "30000000000000004\n"
             "a\t0\t-1\t0.3333333432674408\t-1.7976931348623157e+308\nc\t10\t7\tinf\t3000000000\n");
  CHECK_OK(table_write(&table, "all.h5"));
  CHECK_OK(hdf5_read_file(&context->team, "all.h5", check_typed_columns, NULL));
}
