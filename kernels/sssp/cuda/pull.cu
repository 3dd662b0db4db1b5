#include "kernels/device/cuda/items.cuh"
#include "kernels/sssp/pull.h"

WEIGHTED_PULL_OPERATIONS(DEFINE_OPERATION)
