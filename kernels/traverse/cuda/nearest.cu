#include "kernels/device/cuda/items.cuh"
#include "kernels/traverse/nearest.h"

NEAREST_OPERATIONS(DEFINE_OPERATION)
