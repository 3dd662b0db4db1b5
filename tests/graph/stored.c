/* Our own graph and result files, and what a graph answers about its ids and kinds. */
#include "io/hdf5/dataset.h"
#include "partition/graph/bundles.h"
#include "partition/graph/stored_csr.h"
#include "src/results/table.h"
#include "tests/graph/dump.h"

CPU_SUITE(stored)

enum { VERTICES = 24, EDGES = 90 };

/* Ascending, in three sorts: close together, far apart, and names. */
static const char *id_of(uint64_t seed, uint64_t vertex) {
  if (seed % 3 == 0)
    return text_of("%" PRIu64, 3 * vertex + seed);
  return text_of(seed % 3 == 1 ? "%" PRId64 : "v%" PRId64,
                 ((int64_t)vertex - 5) * 400000000000000003);
}

static void check_random_list(spate_context *context, uint64_t seed) {
  bool undirected = seed % 2;
  uint32_t kinds[VERTICES][VERTICES] = {0};
  uint32_t weights[VERTICES][VERTICES] = {0};
  const char *list = "from,to,kind,weight\n";
  const char *ids = "";
  const char *expected = "";
  for (uint64_t vertex = 0; vertex < VERTICES; vertex++) {
    ids = text_of("%s%s\n", ids, id_of(seed, vertex));
    expected = text_of("%s%s ", expected, id_of(seed, vertex));
  }
  for (uint64_t i = 0; i < EDGES; i++) {
    uint64_t bits = random_u64(seed, i);
    uint64_t ends[] = {i % 2 ? 3 : bits % 20, (bits >> 8) % 20};
    uint32_t kind = (uint32_t)(i < 2 ? i : bits >> 16 & 1);
    uint32_t weight = 1 + (uint32_t)(bits >> 24 & 7);
    list =
        text_of("%s%s,%s,k%u,%u\n", list, id_of(seed, ends[0]), id_of(seed, ends[1]), kind, weight);
    for (int way = 0; way <= undirected; way++) {
      uint32_t *least = &weights[ends[way]][ends[!way]];
      *least = *least && *least < weight ? *least : weight;
      kinds[ends[way]][ends[!way]] |= 1U << kind;
    }
  }
  static const char *const MASKS[] = {"", "k0", "k1", "k0+k1"};
  expected = text_of("%s|", expected);
  for (uint64_t from = 0; from < VERTICES; from++)
    for (uint64_t to = 0; to < VERTICES; to++)
      if (kinds[from][to])
        expected = text_of("%s %s>%s:%s=%u", expected, id_of(seed, from), id_of(seed, to),
                           MASKS[kinds[from][to]], weights[from][to]);
  write_shared_file("random.csv", list);
  write_shared_file("ids.txt", ids);
  check_imports_as(context, "random.csv",
                   (spate_import_options){.vertices = "ids.txt", .undirected = undirected},
                   expected);
}

RANK_TEST(stored, random_lists_in_small_rounds) {
  context->team.round_bytes = 256;
  hooks.pass_arcs = 30;
  for (uint64_t seed = 0; seed < 6; seed++) {
    hooks.bundle_bits = (uint32_t)(seed + (uint64_t)context->team.size) % 4;
    check_random_list(context, seed);
  }
}

