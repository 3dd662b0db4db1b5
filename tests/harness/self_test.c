#include "tests/harness/program.h"

Test(harness, starts_each_test_in_an_empty_folder) {
  cr_assert_str_eq(run_shell("ls -A").out, "");
  cr_assert(file_exists(source_file("CMakeLists.txt")));
}

Test(harness, fails_when_nothing_matches) {
  cr_assert_eq(run_shell("spate-tests --filter no/such").status, 1);
  struct outcome job = run_shell("%sspate-tests --ranks cpu no/such", launcher_of(ON_CPU(2)));
  cr_assert(job.status == 1 && strstr(job.err, "no body has this name"));
}

Test(harness, says_what_it_skipped) {
  struct outcome run = assert_done(
      run_shell("CUDA_VISIBLE_DEVICES= spate-tests --filter 'exchange/gpu_nccl_[12]_*'"));
  cr_assert(strstr(run.err, "[SKIP] 2 tests, as there is no GPU"), "%s", run.err);
}
