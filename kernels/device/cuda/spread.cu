#include "kernels/device/cuda/items.cuh"
#include "kernels/device/spread.h"

SPREAD_OPERATIONS(DEFINE_OPERATION)