/* Every rank draws all the edges, and checks its own rows against qsort. */
static void check_rows(spate_context *context, uint64_t vertices, uint64_t sources, uint64_t edges,
                       bool undirected) {
  spate_vertex *from = test_array(edges, sizeof *from);
  spate_vertex *to = test_array(edges, sizeof *to);
  uint64_t *keys = test_array(2 * edges, sizeof *keys);
  uint64_t count = 0;
  for (uint64_t i = 0; i < edges; i++) {
    uint64_t source = vertices - 1 - random_u64(edges, i / 2) % sources;
    uint64_t target = i % 9 ? random_u64(vertices, i / 3) % vertices : source;
    from[i] = (spate_vertex)source;
    to[i] = (spate_vertex)target;
    keys[count++] = source << 32 | target;
    if (undirected && source != target)
      keys[count++] = target << 32 | source;
  }
  qsort(keys, count, sizeof *keys, ascending_words);
  uint64_t distinct = 0;
  uint64_t loops = 0;
  for (uint64_t i = 0; i < count; i++)
    if (distinct == 0 || keys[i] != keys[distinct - 1]) {
      loops += keys[i] >> 32 == (uint32_t)keys[i];
      keys[distinct++] = keys[i];
    }

  uint64_t rank = (uint64_t)context->team.rank;
  uint64_t first = share_start(edges, rank, (uint64_t)context->team.size);
  uint64_t end = share_start(edges, rank + 1, (uint64_t)context->team.size);
  spate_edge_arrays arrays = {sizeof arrays, vertices,   end - first,
                              from + first,  to + first, .undirected = undirected};
  SCOPED_GRAPH graph = NULL;
  struct stored_csr csr;
  CHECK_OK(spate_graph_from_arrays(context, &arrays, &graph));
  CHECK_OK(stored_csr_build(context, &graph->edges, &csr));
  CHECK(csr.total_arcs == distinct && csr.total_loops == loops);
  CHECK_EQUAL(csr.total_repeats, count - distinct);
  CHECK_EQUAL(csr.offsets[csr.rows], csr.arcs);
  for (uint64_t row = 0; row < csr.rows; row++)
    for (uint64_t arc = csr.offsets[row]; arc < csr.offsets[row + 1]; arc++)
      CHECK_EQUAL((csr.first_row + row) << 32 | csr.targets[arc], keys[csr.first_arc + arc]);
  uint64_t rows_before;
  uint64_t rows;
  CHECK_OK(team_prefix(&context->team, csr.rows, &rows_before, &rows));
  CHECK(rows_before == csr.first_row && rows == vertices);
  pool_release(&csr.pool);
}

RANK_TEST(stored, rows_are_sorted_and_distinct) {
  context->team.round_bytes = 1 << 16;
  for (int undirected = 0; undirected < 2; undirected++) {
    check_rows(context, 5, 5, 40, undirected);
    check_rows(context, 70001, 70001, 30000, undirected);
    check_rows(context, 5000, 1, 80000, undirected);
    check_rows(context, 1 << 17, 200, 32000, undirected); /* either side of MOST_RANKED */
  }
  context->team.round_bytes = 1 << 24;
  check_rows(context, 3000, 3000, 150000, false); /* several tasks in a pass */
}

RANK_TEST(stored, rows_that_were_built_in_bundles_are_the_same) {
  for (hooks.bundle_bits = 1; hooks.bundle_bits <= 16; hooks.bundle_bits += 5) {
    check_rows(context, 1, 1, 3, false);
    check_rows(context, 1023, 1023, 9000, true);
    check_rows(context, 1 << 16, 3000, 9000, false); /* the last has no bit to spare */
  }
  hooks.bundle_bits = 4;
  if (context->team.size == 3) /* one bundle would be too long */
    check_rows(context, 4096, 10, MOST_BUNDLE_ARCS + 1, false);
}

/* A path through ids that lie far apart, listed in a scrambled order. */
RANK_TEST(stored, many_far_ids_are_stored_ascending) {
  enum { LINKS = 9000 };
  run_once(context, "awk 'BEGIN { for (i = 0; i < 9000; i++) { v = i * 7919 % 9000 + 1; "
                    "print v \"000000000000\", v + 1 \"000000000000\" } }' >far.txt");
  SCOPED_GRAPH graph = open_graph(context, "far.txt", NO_OPTIONS);
  struct stored_csr csr;
  CHECK_OK(stored_csr_build(context, &graph->edges, &csr));
  CHECK(graph->edges.vertex_count == LINKS + 1 && csr.total_arcs == LINKS);
  for (uint64_t row = 0; row < csr.arcs; row++) {
    uint64_t vertex = csr.first_row + row;
    CHECK(csr.offsets[row] == row && csr.targets[row] == vertex + 1);
  }
  struct share slab = graph->ids.held;
  for (uint64_t vertex = slab.first; vertex < slab.first + slab.count; vertex++)
    CHECK_EQUAL(held_number(&graph->ids, vertex), (vertex + 1) * 1000000000000);
  pool_release(&csr.pool);
}

