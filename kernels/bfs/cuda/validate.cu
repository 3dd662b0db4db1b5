#include "kernels/bfs/validate.h"
#include "kernels/device/cuda/items.cuh"

VALIDATE_OPERATIONS(DEFINE_OPERATION)
