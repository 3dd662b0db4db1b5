/* Graphs in WebGraph's BV format. */
#include <omp.h>

#include "tests/graph/dump.h"
#include "tests/graph/webgraph_writer.h"

CPU_SUITE(webgraph)

static void share_webgraph(spate_context *context, const struct plain_graph *graph,
                           struct webgraph_style style) {
  CHECK_OK(team_agree(&context->team, SPATE_OK));
  if (context->team.rank == 0)
    write_webgraph("g", graph, style);
  CHECK_OK(team_agree(&context->team, SPATE_OK));
}

/* The ranks' shares, in their order, must be the arcs in theirs. */
static void check_arcs(spate_context *context, const struct plain_graph *expected,
                       uint64_t batch_arcs) {
  SCOPED_GRAPH graph = open_graph(context, "g", NO_OPTIONS);
  const struct edge_source *edges = &graph->edges;
  uint64_t before;
  uint64_t arcs;
  CHECK_OK(team_prefix(&context->team, edges->local_count, &before, &arcs));
  CHECK_EQUAL(edges->vertex_count, expected->vertices);
  CHECK_EQUAL(arcs, expected->starts[expected->vertices]);
  uint32_t *ends = test_array(3 * batch_arcs, sizeof *ends);
  uint64_t loops = 0;
  for (uint64_t first = 0, vertex = 0; first < edges->local_count; first += batch_arcs) {
    uint64_t count = min_u64(batch_arcs, edges->local_count - first);
    struct edge_batch batch = {ends, ends + batch_arcs, .count = count};
    struct edge_batch alone = {ends + 2 * batch_arcs, .count = count};
    CHECK_OK(edges->read(edges->state, first, &batch));
    CHECK_OK(edges->read(edges->state, first, &alone));
    for (uint64_t i = 0, arc = before + first; i < count; i++, arc++) {
      while (expected->starts[vertex + 1] <= arc)
        vertex++;
      CHECK(batch.sources[i] == vertex && alone.sources[i] == vertex &&
            batch.targets[i] == expected->targets[arc]);
      loops += batch.targets[i] == vertex;
    }
  }
  CHECK_OK(team_sum(&context->team, &loops));
  CHECK_EQUAL(graph->info.loops, loops);
  CHECK_EQUAL(graph->info.arcs, arcs);
}

static void check_both_ways(spate_context *context, const struct plain_graph *graph,
                            struct webgraph_style style, uint64_t batch_arcs) {
  share_webgraph(context, graph, style);
  check_arcs(context, graph, batch_arcs);
  run_once(context, "rm g.offsets");
  check_arcs(context, graph, batch_arcs);
}

RANK_TEST(webgraph, random_graphs_in_every_style) {
  static const uint32_t WINDOWS[] = {0, 1, 2, 7, 8, 16, 500};
  static const uint32_t INTERVALS[] = {0, 1, 2, 4, 9};
  int threads = omp_get_max_threads();
  for (uint64_t i = 0; i < by_cost(context, 35, 14, 7); i++) {
    uint64_t seed = 100 * (uint64_t)context->team.size + i;
    char codes[8] = "";
    for (uint64_t part = 0; part < 7; part++)
      codes[part] = "ugd12379"[random_u64(seed, 10 + part) % 8];
    struct webgraph_style style = {WINDOWS[i % COUNT_OF(WINDOWS)],
                                   INTERVALS[i % COUNT_OF(INTERVALS)],
                                   i % 4 ? codes : USUAL_STYLE.codes, i % 3 == 1, i % 6 == 5};
    struct plain_graph graph =
        random_web(seed, 1 + (uint32_t)(random_u64(seed, 0) % (i % 10 == 9 ? 4 : 600)));
    hooks.bookmark_work = i % 8 == 7 ? NO_HOOK : 1 + (uint32_t)(random_u64(seed, 1) % 40);
    omp_set_num_threads(1 + (int)(i % 3));
    check_both_ways(context, &graph, style, 500 + random_u64(seed, 2) % 5000);
  }
  omp_set_num_threads(threads);
}

/* The first `filled` rows each have the last vertex as their one target. */
static struct plain_graph star(uint32_t vertices, uint32_t filled) {
  struct plain_graph graph = {vertices, test_array(vertices + 1, sizeof(uint64_t)),
                              test_array(filled, sizeof(uint32_t))};
  for (uint32_t vertex = 0; vertex < vertices; vertex++)
    graph.starts[vertex + 1] = min_u32(vertex + 1, filled);
  for (uint32_t arc = 0; arc < filled; arc++)
    graph.targets[arc] = vertices - 1;
  return graph;
}

RANK_TEST(webgraph, a_chain_of_references_through_the_whole_file) {
  struct plain_graph graph = star(100000, 100000);
  check_both_ways(context, &graph, (struct webgraph_style){3, 4, "guggg3g", .always_refers = true},
                  30000);
}

