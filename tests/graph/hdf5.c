/* HDF5 files as h5py writes them in other tools' layouts, sound and damaged. */
#include <stdlib.h>

#include "tests/graph/dump.h"

CPU_TEST(hdf5, ranks) {
  setenv("SPATE_TEST_PYTHON", python_with("h5py, scipy"), 1);
  launch_suite(launch, "hdf5");
}

static const char *take_option(char **line) {
  const char *field = strsep(line, "\t");
  return *field ? field : NULL;
}

RANK_TEST(hdf5, layouts) {
  run_once(context, text_of("${SPATE_TEST_PYTHON:-python3} '%s'",
                            source_file("tests/graph/write_layouts.py")));
  size_t size;
  int checked = 0;
  context->team.round_bytes = 256;
  for (char *rest = read_bytes("cases.tsv", &size); *rest; checked++) {
    char *line = strsep(&rest, "\n");
    const char *path = take_option(&line);
    spate_import_options options = {0};
    options.group = take_option(&line);
    options.datasets = take_option(&line);
    options.drop_zeros = take_option(&line) != NULL;
    check_opens_as(context, path, options, line);
  }
  CHECK(checked > 40);
}

RANK_TEST(hdf5, coordinates_must_stay_as_they_are) {
  run_once(context, "${SPATE_TEST_PYTHON:-python3} -c 'import h5py; "
                    "h5py.File(\"pairs.h5\", \"w\")[\"pairs\"] = [[1, 2, 3], [2, 3, 4]]'");
  spate_import_options options = {sizeof options, .datasets = "pairs"};
  spate_graph *graph;
  CHECK_OK(spate_graph_open(context, "pairs.h5", &options, &graph));
  run_once(context, "touch -d yesterday pairs.h5");
  CHECK_FAILS(spate_graph_count(graph), SPATE_ERROR_INPUT, "changed while it was being read");
  spate_graph_free(graph);
}

static void write_other_files(spate_context *context) {
  run_once(context, text_of("${SPATE_TEST_PYTHON:-python3} '%s'",
                            source_file("tests/graph/write_other_files.py")));
}

RANK_TEST(hdf5, files_behind_a_dataset_are_inputs) {
  static const char *const CASES[][2] = {{"link", "inner.h5"},   {"chain", "middle.h5"},
                                         {"chain", "inner.h5"},  {"virtual", "inner.h5"},
                                         {"moved", "inner.h5"},  {"nested", "middle.h5"},
                                         {"nested", "inner.h5"}, {"raw", "raw"}};
  static const char *const DEEDS[] = {"touch -d yesterday $f", "mv $f $f.old; cp $f.old $f"};
  write_other_files(context);
  for (size_t i = 0; i < COUNT_OF(CASES) * COUNT_OF(DEEDS); i++) {
    spate_import_options options = {sizeof options, .datasets = CASES[i / 2][0]};
    const char *other = text_of("data/%s", CASES[i / 2][1]);
    spate_graph *graph;
    CHECK_OK(spate_graph_open(context, "data/outer.h5", &options, &graph));
    CHECK(strcmp(dump_graph(graph), "1 2 3 4 | 1>2 2>3 3>4") == 0);
    CHECK_FAILS(spate_graph_save(graph, other), SPATE_ERROR_INPUT, "is an input");
    run_once(context, text_of("f=%s; %s", other, DEEDS[i % 2]));
    CHECK_FAILS(spate_graph_count(graph), SPATE_ERROR_INPUT,
                text_of("%s changed while", CASES[i / 2][1]));
    spate_graph_free(graph);
  }
}

RANK_TEST(hdf5, values_that_another_file_lacks_are_no_zeros) {
  static const char *const CASES[][2] = {{"own", "1 2 3 4 | 1>2 2>3 3>4"},
                                         {"broken", "!lost.h5"},
                                         {"circle", "!run in a circle"},
                                         {"no_file", "!cannot find lost.h5"},
                                         {"no_dataset", "!inner.h5, which does not have them"},
                                         {"short", "!inner.h5, which does not have them"},
                                         {"short_part", "!inner.h5, which does not have them"},
                                         {"short_raw", "!short_raw, which does not have them"}};
  write_other_files(context);
  for (size_t i = 0; i < COUNT_OF(CASES); i++)
    check_opens_as(context, "data/outer.h5", (spate_import_options){.datasets = CASES[i][0]},
                   CASES[i][1]);
}

/* A lone rank holds ids that lie far apart, and streams the others. */
RANK_TEST(hdf5, relations_are_picked) {
  run_once(context,
           "${SPATE_TEST_PYTHON:-python3} -c 'import h5py; h5py.File(\"kinds.h5\", \"w\").update("
           "s=[1, 2, 3], far=[1, 2, 10**12], t=[2, 3, 1], k=[7, 8, 9])'");
  check_imports_as(context, "kinds.h5", (spate_import_options){.datasets = "s,t,k", .allow = "7,9"},
                   "1 2 3 | 1>2:7 3>1:9");
  check_imports_as(context, "kinds.h5",
                   (spate_import_options){.datasets = "far,t,k", .allow = "[89]"},
                   "1 2 3 1000000000000 | 2>3:8 1000000000000>1:9");
}

Test(hdf5, odd_weights_bring_a_warning) {
  assert_done(run_shell(
      "%s -c 'import h5py; f = h5py.File(\"odd.loom\", \"w\"); f[\"matrix\"] = [[0, 0, 0]]; "
      "f.create_group(\"col_graphs/g\").update(a=[0, 1, 2], b=[1, 2, 0], w=[float(\"nan\"), 1, "
      "1e39])'",
      python_with("h5py")));
  cr_assert(strstr(assert_done(run_spate(ON_CPU(2), "info odd.loom")).err, "1 weights are NaN"));
}

Test(hdf5, reals_of_other_widths) {
  assert_done(
      run_shell("%s -c 'import h5py, numpy; h5py.File(\"e.h5\", \"w\").update(e=[[1, 2, 3], "
                "[2, 3, 4]], single=numpy.float32([0.6, 0.7, \"inf\"]), "
                "fits=numpy.longdouble([1, 2, \"inf\"]), "
                "huge=numpy.longdouble([1, 2, 1e300]) ** 2)'",
                python_with("h5py")));
  assert_done(run_spate(ALONE, "import e.h5 --datasets e,,,single -o g.h5"));
  const char *inputs[] = {"e.h5 --datasets e,,,single", "g.h5", "e.h5 --datasets e,,,fits"};
  for (int i = 0; i < 3; i++) {
    const json_t *report =
        report_of(run_spate(ALONE, "sssp %s --min-weight 0.7 --source 2 --json", inputs[i]));
    cr_assert_eq(integer_at(report, "reached"), 2);
  }
  assert_refused(run_spate(ALONE, "info e.h5 --datasets e,,,huge"),
                 "huge holds a value that is out");
}
