/* A device that has no memory and only counts what is asked of it, in `peak_bytes`. Code that just
 * allocates and fills can be run on it to learn what it would take. */
#pragma once

#include "kernels/device/device.h"

C_LINKAGE void counting_device_open(struct device *device);
