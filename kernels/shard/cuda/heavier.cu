#include "kernels/device/cuda/items.cuh"
#include "kernels/shard/heavier.h"

HEAVIER_OPERATIONS(DEFINE_OPERATION)
