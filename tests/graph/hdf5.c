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
  /* The suites of text have whole tables. */
  context->sharded_tables = true;
  for (char *rest = read_bytes("cases.tsv", &size); *rest; checked++) {
    char *line = strsep(&rest, "\n");
    const char *path = take_option(&line);
    spate_import_options options = {0};
    options.group = take_option(&line);
    options.datasets = take_option(&line);
    options.drop_zeros = take_option(&line) != NULL;
    check_opens_as(context, path, options, line);
  }
  context->sharded_tables = false;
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

RANK_TEST(hdf5, a_file_behind_a_link_is_an_input) {
  run_once(context,
           "${SPATE_TEST_PYTHON:-python3} -c 'import h5py; "
           "h5py.File(\"inner.h5\", \"w\")[\"e\"] = [[1, 2, 3], [2, 3, 4]]; "
           "h5py.File(\"outer.h5\", \"w\")[\"e\"] = h5py.ExternalLink(\"inner.h5\", \"e\")'");
  spate_import_options options = {sizeof options, .datasets = "e"};
  spate_graph *graph;
  CHECK_OK(spate_graph_open(context, "outer.h5", &options, &graph));
  CHECK_FAILS(spate_graph_save(graph, "inner.h5"), SPATE_ERROR_INPUT, "inner.h5 is an input");
  spate_graph_free(graph);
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
