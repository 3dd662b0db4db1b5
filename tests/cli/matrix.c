/* matrix, diameter and bench matrix, as a user runs them. */
#include "tests/harness/program.h"

#define HEADER "source\ttarget\tdistance\n"

static void write_roads(void) {
  write_file("roads.csv", "from,to,kind,weight\n"
                          "n1,n2,road,1\nn2,n3,road,2.5\nn3,n4,road,1\nn1,n4,ferry,9\n"
                          "n5,n1,road,0\n");
  write_file("n3.txt", "n3\n");
  write_file("zones.txt", "n1\nn3\nn4\n");
}

LAUNCH_TEST(matrix, has_a_row_for_each_pair_with_a_path) {
  write_roads();
  json_t *report = spate_json(launch, "matrix roads.csv --source n5 n2 --target n4 --targets "
                                      "zones.txt --weighted --validate -o m.tsv");
  cr_assert(integer_at(report, "sources") == 2 && integer_at(report, "targets") == 4);
  cr_assert(integer_at(report, "connected") == 7 && flag_at(report, "validated"));
  cr_assert_str_eq(text_at(report, "weight"), "weight");
  assert_file_is("m.tsv", HEADER "n5\tn4\t4.5\nn5\tn1\t0\nn5\tn3\t3.5\nn5\tn4\t4.5\n"
                                 "n2\tn4\t3.5\nn2\tn3\t2.5\nn2\tn4\t3.5\n");
}

/* Each is a line of one run, and is asked twice: forwards, and from the one target. */
Test(matrix, options_reach_the_query_from_either_side) {
  static const char *const cases[][2] = {
      {"", "1"},
      {"--allow road", "3"},
      {"--allow road --max-depth 2", NULL},
      {"--reverse", NULL},
      {"--weighted", "4.5"},
      {"--weighted --avoid n3.txt", "9"},
      {"--weighted --stop-at n3.txt --precision single", "9"},
      {"--weighted --stop-at zones.txt", NULL},
      {"--weighted --stop-at zones.txt --leave-stops", "9"},
      {"--weighted --max-distance 4", NULL},
      {"--weighted --reverse --undirected", "4.5"},
  };
  write_roads();
  const char *lines = "";
  for (size_t i = 0; i < 2 * COUNT_OF(cases); i++)
    lines = text_of("%smatrix --source n1 %s --target n4 -o %zu.tsv %s\n", lines, i % 2 ? "n1" : "",
                    i, cases[i / 2][0]);
  write_file("lines", lines);
  assert_contains(spate_ok(ON_CPU(2), "run roads.csv lines").out, "\"from_targets\": true");
  for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
    const char *row = cases[i / 2][1] ? text_of("n1\tn4\t%s\n", cases[i / 2][1]) : "";
    cr_assert_str_eq(read_file(text_of("%zu.tsv", i)),
                     text_of(HEADER "%s%s", row, i % 2 ? row : ""), "%zu: %s", i, cases[i / 2][0]);
  }
}

Test(matrix, gives_its_sources_and_targets_to_the_next) {
  static const char *const files[] = {"m.h5", "m.tsv", "r.h5"};
  write_roads();
  write_file("lines", "matrix --source n2 n1 --target n4 n3 -o m.h5\n"
                      "matrix --source n2 n1 --target n4 n3 -o m.tsv\n");
  spate_ok(ALONE, "run roads.csv lines");
  spate_ok(ALONE, "path roads.csv --pairs m.tsv -o r.h5");
  for (size_t i = 0; i < COUNT_OF(files); i++) {
    struct outcome run =
        spate_ok(ON_CPU(2), "matrix roads.csv --sources %s --targets %s -o -", files[i], files[i]);
    cr_assert_str_eq(run.out, read_file("m.tsv"), "%s", files[i]);
    cr_assert_eq(strstr(run.err, "each target in it is taken once") != NULL, i > 0);
  }
}

Test(matrix, is_shown_only_if_it_is_small) {
  write_roads();
  const char *text = spate_ok(ALONE, "matrix roads.csv --source n2 n4 --weighted").out;
  assert_contains(text, "         n2          n4  source\n"
                        "          0         3.5  n2\n"
                        "        inf           0  n4\n3 of 2 x 2 pairs have a path\n");
  json_t *report = spate_json(ON_CPU(2), "matrix roads.csv --source n2 n4 --target n1 --reverse");
  cr_assert_str_eq(json_dumps(json_object_get(report, "distance"), 0), "[[1.0], [1.0]]");
  cr_assert_str_eq(text_at(report, "direction"), "reverse");
  cr_assert(flag_at(report, "from_targets") && flag_at(report, "ignores_weights"));
  text = spate_ok(ALONE, "matrix grid:6 --source $(seq 30)").out;
  cr_assert(strstr(text, "900 of 30 x 30") == text && strstr(text, "give -o FILE"), "%s", text);
}