RANK_TEST(stored, any_allocation_may_fail) {
  SKIP_IF(context->team.size > 2, "fewer ranks are needed");
  write_shared_file("far.txt", "1 90000000000\n");
  write_shared_file("named.txt", "from to kind\na b c\n");
  CHECK_OK(import_file(context, "named.txt", "named.h5"));
  static const char *const PATHS[] = {"far.txt", "named.txt", "named.h5"};
  uint64_t blocks = pool_live_blocks();
  for (size_t i = 0; i < COUNT_OF(PATHS); i++) {
    spate_status status = SPATE_ERROR_MEMORY;
    int visit = 0;
    while (status == SPATE_ERROR_MEMORY) {
      CHECK(!file_exists("out.h5"));
      fail_allocation(context, ++visit);
      status = import_file(context, PATHS[i], "out.h5");
      CHECK_EQUAL(pool_live_blocks(), blocks);
    }
    CHECK_OK(status);
    CHECK(visit > 20);
    run_once(context, "rm out.h5");
  }
}

RANK_TEST(stored, tiny_graphs) {
  write_shared_file("none.gr", "p tw 0 0\n");
  check_imports_as(context, "none.gr", NO_OPTIONS, "|");
  write_shared_file("lone.gr", "p tw 2 0\n");
  check_imports_as(context, "lone.gr", NO_OPTIONS, "1 2 |");
  write_shared_file("loop.txt", "0 0\n");
  check_imports_as(context, "loop.txt", NO_OPTIONS, "0 | 0>0");
  write_shared_file("zero.txt", "0 1 0\n1 0 2\n");
  check_imports_as(context, "zero.txt", NO_OPTIONS, "0 1 | 0>1=0 1>0=2");
  check_opens_as(context, "saved.h5",
                 (spate_import_options){.drop_zeros = true, .undirected = true},
                 "0 1 | 0>1=2 1>0=2");
  check_opens_as(context, "saved.h5",
                 (spate_import_options){.has_min_weight = true, .min_weight = 1}, "0 1 | 1>0=2");
}

RANK_TEST(stored, counts) {
  SCOPED_GRAPH graph = graph_of_text(context, "graph.txt", "1 2 0\n1 2 1\n2 2 0\n2 2 1\n2 2 1\n");
  const spate_graph_info *info = spate_graph_get_info(graph);
  CHECK(!info->counted);
  CHECK_OK(spate_graph_count(graph));
  CHECK(info->counted && info->entries == 5 && info->zeros == 2);
  CHECK(info->arcs == 2 && info->loops == 1 && info->repeats == 3);
}

RANK_TEST(stored, arrays) {
  const spate_vertex ends[] = {2, 0, 3};
  const uint32_t kind = 6;
  bool gives = is_last_rank(context);
  spate_edge_arrays arrays = {sizeof arrays, 3, gives, ends, ends + 1, gives ? &kind : NULL};
  spate_graph *graph;
  CHECK_OK(spate_graph_from_arrays(context, &arrays, &graph));
  CHECK_TEXT(dump_graph(graph), "0 1 2 | 2>0:kind1+kind2");
  spate_graph_free(graph);
  arrays.targets++;
  CHECK_REFUSED(spate_graph_from_arrays(context, &arrays, &graph), "out of range");
  CHECK(!graph);
}

