#include <limits.h>

#include "kernels/device/tables.h"
#include "kernels/sketch/genome.h"

static int close_devices(struct device *device) {
  (void)device;
  return INT_MAX;
}

static void join_thread(struct device *device) {
  (void)device;
}

const struct genome_operations cpu_genome_operations = {
    .sketch = &cpu_sketch_operations,
    .count = &cpu_count_operations,
    .select = &cpu_select_operations,
    .close_devices = close_devices,
    .join_thread = join_thread,
};
