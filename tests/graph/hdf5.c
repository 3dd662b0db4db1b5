/* HDF5 files as h5py writes them in other tools' layouts, sound and damaged. */
#include "tests/graph/dump.h"

CPU_TEST(hdf5, ranks) {
  setenv("SPATE_TEST_PYTHON", python_with("h5py, scipy"), 1);
  launch_suite(launch, "hdf5");
}

static void run_script(spate_context *context, const char *script) {
  run_once(context, text_of("${SPATE_TEST_PYTHON:-python3} '%s'", source_file(script)));
}

static const char *take_option(char **line) {
  const char *field = strsep(line, "\t");
  return *field ? field : NULL;
}

RANK_TEST(hdf5, layouts) {
  run_script(context, "tests/graph/write_layouts.py");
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
    hooks.staged_edges = (uint32_t)(checked + context->team.size) % 2;
    check_opens_as(context, path, options, line);
  }
  CHECK(checked > 40);
}

RANK_TEST(hdf5, coordinates_must_stay_as_they_are) {
  run_h5py(context, "h5py.File(\"pairs.h5\", \"w\")[\"pairs\"] = [[1, 2, 3], [2, 3, 4]]");
  SCOPED_GRAPH graph = open_graph(context, "pairs.h5", (spate_import_options){.datasets = "pairs"});
  run_once(context, "touch -d yesterday pairs.h5");
  CHECK_REFUSED(spate_graph_count(graph), "changed while it was being read");
}

RANK_TEST(hdf5, files_behind_a_dataset_are_inputs) {
  static const char *const CASES[][2] = {{"link", "inner.h5"},   {"chain", "middle.h5"},
                                         {"chain", "inner.h5"},  {"virtual", "inner.h5"},
                                         {"moved", "inner.h5"},  {"nested", "middle.h5"},
                                         {"nested", "inner.h5"}, {"raw", "raw"}};
  static const char *const CHANGES[] = {"touch -d yesterday $f", "mv $f $f.old; cp $f.old $f"};
  run_script(context, "tests/graph/write_other_files.py");
  for (size_t i = 0; i < COUNT_OF(CASES) * COUNT_OF(CHANGES); i++) {
    spate_import_options options = {.datasets = CASES[i / 2][0]};
    const char *other = text_of("data/%s", CASES[i / 2][1]);
    SCOPED_GRAPH graph = open_graph(context, "data/outer.h5", options);
    CHECK_TEXT(dump_graph(graph), "1 2 3 4 | 1>2 2>3 3>4");
    CHECK_REFUSED(spate_graph_save(graph, other), "is an input");
    run_once(context, text_of("f=%s; %s", other, CHANGES[i % 2]));
    CHECK_REFUSED(spate_graph_count(graph), text_of("%s changed while", CASES[i / 2][1]));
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
                                         {"gap", "!the virtual dataset gap has no source"},
                                         {"short_raw", "!short_raw, which does not have them"}};
  run_script(context, "tests/graph/write_other_files.py");
  for (size_t i = 0; i < COUNT_OF(CASES); i++)
    check_opens_as(context, "data/outer.h5", (spate_import_options){.datasets = CASES[i][0]},
                   CASES[i][1]);
}

/* A lone rank holds ids that lie far apart, and streams the others. */
RANK_TEST(hdf5, relations_are_picked) {
  run_h5py(context, "h5py.File(\"kinds.h5\", \"w\").update("
                    "s=[1, 2, 3], far=[1, 2, 10**12], t=[2, 3, 1], k=[7, 8, 9])");
  check_imports_as(context, "kinds.h5", (spate_import_options){.datasets = "s,t,k", .allow = "7,9"},
                   "1 2 3 | 1>2:7 3>1:9");
  check_imports_as(context, "kinds.h5",
                   (spate_import_options){.datasets = "far,t,k", .allow = "[89]"},
                   "1 2 3 1000000000000 | 2>3:8 1000000000000>1:9");
}

Test(hdf5, odd_weights_bring_a_warning) {
  shell_ok(
      "%s -c 'import h5py; f = h5py.File(\"odd.loom\", \"w\"); f[\"matrix\"] = [[0, 0, 0]]; "
      "f.create_group(\"col_graphs/g\").update(a=[0, 1, 2], b=[1, 2, 0], w=[float(\"nan\"), 1, "
      "1e39])'",
      python_with("h5py"));
  assert_contains(spate_ok(ON_CPU(2), "info odd.loom").err, "1 weights are NaN");
}

Test(hdf5, reals_of_other_widths) {
  shell_ok("%s -c 'import h5py, numpy; h5py.File(\"e.h5\", \"w\").update(e=[[1, 2, 3], "
           "[2, 3, 4]], single=numpy.float32([0.6, 0.7, \"inf\"]), "
           "fits=numpy.longdouble([1, 2, \"inf\"]), "
           "huge=numpy.longdouble([1, 2, 1e300]) ** 2)'",
           python_with("h5py"));
  spate_ok(ALONE, "import e.h5 --datasets e,,,single -o g.h5");
  const char *inputs[] = {"e.h5 --datasets e,,,single", "g.h5", "e.h5 --datasets e,,,fits"};
  for (int i = 0; i < 3; i++) {
    const json_t *report = spate_json(ALONE, "sssp %s --min-weight 0.7 --source 2", inputs[i]);
    cr_assert_eq(integer_at(report, "reached"), 2);
  }
  assert_refused(run_spate(ALONE, "info e.h5 --datasets e,,,huge"),
                 "huge holds a value that is out");
}
