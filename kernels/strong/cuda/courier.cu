#include "kernels/device/cuda/items.cuh"
#include "kernels/strong/courier.h"

COURIER_OPERATIONS(DEFINE_OPERATION)
