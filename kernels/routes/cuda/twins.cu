#include "kernels/device/cuda/items.cuh"
#include "kernels/routes/lengths.h"

ROUTE_LENGTH_OPERATIONS(DEFINE_OPERATION)
