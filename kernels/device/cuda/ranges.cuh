/* Ranges of addresses that the card and the host back between them, for gpu.h. */
#pragma once

#include "kernels/device/cuda/runtime.cuh"

/* Zero if this GPU or its driver cannot map host memory so. */
uint64_t range_granule(int ordinal);

void *reserve_range(struct device *device, uint64_t bytes);
spate_status back_range(struct device *device, void *start, uint64_t bytes, bool on_host);
spate_status move_to_host(struct device *device, void *start, uint64_t bytes);
void release_range(struct device *device, void *memory, uint64_t bytes, uint64_t backed_bytes);
