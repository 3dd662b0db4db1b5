/* The callers' option structs. */
#include "base/error.h"
#include "tests/harness/ranks.h"

Test(option_structs, of_another_release_are_refused) {
  struct {
    size_t size;
    uint64_t values[3];
  } ours, theirs = {16, {1, 2, 3}};
  CHECK_REFUSED(options_adopt(&ours, sizeof ours, &theirs), "no valid size");
  theirs.size = sizeof theirs;
  CHECK_OK(options_adopt(&ours, sizeof ours, &theirs));
  CHECK_EQUAL(ours.values[2], 3);
}

/* Ranks compare these structs whole, and padding may hold anything. */
Test(option_structs, do_not_end_in_padding) {
  const char *include = source_file("include");
  write_file("all.c", "#include <spate.h>\n");
  shell_ok("grep -ho 'size = sizeof(spate_[a-z_]*' '%s'/spate/*.h | cut -d'(' -f2 > sized && "
           "grep -q spate_query sized && mpicc -I'%s' -Wpadded -c all.c 2> warnings && "
           "! grep -A1 'struct size' warnings | grep -w -f sized",
           include, include);
}
