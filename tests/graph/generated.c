/* The generators against their definitions. */
#include "kernels/shard/generate.h"
#include "tests/graph/dump.h"

CPU_SUITE(generated)

static spate_graph *generated(spate_context *context, spate_generator kind, uint64_t vertices) {
  spate_generate_options options = {
      .size = sizeof options, .generator = kind, .seed = 3, .vertices = vertices};
  spate_graph *graph;
  CHECK_OK(spate_graph_generate(context, &options, &graph));
  return graph;
}

typedef bool (*edge_rule)(int from, int to);

static void check_edges(spate_graph *graph, edge_rule joins) {
  const char *dump = dump_graph(graph);
  int vertices = (int)spate_graph_get_info(graph)->vertices;
  const char *arc = strchr(dump, '|') + 1;
  for (int from = 0; from < vertices; from++)
    for (int to = 0; to < vertices; to++) {
      if (from == to || !joins(from, to))
        continue;
      const char *expected = text_of(" %d>%d", from, to);
      CHECK_THAT(strncmp(arc, expected, strlen(expected)) == 0, "%.20s is not%s", arc, expected);
      arc += strlen(expected);
    }
  CHECK_EQUAL(*arc, 0);
  spate_graph_free(graph);
}

static bool joined_in_grid(int a, int b) {
  return abs(a % 8 - b % 8) + abs(a / 8 - b / 8) == 1;
}

static bool joined_in_mesh(int a, int b) {
  return abs(a % 4 - b % 4) < 2 && abs(a / 4 % 4 - b / 4 % 4) < 2 && abs(a / 16 - b / 16) < 2;
}

static bool joined_in_square(int a, int b) {
  const struct generator layout = {.width = 39, .seed = 3};
  struct point p = geometric_point(&layout, (uint64_t)a / 39, (uint64_t)a % 39);
  struct point q = geometric_point(&layout, (uint64_t)b / 39, (uint64_t)b % 39);
  return (p.x - q.x) * (p.x - q.x) + (p.y - q.y) * (p.y - q.y) <= 5050L * 5050;
}

RANK_TEST(generated, meshes_join_all_neighbours_and_no_others) {
  check_edges(generated(context, SPATE_GENERATOR_GRID, 61), joined_in_grid);
  check_edges(generated(context, SPATE_GENERATOR_MESH, 64), joined_in_mesh);
  check_edges(generated(context, SPATE_GENERATOR_MESH, 41), joined_in_mesh);
  check_edges(generated(context, SPATE_GENERATOR_GEOMETRIC, 300), joined_in_square);
}

RANK_TEST(generated, sizes_are_checked) {
  spate_generate_options options = {.size = sizeof options, .vertices = UINT32_MAX};
  spate_graph *graph;
  CHECK_REFUSED(spate_graph_generate(context, &options, &graph), "4294967294");
  options.scale = 4;
  CHECK_REFUSED(spate_graph_generate(context, &options, &graph), "not both");
}

Test(generate, reaches_the_last_labels) {
  struct generator chains = {.shape = SHAPE_CHAINS, .vertices = 2200000000, .scale = 32};
  uint32_t highest = 0;
  for (uint64_t i = chains.vertices - 1000; i < chains.vertices - 2; i++) {
    struct generated_edge edge = generate_edge(&chains, i);
    cr_assert(edge.source != edge.target && edge.target == generate_edge(&chains, i + 1).source);
    highest = max_u32(highest, edge.source);
  }
  cr_assert(highest > INT32_MAX && highest < chains.vertices);
}

Test(generate, gives_each_kind_its_arcs) {
  static const struct {
    const char *name;
    int64_t least_arcs;
    int64_t most_arcs;
  } CASES[] = {
      {"shuffled-grid:n=5120", 20144, 20144}, /* 40 rows of 128 */
      {"chains:n=5000", 10390, 10398},
      {"geometric:n=20000", 290000, 305000},
      {"uniform:n=3000", 95000, 96000},
      {"local:13", 248000, 252000}, /* components take each arc both ways */
  };
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    const json_t *report = spate_json(ALONE, "bench components %s --runs 1", CASES[i].name);
    int64_t arcs = integer_at(report, "arcs");
    cr_assert(arcs >= CASES[i].least_arcs && arcs <= CASES[i].most_arcs, "%s has %ld arcs",
              CASES[i].name, arcs);
    cr_assert_eq(integer_at(report, "components"), 1, "%s", CASES[i].name);
  }
}
