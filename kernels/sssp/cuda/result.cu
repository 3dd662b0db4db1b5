#include "kernels/device/cuda/items.cuh"
#include "kernels/sssp/result.h"

WEIGHTED_RESULT_OPERATIONS(DEFINE_OPERATION)
