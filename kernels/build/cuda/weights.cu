#include "kernels/build/weights.h"
#include "kernels/device/cuda/items.cuh"

WEIGHT_OPERATIONS(DEFINE_OPERATION)
