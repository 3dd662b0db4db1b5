#include "kernels/device/cuda/items.cuh"
#include "kernels/shard/transpose.h"

TRANSPOSE_OPERATIONS(DEFINE_OPERATION)
