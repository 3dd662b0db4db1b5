/* The processor as a device: plain memory, and operations that finish before they return. */
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/host.h"
#include "base/in_threads.h"
#include "kernels/device/tables.h"

enum { ALIGNMENT = 256, HUGE_PAGE = 2 << 20, PARALLEL_BYTES = 4 << 20 };

static void *allocate(struct device *device, uint64_t bytes) {
  (void)device;
  void *memory;
  bool large = bytes >= HUGE_PAGE;
  if (posix_memalign(&memory, large ? HUGE_PAGE : ALIGNMENT, bytes) != 0)
    return NULL;
  /* Graph kernels jump about, so small pages would make them wait on the TLB. */
  if (large)
    madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

static void release(struct device *device, void *memory) {
  (void)device;
  free(memory);
}

static uint64_t free_bytes(struct device *device) {
  return host_free_bytes("", (uint64_t)device->sharers);
}

static void fill(struct device *device, void *to, int byte, uint64_t bytes) {
  (void)device;
  IN_THREADS_IF(
      bytes > PARALLEL_BYTES, schedule(static),
      for (uint64_t done = 0; done < bytes; done += HUGE_PAGE) {
        memset((char *)to + done, byte, min_u64(HUGE_PAGE, bytes - done));
      });
}

static void copy(struct device *device, void *to, const void *from, uint64_t bytes) {
  (void)device;
  IN_THREADS_IF(
      bytes > PARALLEL_BYTES, schedule(static),
      for (uint64_t done = 0; done < bytes; done += HUGE_PAGE) {
        memcpy((char *)to + done, (const char *)from + done, min_u64(HUGE_PAGE, bytes - done));
      });
}

static spate_status wait_until_idle(struct device *device) {
  (void)device;
  return SPATE_OK;
}

static spate_status poll_idle(struct device *device, bool *idle) {
  *idle = true;
  return wait_until_idle(device);
}

static void *create_mark(struct device *device) {
  (void)device;
  return calloc(1, sizeof(double));
}

static void set_mark(struct device *device, void *mark) {
  (void)device;
  *(double *)mark = clock_seconds();
}

static double seconds_between(struct device *device, void *earlier, void *later) {
  (void)device;
  return *(double *)later - *(double *)earlier;
}

static void close_device(struct device *device) {
  (void)device;
}

static const struct memory_operations memory_operations = {
    .allocate = allocate,
    .allocate_staging = allocate,
    .release = release,
    .release_staging = release,
    .free_bytes = free_bytes,
    .fill = fill,
    .copy = copy,
    .wait = wait_until_idle,
    .poll = poll_idle,
    .create_mark = create_mark,
    .release_mark = release,
    .set_mark = set_mark,
    .seconds_between = seconds_between,
    .close = close_device,
};

void cpu_device_open(struct device *device) {
  uint32_t threads = (uint32_t)omp_get_max_threads();
  *device = (struct device){
      .memory = &memory_operations,
      .sort = &cpu_sort_operations,
      .genome = &cpu_genome_operations,
      .name = "the CPU",
      .processors = threads,
      .features = threads,
      .sharers = 1,
  };
  host_processor_name(device->name);
}
