#include "kernels/device/cuda/items.cuh"
#include "kernels/sssp/validate.h"

DISTANCE_CHECK_OPERATIONS(DEFINE_OPERATION)
