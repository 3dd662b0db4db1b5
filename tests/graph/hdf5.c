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
  CHECK(checked > 40);
}
