/* How option structs grow between releases. */
#include "base/error.h"
#include "tests/harness/ranks.h"

Test(option_structs, of_another_release_are_completed_or_refused) {
  struct {
    size_t size;
    uint64_t values[3];
  } ours, theirs = {16, {1, 2, 3}};
  CHECK_OK(options_adopt(&ours, sizeof ours, &theirs));
  CHECK(ours.values[0] == 1 && ours.values[1] == 0);
  theirs.size = sizeof theirs;
  CHECK_FAILS(options_adopt(&ours, 24, &theirs), SPATE_ERROR_INPUT, "does not have");
  theirs.values[2] = 0;
  CHECK_OK(options_adopt(&ours, 24, &theirs));
}

/* An option added in the padding would leave the size as it was, and so go unnoticed. */
Test(option_structs, do_not_end_in_padding) {
  const char *include = source_file("include");
  write_file("all.c", "#include <spate.h>\n");
  assert_done(
      run_shell("grep -ho 'size = sizeof(spate_[a-z_]*' '%s'/spate/*.h | cut -d'(' -f2 > sized && "
                "grep -q spate_query sized && mpicc -I'%s' -Wpadded -c all.c 2> warnings && "
                "! grep -A1 'struct size' warnings | grep -w -f sized",
                include, include));
}
