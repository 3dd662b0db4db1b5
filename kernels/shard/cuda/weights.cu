#include "kernels/device/cuda/items.cuh"
#include "kernels/shard/weights.h"

WEIGHT_OPERATIONS(DEFINE_OPERATION)
