/* Device memory that is lent to the library's caller, and may outlive every context.
 *
 * Blocks that come back are kept for the next loan, up to a share of the device. All calls may
 * come from any thread. */
#pragma once

#include "kernels/device/device.h"

enum { MOST_SPARE_BLOCKS = 64 };

spate_status loan_make(struct device *device, uint64_t bytes, void **memory);

/* `ordinal` is -1 for the CPU. Work on any stream may still be using the memory. */
void loan_end(int ordinal, void *memory);

/* The size of the blocks that are kept on this device. */
uint64_t loans_spare_bytes(const struct device *device);

/* Frees them, and says whether there was any. */
bool loans_free_spares(const struct device *device);
