#include "base/host.h"

#include "tests/harness/program.h"

static void lay(const char *path, const char *text) {
  shell_ok("mkdir -p $(dirname %s)", path);
  write_file(path, text);
}

static void lay_memory(void) {
  lay("proc/meminfo", "MemTotal:  900 kB\nMemFree:  100 kB\nMemAvailable:    800 kB\n");
}

Test(host, without_limits_all_that_is_available_is_free) {
  lay_memory();
  cr_assert_eq(host_free_bytes(".", 1), 800 * 1024);
  lay("proc/self/cgroup", "0::/job\n");
  lay("sys/fs/cgroup/job/memory.max", "max\n");
  lay("sys/fs/cgroup/job/cpu.max", "max 100000\n");
  cr_assert_eq(host_free_bytes(".", 1), 800 * 1024);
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
  cr_assert_eq(host_free_bytes(".", 1), 2500);
  cr_assert_eq(host_processor_quota("."), 3);
  lay("sys/fs/cgroup/job/memory.high", "4500\n");
  cr_assert_eq(host_free_bytes(".", 2), 1000);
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
  cr_assert_eq(host_free_bytes(".", 1), 1700);
  cr_assert_eq(host_processor_quota("."), 2);
}

Test(host, a_limit_on_the_process_is_not_shared) {
  lay_memory();
  lay("proc/self/status", "VmSize:\t     100 kB\nVmData:\t      50 kB\n");
  lay("proc/self/limits", "Max data size             unlimited            unlimited   bytes\n"
                          "Max address space         307200               unlimited   bytes\n");
  cr_assert_eq(host_free_bytes(".", 2), 200 * 1024);
  cr_assert_eq(host_free_bytes(".", 8), 100 * 1024);
  lay("proc/self/limits", "Max data size             61440                61440       bytes\n");
  cr_assert_eq(host_free_bytes(".", 2), 10 * 1024);
}

Test(host, the_planner_sees_ulimit) {
  skip_under_sanitizer();
  json_t *report = report_of(run_shell("ulimit -v 1500000; spate doctor --backend cpu --json"));
  json_t *place = item_at(report, "placement", 0);
  cr_assert_lt(integer_at(place, "free_bytes"), 1500000L * 1024);
}
