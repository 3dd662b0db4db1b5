#include "base/host.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What follows `key` and its separators, in the first line of a file that starts with it. */
static bool read_entry(const char *folder, const char *name, const char *key,
                       char value[HOST_TEXT_BYTES]) {
  char line[2 * PATH_MAX];
  (void)snprintf(line, sizeof line, "%s/%s", folder, name);
  FILE *file = fopen(line, "re");
  if (!file)
    return false;
  bool found = false;
  while (!found && fgets(line, sizeof line, file))
    found = strncmp(line, key, strlen(key)) == 0;
  (void)fclose(file);
  if (found) {
    const char *text = line + strlen(key) + strspn(line + strlen(key), ": \t");
    (void)snprintf(value, HOST_TEXT_BYTES, "%.*s", (int)strcspn(text, "\n"), text);
  }
  return found;
}

/* Gives `otherwise` also for "max" and -1, which mean no limit. */
static uint64_t read_number(const char *folder, const char *name, const char *key,
                            uint64_t otherwise) {
  char text[HOST_TEXT_BYTES];
  bool found = read_entry(folder, name, key, text) && isdigit((unsigned char)*text);
  return found ? strtoull(text, NULL, 10) : otherwise;
}

void host_name(char name[HOST_TEXT_BYTES]) {
  memset(name, 0, HOST_TEXT_BYTES);
  gethostname(name, HOST_TEXT_BYTES - 1);
}

void host_processor_name(char name[HOST_TEXT_BYTES]) {
  read_entry("/proc", "cpuinfo", "model name", name);
}

uint64_t host_core_of(uint64_t processor) {
  char folder[64];
  (void)snprintf(folder, sizeof folder, "/sys/devices/system/cpu/cpu%" PRIu64, processor);
  return read_number(folder, "topology/thread_siblings_list", "", processor);
}

/* Cached files count as usage, but are dropped on demand. */
static uint64_t memory_room(const char *group) {
  uint64_t limit = min_u64(read_number(group, "memory.max", "", UINT64_MAX),
                           read_number(group, "memory.limit_in_bytes", "", UINT64_MAX));
  limit = min_u64(limit, read_number(group, "memory.high", "", UINT64_MAX));
  if (limit > (uint64_t)1 << 62)
    return UINT64_MAX;
  uint64_t used =
      read_number(group, "memory.current", "", read_number(group, "memory.usage_in_bytes", "", 0));
  uint64_t cached = read_number(group, "memory.stat", "total_active_file ",
                                read_number(group, "memory.stat", "active_file ", 0)) +
                    read_number(group, "memory.stat", "total_inactive_file ",
                                read_number(group, "memory.stat", "inactive_file ", 0));
  return limit - min_u64(limit, used - min_u64(used, cached));
}

static uint64_t processor_quota(const char *group) {
  uint64_t quota = read_number(group, "cpu.cfs_quota_us", "", 0);
  uint64_t period = read_number(group, "cpu.cfs_period_us", "", 0);
  char both[HOST_TEXT_BYTES];
  if (read_entry(group, "cpu.max", "", both)) {
    char *rest;
    quota = strtoull(both, &rest, 10);
    period = strtoull(rest, NULL, 10);
  }
  return quota && period ? divide_up(quota, period) : UINT64_MAX;
}

typedef uint64_t (*group_limit)(const char *group);

/* A group is bound by its ancestors too. */
static uint64_t least_on_path(const char *root, const char *hierarchy, const char *path,
                              group_limit limit_of) {
  char group[PATH_MAX];
  int top = snprintf(group, sizeof group, "%s/sys/fs/cgroup/%s", root, hierarchy);
  (void)snprintf(group + top, sizeof group - (size_t)top, "%s", path);
  uint64_t least = limit_of(group);
  for (char *slash; (slash = strrchr(group + top, '/'));) {
    *slash = '\0';
    least = min_u64(least, limit_of(group));
  }
  return least;
}

/* A line is ID:CONTROLLERS:PATH. Version 2 has one line, which names no controllers. */
static uint64_t least_of_groups(const char *root, const char *controller, group_limit limit_of) {
  char line[PATH_MAX];
  (void)snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
  FILE *file = fopen(line, "re");
  uint64_t least = UINT64_MAX;
  while (file && fgets(line, sizeof line, file)) {
    char *rest = line;
    strsep(&rest, ":");
    const char *hierarchy = strsep(&rest, ":");
    const char *path = strsep(&rest, "\n");
    if (path && (!*hierarchy || strstr(hierarchy, controller)))
      least = min_u64(least, least_on_path(root, hierarchy, path, limit_of));
  }
  if (file)
    (void)fclose(file);
  return least;
}

static uint64_t room_under(const char *root, const char *limit_key, const char *usage_key) {
  uint64_t limit = read_number(root, "proc/self/limits", limit_key, UINT64_MAX);
  return limit - min_u64(limit, read_number(root, "proc/self/status", usage_key, 0) * 1024);
}

uint64_t host_free_bytes(const char *root, uint64_t sharers) {
  uint64_t installed = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
  uint64_t available = read_number(root, "proc/meminfo", "MemAvailable", installed / 1024) * 1024;
  uint64_t shared = min_u64(available, least_of_groups(root, "memory", memory_room));
  uint64_t own = min_u64(room_under(root, "Max address space", "VmSize"),
                         room_under(root, "Max data size", "VmData"));
  return min_u64(shared / sharers, own);
}

uint64_t host_peak_bytes(void) {
  return read_number("/proc/self", "status", "VmHWM", 0) * 1024;
}

uint64_t host_processor_quota(const char *root) {
  return least_of_groups(root, "cpu", processor_quota);
}
