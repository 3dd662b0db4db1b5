#include "kernels/device/cuda/items.cuh"
#include "kernels/routes/walk.h"

WALKER_OPERATIONS(DEFINE_OPERATION)