/* In unary, each of these rows takes two million bits, which are a hole in the file. */
RANK_TEST(webgraph, offsets_past_32_bits) {
  SKIP_IF(context->team.size != 3, "it takes a second, so three ranks stand for all");
  struct plain_graph graph = star(1 << 20, 3300);
  share_webgraph(context, &graph, (struct webgraph_style){0, 0, "gugggug"});
  check_arcs(context, &graph, 3300);
}

/* 0>1 0>2 | 1>1 1>2 | 2>0, and a vertex without arcs. */
static void share_small_graph(spate_context *context) {
  struct plain_graph graph = {4, (uint64_t[]){0, 2, 4, 5, 5}, (uint32_t[]){1, 2, 1, 2, 0}};
  share_webgraph(context, &graph, USUAL_STYLE);
}

#define SMALL_GRAPH "0 1 2 3 | 0>1 0>2 1>1 1>2 2>0"

RANK_TEST(webgraph, opens_by_any_of_its_names) {
  share_small_graph(context);
  static const char *const NAMES[] = {"g", "g.", "g.graph", "g.properties", "./g.offsets"};
  for (size_t i = 0; i < COUNT_OF(NAMES); i++)
    check_opens_as(context, NAMES[i], NO_OPTIONS, SMALL_GRAPH);
  check_imports_as(context, "g", NO_OPTIONS, SMALL_GRAPH);
  check_imports_as(context, "g", (spate_import_options){.undirected = true},
                   "0 1 2 3 | 0>1 0>2 1>0 1>1 1>2 2>0 2>1");
  run_once(context,
           "mkdir g; sed -i 's/=it.unimi.dsi/ = class it.unimi.dsi.big/; s/$/\\r/' g.prop*");
  check_opens_as(context, "g", NO_OPTIONS, SMALL_GRAPH);
  run_once(context, "rmdir g; echo 5 6 >g");
  check_opens_as(context, "g", NO_OPTIONS, "5 6 | 5>6");
  check_opens_as(context, "g", (spate_import_options){.format = "webgraph"}, SMALL_GRAPH);
  run_once(context, "rm g g.properties");
  check_opens_as(context, "g.graph", NO_OPTIONS, "!it needs g.properties beside it");
  check_opens_as(context, "g", NO_OPTIONS, "!it needs g.properties beside it");
  check_opens_as(context, "g.graph", (spate_import_options){.format = "webgraph"},
                 "!cannot open g.properties");
}

RANK_TEST(webgraph, metis_keeps_its_ending) {
  run_once(context,
           "printf '%% Z\\303\\274rich\\n2 1\\n2\\n1\\n' >m.graph; gzip <m.graph >z.graph");
  check_opens_as(context, "m.graph", NO_OPTIONS, "1 2 | 1>2 2>1");
  check_opens_as(context, "z.graph", NO_OPTIONS, "1 2 | 1>2 2>1");
  write_shared_file("m.properties", "author=me\n");
  check_opens_as(context, "m.graph", NO_OPTIONS, "!m.properties has no graphclass");
  check_opens_as(context, "m.graph", (spate_import_options){.format = "metis"}, "1 2 | 1>2 2>1");
}

RANK_TEST(webgraph, refuses_options_that_do_not_apply) {
  share_small_graph(context);
  static const struct {
    spate_import_options options;
    const char *name;
  } CASES[] = {
      {{.columns = "1,2"}, "columns"},     {{.header = SPATE_HEADER_YES}, "header"},
      {{.separator = ","}, "separator"},   {{.comment = "#"}, "comment"},
      {{.group = "a"}, "group"},           {{.datasets = "a,b"}, "datasets"},
      {{.vertices = "v.txt"}, "vertices"}, {{.kind_map = "k.txt"}, "kind-map"},
      {{.allow = "a"}, "allow"},           {{.has_min_weight = true}, "min-weight"},
  };
  for (size_t i = 0; i < COUNT_OF(CASES); i++)
    check_opens_as(context, "g", CASES[i].options,
                   text_of("!--%s does not apply to g,", CASES[i].name));
}

#define SET(pair) "echo '" pair "' >>g.properties"

