#include "base/host.h"

#include "tests/harness/program.h"

static void lay(const char *path, const char *text) {
  assert_done(run_shell("mkdir -p $(dirname %s)", path));
  write_file(path, text);
}

static void lay_memory(void) {
  lay("proc/meminfo", "MemTotal:  900 kB\nMemFree:  100 kB\nMemAvailable:    800 kB\n");
}

Test(host, without_limits_all_that_is_available_is_free) {
  lay_memory();
  cr_assert_eq(host_free_bytes("."), 800 * 1024);
  lay("proc/self/cgroup", "0::/job\n");
  lay("sys/fs/cgroup/job/memory.max", "max\n");
  lay("sys/fs/cgroup/job/cpu.max", "max 100000\n");
  cr_assert_eq(host_free_bytes("."), 800 * 1024);
  cr_assert_eq(host_processor_quota("."), UINT64_MAX);
}

Test(host, an_ancestor_of_a_version_2_group_limits_it) {
  lay_memory();
  lay("proc/self/cgroup", "0::/job/step\n");
  lay("sys/fs/cgroup/job/step/memory.max", "9000\n");
  lay("sys/fs/cgroup/job/memory.max", "5000\n");
  lay("sys/fs/cgroup/job/memory.current", "4000\n");
  lay("sys/fs/cgroup/job/memory.stat", "file 1700\ninactive_file 1000\nactive_file 500\n");
  lay("sys/fs/cgroup/cpu.max", "250000 100000\n");
  cr_assert_eq(host_free_bytes("."), 2500);
  cr_assert_eq(host_processor_quota("."), 3);
}

Test(host, a_version_1_group_limits_too) {
  lay_memory();
  lay("proc/self/cgroup", "4:memory:/job\n2:cpu,cpuacct:/job\n0::/\n");
  lay("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  lay("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "5000\n");
  lay("sys/fs/cgroup/memory/job/memory.usage_in_bytes", "4000\n");
  lay("sys/fs/cgroup/memory/job/memory.stat", "inactive_file 1\ntotal_inactive_file 700\n");
  lay("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  lay("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "200000\n");
  lay("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
  cr_assert_eq(host_free_bytes("."), 1700);
  cr_assert_eq(host_processor_quota("."), 2);
}
