/* Prepares the environment that every test inherits, and runs Criterion. */
#include <criterion/hooks.h>
#include <criterion/options.h>
#include <libgen.h>

#include "tests/harness/internal.h"

static size_t tests_started;

ReportHook(PRE_INIT)(struct criterion_test *test) {
  (void)test;
  tests_started++;
}

/* Criterion starts this program anew for each test, and has no hook that runs there. */
__attribute__((constructor)) static void enter_scratch_folder(void) {
  const char *scratch = getenv("SPATE_TEST_SCRATCH");
  if (scratch && !getenv("SPATE_TEST_RUN"))
    CHECK(chdir(make_folder_under(scratch)) == 0);
}

static void set_full_path(const char *name, const char *fallback) {
  char *path = realpath(getenv(name) ? getenv(name) : fallback, NULL);
  setenv(name, path ? path : "/nonexistent", 1);
  free(path);
}

static void find_folders(void) {
  const char *build = dirname(keep(realpath("/proc/self/exe", NULL), free));
  setenv("PATH", text_of("%s:%s", build, getenv("PATH")), 1);
  set_full_path("SPATE_TEST_SOURCE",
                file_exists("include/spate.h") ? "." : text_of("%s/..", build));
  set_full_path("SPATE_TEST_DATA", source_file("../shared"));
  setenv("TMPDIR", "/tmp", 0);
}

/* Many ranks on few cores, on this host alone, with a quick start and a quick end. */
static void tune_launches(void) {
  static const char *const settings[][2] = {
      {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
      {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
      {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
      {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
      {"OMPI_MCA_pml", "ob1"},
      {"OMPI_MCA_btl", "self,vader"},
      {"OMPI_MCA_ess_singleton_isolated", "1"},
      {"OMPI_MCA_mpi_yield_when_idle", "1"},
      {"OMPI_MCA_odls_base_sigkill_timeout", "0"},
      {"OMPI_MCA_oob_tcp_if_include", "lo"},
      {"HWLOC_COMPONENTS", "-pci,-linuxio,-opencl,-gl,-cuda,-nvml,-rsmi,-levelzero"},
      {"NCCL_SOCKET_IFNAME", "lo"},
      {"NCCL_IB_DISABLE", "1"},
      {"OMP_NUM_THREADS", "2"},
      {"OMP_WAIT_POLICY", "passive"},
  };
  for (size_t i = 0; i < COUNT_OF(settings); i++)
    setenv(settings[i][0], settings[i][1], 0);
}

static bool run_criterion(int argc, char **argv, bool only_gpu) {
  struct criterion_test_set *tests = criterion_initialize();
  bool passed = true;
  if (only_gpu)
    criterion_options.pattern = "*/gpu_*";
  if (criterion_handle_args(argc, argv, true)) {
    const char *scratch = make_folder_under(getenv("TMPDIR"));
    setenv("SPATE_TEST_SCRATCH", scratch, 1);
    passed = criterion_run_all_tests(tests) && tests_started > 0;
    if (tests_started == 0)
      (void)fprintf(stderr, "no test matches the filter\n");
    remove_folder(scratch);
  }
  criterion_finalize(tests);
  return passed;
}

/* Criterion must see main, to divert it in the processes that it starts. */
__attribute__((visibility("default"))) int main(int argc, char **argv) {
  find_folders();
  tune_launches();
  if (argc > 1 && strcmp(argv[1], "--ranks") == 0)
    return run_bodies(argc - 2, argv + 2);

  bool only_gpu = argc > 1 && strcmp(argv[1], "--gpu") == 0;
  const char *why_none;
  if (cuda_device_count(&why_none) == 0) {
    CHECK_THAT(!only_gpu, "no GPU: %s", why_none);
    setenv("SPATE_TEST_NO_GPU", why_none, 1);
  }
  argv[only_gpu] = argv[0];
  return run_criterion(argc - only_gpu, argv + only_gpu, only_gpu) ? 0 : 1;
}