RANK_TEST(webgraph, refuses_what_is_damaged_or_not_supported) {
  static const char *const CASES[][2] = {
      {SET("graphclass=it.unimi.dsi.webgraph.EFGraph"),
       "!g.properties, line 10: the graph class 'it.unimi.dsi.webgraph.EFGraph' is not supported"},
      {SET("version=2"), "!version is '2', but Spate reads only 0 to 1"},
      {SET("compressionflags=BLOCKS_GAMMA | RESIDUALS_NIBBLE"), "!'RESIDUALS_NIBBLE' is not supp"},
      {SET("compressionflags=LABELS_GAMMA"), "!'LABELS_GAMMA' is not supported"},
      {SET("compressionflags=RESIDUALS_ZETA17"), "!'RESIDUALS_ZETA17' is not supported"},
      {SET("zetak=0"), "!zetak is '0'"},
      {SET("endianness=middle"), "!endianness is 'middle'"},
      {SET("nodes=4294967295"), "!nodes is '4294967295', but Spate reads only 1 to 4294967294"},
      {SET("windowsize=-1"), "!windowsize is '-1'"},
      {"sed -i /^arcs/d g.properties", "!g.properties lacks the key 'arcs'"},
      {SET("arcs=6"), "!g.graph has 5 arcs, but its .properties promise 6"},
      {SET("nodes=3"), "!g.graph goes on after the 3 vertices"},
      {SET("nodes=2"), "!vertex 0 has a successor that is out of range"},
      {SET("nodes=1"), "!vertex 0 has more successors than there are vertices"},
      {SET("nodes=4000000000"), "!cannot hold the 4000000000 vertices"},
      {SET("nodes=5"), "!g.offsets does not fit g.graph at vertex 4"},
      {"truncate -s 2 g.graph", "!g.offsets does not fit g.graph at vertex 1"},
      {"truncate -s 2 g.graph; rm g.offsets",
       "!g.graph is truncated or damaged: it ends at vertex 1"},
      {"truncate -s 1 g.offsets", "!g.offsets does not fit g.graph at vertex 1"},
      {"printf '\\377' >g.offsets", "!g.offsets does not fit g.graph at vertex 0"},
      {"printf '\\244\\222' >g.offsets", "!g.offsets does not fit g.graph at vertex 0"},
      {"rm g.graph", "!cannot open g.graph"},
      {"rm g.offsets; mkfifo g.offsets", "!g.offsets is no regular file"},
  };
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    share_small_graph(context);
    run_once(context, CASES[i][0]);
    check_opens_as(context, "g", NO_OPTIONS, CASES[i][1]);
  }
  run_once(context, "rm g.offsets");
}

/* By hand, for 8 vertices. Blanks part the numbers, and bars the rows. */
RANK_TEST(webgraph, refuses_rows_that_cannot_be) {
  static const char *const CASES[][2] = {
      {"010 01", "vertex 0 refers to a vertex outside its window"},
      {"1|1|1|010 0001", "vertex 3 refers to a vertex outside its window"},
      {"010 1 1 1|010 01 010 011", "vertex 1 copies more successors than there are"},
      {"011 1 1 1 1|010 01 1", "vertex 1 copies more successors than there are"},
      {"010 1 010 1 1", "vertex 0 has more successors than its degree"},
      {"011 1 010 0001111 1", "vertex 0 has a successor that is out of range"},
      {"011 1 010 010 1", "vertex 0 has a successor that is out of range"},
      {"010 1 1 010", "vertex 0 has a successor that is out of range"},
      {"010 1 1 1|011 01 1 1 010", "vertex 1 has one successor twice"},
  };
  write_shared_file("h.properties", "graphclass=it.unimi.dsi.webgraph.BVGraph\nnodes=8\narcs=4\n"
                                    "windowsize=2\nminintervallength=2\nzetak=1\n");
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    unsigned char bytes[8] = {0};
    int count = 0;
    for (const char *at = CASES[i][0]; *at; at++)
      if (*at == '0' || *at == '1') {
        bytes[count / 8] |= (unsigned char)((*at - '0') << (7 - count % 8));
        count++;
      }
    if (context->team.rank == 0)
      write_bytes("h.graph", bytes, sizeof bytes);
    check_opens_as(context, "h", NO_OPTIONS, text_of("!%s", CASES[i][1]));
  }
}

RANK_TEST(webgraph, its_files_are_inputs) {
  share_small_graph(context);
  SCOPED_GRAPH graph = open_graph(context, "g", NO_OPTIONS);
  static const char *const NAMES[] = {"g.graph", "g.properties", "g.offsets"};
  for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
    run_once(context, text_of("ln -sf %s link.h5", NAMES[i]));
    CHECK_REFUSED(spate_graph_save(graph, "link.h5"), "is an input");
  }
  run_once(context, "mv g.graph moved; rm g.properties g.offsets");
  CHECK_TEXT(dump_graph(graph), SMALL_GRAPH);
  run_once(context, "printf '\\377\\377\\377\\377\\377\\377' >moved");
  CHECK_REFUSED(spate_graph_save(graph, "changed.h5"), "g.graph changed while it was being read");
}

RANK_TEST(webgraph, survives_failed_allocations) {
  share_small_graph(context);
  spate_status status = SPATE_ERROR_MEMORY;
  for (int visit = 1; status != SPATE_OK; visit++) {
    SCOPED_GRAPH graph = NULL;
    fail_allocation(context, visit);
    status = spate_graph_open(context, "g", NULL, &graph);
    CHECK(status == SPATE_OK ? visit > 5 : status == SPATE_ERROR_MEMORY);
  }
  fail_allocation(context, 0);
}

CPU_TEST(real_data, webgraph_equals_its_text) {
  const char *base = text_of("%s/cnr-2000", test_data("data/webgraph"));
  spate_ok(ALONE, "import %s -o text.h5", test_data("data/graphs/cnr-2000.txt.gz"));
  spate_ok(launch, "import %s -o ranges.h5", base);
  shell_ok("ln -s %s.graph %s.properties .", base, base);
  spate_ok(launch, "import cnr-2000.graph -o whole.h5");
  shell_ok("cmp text.h5 ranges.h5 && cmp text.h5 whole.h5");
}
