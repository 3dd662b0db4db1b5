#include "kernels/device/counting_device.h"

#include <stdlib.h>

/* Pools tell blocks apart by their address, so each gets a byte. */
static void *allocate(struct device *device, uint64_t bytes) {
  (void)device, (void)bytes;
  return malloc(1);
}

static void fill(struct device *device, void *to, int byte, uint64_t bytes) {
  (void)device, (void)to, (void)byte, (void)bytes;
}

static void copy(struct device *device, void *to, const void *from, uint64_t bytes) {
  (void)device, (void)to, (void)from, (void)bytes;
}

static uint64_t free_bytes(struct device *device) {
  (void)device;
  return UINT64_MAX;
}

void counting_device_open(struct device *device) {
  static _Thread_local struct memory_operations operations;
  cpu_device_open(device);
  operations = *device->memory;
  operations.allocate = allocate;
  operations.fill = fill;
  operations.copy = copy;
  operations.free_bytes = free_bytes;
  device->memory = &operations;
}
