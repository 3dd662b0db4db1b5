/* Published graphs through the program, against answers from elsewhere. Each rank count takes a
 * quarter of the cases, with one forced strategy each, or all under SPATE_TEST_THOROUGH=1. */
#include "tests/graph/dump.h"

static bool takes_case(struct launch launch, size_t index) {
  static const int RANKS[] = {1, 2, 3, 7};
  return getenv("SPATE_TEST_THOROUGH") || RANKS[index % COUNT_OF(RANKS)] == launch.ranks;
}

enum {
  FILE_NAME,
  READ_AS,
  VERTICES,
  RECORDS,
  ARCS,
  LOOPS,
  COMPONENTS = 7,
  LARGEST,
  STRONG_COMPONENTS,
  SOURCE,
  REACHED,
  MAX_DEPTH,
  DEPTH_SUM,
  COLUMNS
};

static void check_key(const json_t *report, const char *key, char *const *row, int column) {
  cr_assert_eq(integer_at(report, key), strtoll(row[column], NULL, 10), "%s: %s is %lld, not %s",
               row[FILE_NAME], key, (long long)integer_at(report, key), row[column]);
}

/* The table gives a cell by its row number. */
static const char *cell_name(struct launch launch, const char *number) {
  spate_ok(launch, "components g.h5 -o cells.tsv");
  return shell_ok("sed -n $((%s + 2))p cells.tsv | cut -f1 | tr -d '\\n'", number).out;
}

static void check_search(struct launch launch, char *const *row, const char *search,
                         const char *strategy) {
  struct outcome run = run_spate(launch, "%s --strategy %s", search, strategy);
  if (strcmp(strategy, "four-russians") == 0 && strtoll(row[VERTICES], NULL, 10) > 16384) {
    assert_refused(run, "would need a table of");
    return;
  }
  const json_t *report = report_of(run);
  check_key(report, "reached", row, REACHED);
  check_key(report, "max_depth", row, MAX_DEPTH);
  check_key(report, "depth_sum", row, DEPTH_SUM);
}

static void check_row(struct launch launch, char *const *row, size_t index) {
  char *group = row[FILE_NAME];
  bool only_hypernyms = strstr(group, "(only _hypernym)") != NULL;
  const char *path = test_data(text_of("data/%.*s", (int)strcspn(group, ": "), group));
  group = strchr(group, ':');
  const char *options = group ? text_of("--group %s", group + 1) : "";
  if (strstr(path, "FB15k")) {
    write_file("kinds.txt", "/film/film/genre genre\n* other\n");
    options = "--kind-map kinds.txt";
  }
  const json_t *report = spate_json(launch, "import %s %s -o g.h5", path, options);
  check_key(report, "vertices", row, VERTICES);
  cr_assert_eq(flag_at(report, "undirected"), strcmp(row[READ_AS], "undirected") == 0);
  if (!only_hypernyms) {
    check_key(report, "entries", row, RECORDS);
    check_key(report, "arcs", row, ARCS);
    check_key(report, "loops", row, LOOPS);
  }
  const char *allow = only_hypernyms ? "--allow _hypernym" : "";
  report = spate_json(launch, "components g.h5 %s", allow);
  check_key(report, "components", row, COMPONENTS);
  check_key(report, "largest", row, LARGEST);
  report = spate_json(launch, "components g.h5 --strong %s", allow);
  check_key(report, "components", row, STRONG_COMPONENTS);
  const char *search = text_of("bfs g.h5 --source '%s' %s --validate --json",
                               group ? cell_name(ALONE, row[SOURCE]) : row[SOURCE], allow);
  static const char *const STRATEGIES[] = {"dense", "queue", "four-russians"};
  check_search(launch, row, search, "auto");
  for (size_t i = 0; i < COUNT_OF(STRATEGIES); i++)
    if (getenv("SPATE_TEST_THOROUGH") || index % COUNT_OF(STRATEGIES) == i)
      check_search(launch, row, search, STRATEGIES[i]);
}

CPU_TEST(real_data, expected_answers) {
  size_t size;
  char *rest = read_bytes(test_data("data/expected.tsv"), &size);
  size_t index = 0;
  for (strsep(&rest, "\n"); rest && *rest; index++) {
    char *line = strsep(&rest, "\n");
    char *row[COLUMNS];
    for (int column = 0; column < COLUMNS; column++)
      row[column] = strsep(&line, "\t");
    if (takes_case(launch, index))
      check_row(launch, row, index);
  }
  cr_assert_geq(index, 16);
}

