#include <string.h>

#include "tests/harness/program.h"

CPU_TEST(frame, bad_usage_gets_one_message) {
  assert_refused(run_spate(launch, "frobnicate"), "unknown command 'frobnicate'");
}

Test(frame, version_and_help_are_printed_once) {
  cr_assert_str_eq(assert_done(run_shell("%sspate --version", launcher_of(ON_CPU(2)))).out,
                   "spate " SPATE_VERSION "\n");
  const char *help = assert_done(run_shell("%sspate --help", launcher_of(ON_CPU(2)))).out;
  cr_assert(strstr(help, "Usage: ") == help && !strstr(help + 1, "Usage: "));
}
