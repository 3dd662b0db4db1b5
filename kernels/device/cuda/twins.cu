#include "kernels/device/cuda/items.cuh"
#include "kernels/device/numbers.h"

NUMBER_OPERATIONS(DEFINE_OPERATION)