CPU_TEST(real_data, strong_components_are_those_of_scipy) {
  const char *python = python_with("scipy");
  const char *path = test_data("data/graphs/wiki-Vote.txt.gz");
  write_file(
      "strong.py",
      "import sys, numpy, scipy.sparse\n"
      "ids, ends = numpy.unique(numpy.loadtxt(sys.argv[1], int), return_inverse=True)\n"
      "ends = ends.reshape(-1, 2).T\n"
      "graph = scipy.sparse.csr_array((ends[0] + 1, tuple(ends)), (len(ids), len(ids)))\n"
      "labels = scipy.sparse.csgraph.connected_components(graph, connection='strong')[1]\n"
      "lowest = ids[numpy.unique(labels, return_index=True)[1]]\n"
      "print('vertex\\tcomponent', *map('{}\\t{}'.format, ids, lowest[labels]), sep='\\n')\n");
  spate_ok(launch, "components %s --strong --validate -o ours.tsv", path);
  shell_ok("%s strong.py %s | cmp - ours.tsv", python, path);
}

CPU_TEST(real_data, graphalytics) {
  static const char *const CASES[][3] = {
      {"bfs --source 1 --format adjacency", "bfs/dir-input", "bfs/dir-output"},
      {"bfs --source 1 --format adjacency", "bfs/undir-input", "bfs/undir-output"},
      {"components --format adjacency", "wcc/dir-input", "wcc/dir-output"},
      {"components --format adjacency", "wcc/undir-input", "wcc/undir-output"},
      {"bfs --source 1", "example/example-directed.e", "example/example-directed-BFS"},
      {"bfs --source 2 --undirected", "example/example-undirected.e",
       "example/example-undirected-BFS"},
      {"components", "example/example-directed.e", "example/example-directed-WCC"},
      {"components --undirected", "example/example-undirected.e", "example/example-undirected-WCC"},
  };
  const char *folder = test_data("data/graphalytics");
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    if (!takes_case(launch, i))
      continue;
    spate_ok(launch, "%s %s/%s -o out.tsv", CASES[i][0], folder, CASES[i][1]);
    const char *ours = run_shell("awk 'NR > 1 { print $1, $2 }' out.tsv").out;
    const char *theirs =
        run_shell("awk 'NF { print $1, length($2) == 19 ? -1 : $2 }' %s/%s | sort -n", folder,
                  CASES[i][2])
            .out;
    cr_assert(*ours && strcmp(ours, theirs) == 0, "%s:\n%s\nand not\n%s", CASES[i][1], ours,
              theirs);
  }
}

CPU_SUITE(real_hdf5)

RANK_TEST(real_hdf5, binsparse_forms_agree_with_the_text) {
  spate_graph *graph = open_graph(context, test_data("data/hdf5/b1_ss.mtx"), NO_OPTIONS);
  graph->ids.first = 0;
  const char *expected = dump_graph(graph);
  spate_graph_free(graph);
  CHECK(strstr(expected, " 4>0=") && !strstr(expected, " 0>4="));
  static const char *const FORMS[] = {"CSR", "CSC", "COO", "DCSR"};
  for (size_t i = 0; i < COUNT_OF(FORMS); i++)
    check_opens_as(context, test_data(text_of("data/hdf5/b1_ss_%s.bsp.h5", FORMS[i])), NO_OPTIONS,
                   expected);
}

RANK_TEST(real_hdf5, other_tools) {
  const char *matlab = test_data("data/hdf5/matlab_v73_sparse.mat");
  check_opens_as(context, matlab, (spate_import_options){.group = "sparse_random"},
                 "0 1 2 | 0>1=6 1>0=8 1>2=1 2>2=9");
  check_opens_as(context, matlab, (spate_import_options){.group = "sparse_empty"}, "|");
  check_opens_as(context, test_data("data/hdf5/10x_v3_filtered_feature_bc_matrix.h5"), NO_OPTIONS,
                 "!rectangular (507 x 1107)");
}

Test(real_data, tntp_and_a_table_of_relations) {
  const char *roads = test_data("data/graphs/Sydney_net.tntp.gz");
  assert_refused(run_spate(ALONE, "sssp %s --source 1", roads), "'length' and 'free_flow_time'");
  spate_ok(ON_CPU(2), "import %s --weight free_flow_time -o roads.h5", roads);
  const json_t *report = spate_json(ALONE, "sssp roads.h5 --source 1");
  cr_assert(integer_at(report, "vertices") == 33113 && integer_at(report, "arcs") == 75379);
  cr_assert_str_eq(text_at(report, "weight"), "free_flow_time");
  report = spate_json(ALONE, "info %s", test_data("data/graphs/hetionet-5k.sif.gz"));
  cr_assert(integer_at(report, "vertices") == 26574 && integer_at(report, "relations") == 24);
}
