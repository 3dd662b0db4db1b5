#include "kernels/device/cuda/items.cuh"
#include "kernels/traverse/strong/flood.h"

FLOOD_OPERATIONS(DEFINE_OPERATION)
