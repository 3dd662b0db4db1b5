#include "kernels/components/validate.h"
#include "kernels/device/cuda/items.cuh"

RECOUNT_OPERATIONS(DEFINE_OPERATION)
