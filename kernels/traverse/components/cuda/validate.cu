#include "kernels/device/cuda/items.cuh"
#include "kernels/traverse/components/validate.h"

RECOUNT_OPERATIONS(DEFINE_OPERATION)
