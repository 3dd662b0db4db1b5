/* A result means the same as TSV and as HDF5: to h5py, and to Spate as the next query's input. */
#include "tests/harness/program.h"

/* The path a -> b -> c -> d, and e -> a, in ids of each form. */
static const char *const IDS[][5] = {{"0", "1", "2", "3", "4"},
                                     {"-1", "5", "70", "9007199254740993", "9007199254740995"},
                                     {"source", "#b", "c c", "-1", "inf"}};

static const struct {
  const char *query;
  const char *vertices; /* that the result stands for */
} RESULTS[] = {
    {"bfs g.h5 --sources b.txt --nearest", "bcd"},
    {"bfs g.h5 --sources b.txt --max-depth 1 --reached-only", "bc"},
    {"bfs g.h5 --sources b.txt --each", "b"},
    {"sssp g.h5 --sources b.txt --nearest --precision single", "bcd"},
    {"sssp g.h5 --sources a.txt --reached-only", "abcd"},
    {"path g.h5 --sources b.txt --target \"$(cat d.txt)\"", "bcd"},
    {"path g.h5 --pairs pairs.tsv --weighted", "ad"},
    {"components g.h5 --avoid b.txt", "acde"},
    {"centrality g.h5 --sources b.txt", "b"},
    {"centrality g.h5 --sources b.txt --measure betweenness,closeness", "abcde"},
};

static void write_inputs(const char *const *id) {
  write_file("g.tsv", text_of("from\tto\tkind\tweight\n\"%s\"\t\"%s\"\tx\t0.1\n\"%s\"\t%s\ty\t0.2\n"
                              "%s\t%s\tx\t1e-30\n%s\t%s\ty\t16777217\n",
                              id[0], id[1], id[1], id[2], id[2], id[3], id[4], id[0]));
  write_file("pairs.tsv", text_of("from\tto\n%s\t%s\n%s\t%s\n", id[0], id[3], id[3], id[0]));
  for (int i = 0; i < 5; i++)
    write_file(text_of("%c.txt", 'a' + i), text_of("%s\n", id[i]));
  spate_ok(ALONE, "import g.tsv -o g.h5");
}

static void check_as_sources(const char *file, const char *const *id, const char *vertices) {
  json_t *rows = json_object_get(spate_json(ALONE, "bfs g.h5 --each --sources %s", file), "each");
  cr_assert_eq(json_array_size(rows), strlen(vertices), "%s", file);
  for (size_t row = 0; vertices[row]; row++) {
    json_t *source = json_object_get(json_array_get(rows, row), "source");
    cr_assert_str_eq(json_is_string(source) ? json_string_value(source)
                                            : text_of("%lld", json_integer_value(source)),
                     id[vertices[row] - 'a'], "%s", file);
  }
}

static void check_results(const char *const *id) {
  write_inputs(id);
  for (size_t i = 0; i < COUNT_OF(RESULTS); i++)
    for (int is_hdf5 = 0; is_hdf5 < 2; is_hdf5++) {
      const char *file = text_of("%zu.%s", i, is_hdf5 ? "h5" : "tsv");
      spate_ok(ALONE, "%s -o %s", RESULTS[i].query, file);
      check_as_sources(file, id, RESULTS[i].vertices);
    }
  shell_ok("%s '%s' [0-9].tsv", python_with("h5py"), source_file("tests/cli/same_tables.py"));
}

Test(result_formats, agree_for_indices) {
  check_results(IDS[0]);
}

Test(result_formats, agree_for_numbers) {
  check_results(IDS[1]);
}

Test(result_formats, agree_for_names) {
  check_results(IDS[2]);
}

CPU_TEST(result_formats, routes_serve_as_pairs) {
  write_inputs(IDS[2]);
  spate_ok(ALONE, "path g.h5 --pairs pairs.tsv -o routes.h5");
  cr_assert_str_eq(spate_ok(launch, "path g.h5 --pairs routes.h5 -o -").out,
                   "source\ttarget\tlength\tdistance\nsource\t-1\t3\t3\n-1\tsource\t-1\tinf\n");
  assert_refused(run_spate(ALONE, "path g.h5 --pairs g.h5"), "no result of routes");
}

/* Few rows are picked on the device, and many are sifted on the host. */
LAUNCH_TEST(result_formats, reached_rows_are_those_of_the_whole_table) {
  static const int limits[] = {0, 3, 40};
  const char *lines = "";
  shell_ok("seq 0 39999 | awk '{ print int($1 / 2), $1, $1 %% 5 ? 0.25 : 0.5 }' >tree.txt");
  for (size_t i = 0; i < 4 * COUNT_OF(limits); i++)
    lines = text_of("%s%s %d --source 1 30000 --nearest %s -o %zu.tsv\n", lines,
                    i & 2 ? "sssp --max-distance" : "bfs --max-depth",
                    limits[i / 4] * (i & 2 ? 1 : 4), i & 1 ? "--reached-only" : "", i);
  write_file("queries.txt", lines);
  assert_done(run_spate(launch, "run tree.txt queries.txt"));
  for (size_t i = 0; i < 4 * COUNT_OF(limits); i += 2)
    shell_ok("awk '$2 != -1 && $2 != \"inf\"' %zu.tsv | cmp - %zu.tsv", i, i + 1);
}
