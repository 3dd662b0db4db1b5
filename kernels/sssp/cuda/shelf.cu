#include "kernels/device/cuda/items.cuh"
#include "kernels/sssp/shelf.h"

SHELF_OPERATIONS(DEFINE_OPERATION)
