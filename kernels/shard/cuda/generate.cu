#include "kernels/device/cuda/items.cuh"
#include "kernels/shard/generate.h"

GENERATE_OPERATIONS(DEFINE_OPERATION)
