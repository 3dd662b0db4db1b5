#include "kernels/device/cuda/items.cuh"
#include "kernels/traverse/path.h"

PATH_OPERATIONS(DEFINE_OPERATION)