RANK_TEST(stored, ids_and_vertex_lists) {
  spate_graph *graph =
      graph_of_text(context, "graph.txt", "from,to\nNew York,007\n\"a,b\",\"#c\"\n");
  spate_vertex vertex;
  CHECK_OK(spate_graph_find_vertex(graph, "007", &vertex));
  CHECK_EQUAL(vertex, 1);
  CHECK_REFUSED(spate_graph_find_vertex(graph, "7", &vertex), "no vertex '7'");
  static const char *const LISTS[] = {"a,b\r\n\r\n# note\r\n New York \r\n#c",
                                      "Vertex,depth\n\"a,b\",1\nNew York,2\n\"#c\",3\n"};
  const spate_vertex *vertices;
  uint64_t count;
  for (size_t i = 0; i < COUNT_OF(LISTS); i++) {
    write_shared_file("list", LISTS[i]);
    CHECK_OK(spate_graph_read_vertices(graph, "list", &vertices, &count));
    CHECK(count == 3 && vertices[0] == 2 && vertices[1] == 0 && vertices[2] == 3);
  }
  spate_graph_free(graph);

  graph = graph_of_text(context, "graph.txt", "5 9\n");
  CHECK_REFUSED(spate_graph_find_vertex(graph, "6", &vertex), "from 5 to 9");
  write_shared_file("list", "9\n\n8\n");
  CHECK_REFUSED(spate_graph_read_vertices(graph, "list", &vertices, &count),
                "list, line 3: graph.txt has no vertex '8'");
  write_shared_file("list", "9 5\n");
  CHECK_REFUSED(spate_graph_read_vertices(graph, "list", &vertices, &count),
                "--columns-of list=VERTICES");
  spate_graph_free(graph);
}

RANK_TEST(stored, kinds_and_tiers) {
  spate_graph *graph =
      graph_of_text(context, "graph.txt", "1 2 kept\n1 2 ani90\n1 2 ani95\n1 2 ani99.9\n");
  graph_set_thresholds(graph, &(spate_thresholds){.min_ani = 95, .top = 3});
  CHECK_OK(spate_graph_save(graph, "tiers.h5"));
  spate_graph_free(graph);
  CHECK_OK(spate_graph_open(context, "tiers.h5", NULL, &graph));
  CHECK_EQUAL(spate_graph_get_info(graph)->thresholds->top, 3);
  uint32_t mask;
  CHECK_OK(spate_graph_kind_mask(graph, "ANI95, ani99.9,0x10", &mask));
  CHECK_EQUAL(mask, 0x1c);
  CHECK_REFUSED(spate_graph_kind_mask(graph, "ani90", &mask), "incomplete");
  CHECK_REFUSED(spate_graph_kind_mask(graph, "0x2", &mask), "incomplete");
  static const char *const UNKNOWN[] = {"ani", "", "kept,", "0x", "0x100000000", "0x1g"};
  for (size_t i = 0; i < COUNT_OF(UNKNOWN); i++)
    CHECK_REFUSED(spate_graph_kind_mask(graph, UNKNOWN[i], &mask), "kept, ani90");
  spate_graph_free(graph);
}

static spate_status check_reached(struct hdf5_file *file, void *user) {
  (void)user;
  int64_t *vertices;
  int64_t *parents;
  struct string_table names = {0};
  TRY(hdf5_read_array(file, "vertex", HDF5_I64, 2, &file->pool, (void *)&vertices));
  TRY(hdf5_read_array(file, "parent", HDF5_I64, 2, &file->pool, (void *)&parents));
  TRY(hdf5_read_strings(file, "vertex_names", &file->pool, &names));
  CHECK(vertices[0] == 0 && vertices[1] == 2 && parents[0] == -1 && parents[1] == 0);
  CHECK(names.count == 2 && text_is(string_table_get(&names, 1), "c"));
  return SPATE_OK;
}

RANK_TEST(stored, result_tables) {
  SCOPED_GRAPH graph = graph_of_text(context, "graph.txt", "\"a\"\"\",b\nb,c\n");
  const uint32_t depths[] = {0, UINT32_MAX, 1};
  const uint32_t parents[] = {UINT32_MAX, UINT32_MAX, 0};
  uint64_t first = team_share(&context->team, 3).first;
  const struct column columns[] = {{"depth", COLUMN_HOPS, depths + first},
                                   {"parent", COLUMN_VERTICES, parents + first}};
  struct table table = {graph, columns, 2};
  CHECK_OK(table_write(&table, "all.tsv"));
  CHECK_TEXT(read_file("all.tsv"),
             "vertex\tdepth\tparent\n\"a\"\"\"\t0\t\nb\t-1\t\nc\t1\t\"a\"\"\"\n");
  table.skip_none = true;
  CHECK_OK(table_write(&table, "reached.h5"));
  CHECK_OK(hdf5_read_file(&context->team, "reached.h5", check_reached, NULL));
  check_opens_as(context, "reached.h5", NO_OPTIONS, "!results of a query");
}
