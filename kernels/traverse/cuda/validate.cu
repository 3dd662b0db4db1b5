#include "kernels/device/cuda/items.cuh"
#include "kernels/traverse/validate.h"

VALIDATE_OPERATIONS(DEFINE_OPERATION)
