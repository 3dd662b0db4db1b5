#include "kernels/device/cuda/items.cuh"
#include "kernels/strong/flood.h"

FLOOD_OPERATIONS(DEFINE_OPERATION)