Test(matrix, refuses_bad_questions) {
  static const char *const cases[][2] = {
      {"matrix roads.csv --target n1", "needs --source ID or --sources FILE"},
      {"matrix roads.csv --source n1 --targets /dev/null", "lists no vertex to end at"},
      {"matrix roads.csv --source n1 --target n9", "no vertex 'n9'"},
      {"matrix roads.csv --source n1 --max-distance 3", "needs --weighted"},
      {"matrix roads.csv --source n1 --weighted --max-depth 3", "not --max-depth"},
      {"matrix roads.csv --source n1 --leave-stops", "needs --stop-at"},
      {"matrix roads.csv --source n1 --targets m.tsv", "would be lost"},
      {"path roads.csv --pairs m.h5", "it is a matrix"},
      {"diameter roads.csv --precision single", "needs --weighted"},
      {"diameter roads.csv --max-depth 1", "unknown option"},
  };
  write_roads();
  write_file("m.tsv", "n1\n");
  spate_ok(ALONE, "matrix roads.csv --source n1 n2 -o m.h5");
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_refused(run_spate(ALONE, "%s -o m.tsv", cases[i][0]), cases[i][1]);
  assert_file_is("m.tsv", "n1\n");
}

/* For SciPy, each zone's links out start from a copy of it that no link enters. */
Test(matrix, between_sydneys_zones_matches_scipy) {
  const char *roads = test_data("data/graphs/Sydney_net.tntp.gz");
  const char *python = python_with("h5py, scipy");
  shell_ok("seq 3264 >zones.txt; seq 7 200 3264 >some.txt");
  struct outcome run = spate_ok(ON_CPU(2),
                                "matrix %s --weight free_flow_time --sources some.txt --targets "
                                "zones.txt --weighted --stop-at zones.txt --leave-stops -o m.h5",
                                roads);
  assert_contains(run.err, "'seq 3264 > zones.txt', and search with --stop-at zones.txt --leave");
  write_file("check.py",
             "import sys, h5py, numpy\n"
             "from scipy.sparse import csgraph, csr_matrix\n"
             "links = numpy.loadtxt(sys.argv[1], comments=['<', '~'], usecols=(0, 1, 4))\n"
             "tails, heads = links[:, :2].astype(int).T\n"
             "tails[tails <= 3264] += 40000\n"
             "graph = csr_matrix((links[:, 2], (tails, heads)), shape=(44000, 44000))\n"
             "file = h5py.File('m.h5')\n"
             "sources, targets = file['source'][:], file['target'][:]\n"
             "expected = csgraph.dijkstra(graph, indices=sources + 40000)[:, targets]\n"
             "expected[sources[:, None] == targets] = 0\n"
             "assert expected.shape == (17, 3264) and (expected == file['distance'][:]).all()\n");
  shell_ok("%s check.py %s", python, roads);
}

Test(matrix, benchmark_validates_some_rows) {
  json_t *report = spate_json(ON_CPU(2), "bench matrix grid:8 --roots 40");
  cr_assert(flag_at(report, "validated") && integer_at(report, "connected") == 1600);
  assert_contains(text_at(report, "checked"), "16 of the 40 rows");
  report = spate_json(ALONE, "bench matrix kron:8 --hops --roots 9 --runs 1");
  cr_assert(integer_at(report, "pairs") == 81 && real_at(report, "median_ms") > 0);
}

Test(diameter_command, names_its_ends) {
  write_roads();
  json_t *report = spate_json(ON_CPU(2), "diameter roads.csv --allow road --validate -o d.tsv");
  cr_assert(integer_at(report, "diameter") == 4 && integer_at(report, "searches") > 0);
  cr_assert_str_eq(json_dumps(json_object_get(report, "ends"), 0), "[\"n5\", \"n4\"]");
  assert_file_is("d.tsv", HEADER "n5\tn4\t4\n");
  write_file("ends.txt", "n3\nn5\n");
  assert_contains(spate_ok(ALONE, "diameter roads.csv --weighted --avoid ends.txt --reverse").out,
                  "the diameter is 9, from n4 to n1\n");
  report = spate_json(ALONE, "diameter roads.csv --weighted --undirected");
  cr_assert(real_at(report, "diameter") == 4.5);
  write_file("all.txt", "n1\nn2\nn3\nn4\nn5\n");
  report = spate_json(ALONE, "diameter roads.csv --avoid all.txt");
  cr_assert_str_eq(json_dumps(json_object_get(report, "ends"), 0), "[]");
}
