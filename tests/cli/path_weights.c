/* How many digits of a weight `path` shows. */
#include <string.h>

#include "tests/harness/program.h"

static void assert_shows(struct outcome run, const char *line_end) {
  cr_assert(strstr(assert_done(run).out, line_end), "%s", run.out);
}

/* This is the float nearest to 0.1, but given as a double. */
CPU_TEST(path_weights, that_the_user_gave_read_back_exactly) {
  write_file("given.csv", "from,to,weight\na,b,0.10000000149011612\n");
  assert_done(run_spate(launch, "import given.csv -o given.h5"));
  assert_shows(run_spate(launch, "path given.h5 --source a --target b"),
               "weight 0.10000000149011612\n");
}

/* Release e5b8e0d wrote this file, from a weight of 0.1. */
CPU_TEST(path_weights, that_were_rounded_have_a_floats_digits) {
  const char *old = source_file("tests/graph/version2.h5");
  assert_shows(run_spate(launch, "path %s --source quay --target mill", old), "weight 0.1\n");
}
