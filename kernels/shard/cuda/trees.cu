#include "kernels/device/cuda/items.cuh"
#include "kernels/shard/validate.h"

VALIDATE_OPERATIONS(DEFINE_OPERATION)
