#include "kernels/device/cuda/items.cuh"
#include "kernels/traverse/strong/courier.h"

COURIER_OPERATIONS(DEFINE_OPERATION)
