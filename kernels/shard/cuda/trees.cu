#include "kernels/device/cuda/items.cuh"
#include "kernels/shard/path.h"
#include "kernels/shard/validate.h"

PATH_OPERATIONS(DEFINE_OPERATION)
VALIDATE_OPERATIONS(DEFINE_OPERATION)
