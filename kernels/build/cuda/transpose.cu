#include "kernels/build/transpose.h"
#include "kernels/device/cuda/items.cuh"

TRANSPOSE_OPERATIONS(DEFINE_OPERATION)
